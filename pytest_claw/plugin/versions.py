"""The versions of pytest that the plugin knows, and the private names that every run needs.

A run without tasks must work on any later pytest, so the other private names are in internals.py,
which loads only with the first task.
"""

from contextlib import suppress
from typing import Any

import pytest

NEWEST_PYTEST = (9, 2)
NEWEST_XDIST = (3, 9)
"""The newest versions that the tests have passed on. assumptions.py checks any later one."""

PYTEST = pytest.version_tuple[:2]
NUMBER_OR_TEXT: Any = int | float | str if PYTEST >= (9, 2) else "string"


def ini_value(config: pytest.Config, name: str) -> Any:
    """Like `getini`, but accepts a TOML string for a list, and before 9.2 a number for text."""
    try:
        return config.getini(name)
    except (TypeError, pytest.UsageError):
        entries = vars(config).get("_inicfg") or vars(config).get("inicfg", {})
        written = getattr(entries.get(name), "value", None)
        if isinstance(written, str):
            return [written]
        if PYTEST in ((9, 0), (9, 1)) and type(written) in (int, float):
            return written
        raise


def import_without_rewriting(manager: pytest.PytestPluginManager, package: str) -> None:
    """Saves pytest from compiling the package again in each new or read-only installation."""
    hook: Any = getattr(manager, "rewrite_hook", None)
    with suppress(AttributeError):
        hook._must_rewrite.discard(package)
        hook._marked_for_rewrite_cache.clear()


def is_terminal(reporter: pytest.TerminalReporter) -> bool:
    """`isatty` is a bool in pytest 8.4.0, and a method after it."""
    return bool(reporter.isatty() if callable(reporter.isatty) else reporter.isatty)
