"""Keeps `filterwarnings = error` from changing scores."""

import re
import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager

import pytest

from pytest_claw.plugin.item import TrialItem


class WarningsOnlyShown:
    """Shows the warnings of trials where pytest would raise them. Ordinary tests keep theirs.

    Raised, a library's deprecation would crash the agent, or score a rubric item 0.
    """

    def __init__(self) -> None:
        # It stays open from one trial to the next, since others are in flight between them.
        self._relaxed: ExitStack | None = None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if not isinstance(item, TrialItem):
            self._restore()
        elif self._relaxed is None:
            self._relaxed = ExitStack()
            self._relaxed.enter_context(_without_errors(item.config))
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            self._restore()

    def _restore(self) -> None:
        if self._relaxed is not None:
            self._relaxed.close()
        self._relaxed = None


@contextmanager
def _without_errors(config: pytest.Config) -> Iterator[None]:
    """Relaxes the filters in force, and the settings that pytest applies anew for each item."""
    settings = [config.getini("filterwarnings"), config.known_args_namespace.pythonwarnings or []]
    with warnings.catch_warnings(), ExitStack() as undo:
        filters: list[tuple[object, ...]] = warnings.filters  # type: ignore[assignment]
        filters[:] = [("default", *f[1:]) if f[0] == "error" else f for f in filters]
        for lines in settings:
            undo.callback(lines.__setitem__, slice(None), list(lines))
            lines[:] = [re.sub(r"^\s*e\w*", "default", line) for line in lines]
        yield
