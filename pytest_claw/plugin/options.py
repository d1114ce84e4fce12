"""Registers the `--claw-*` options with pytest, and reads them from its configuration."""

from argparse import SUPPRESS, ArgumentTypeError
from typing import Any

import pytest

from pytest_claw.evaluation.options import OPTIONS, RunOptions
from pytest_claw.plugin import versions

ONLY_TASKS = pytest.StashKey[bool]()
_FROM_CONTROLLER = ("concurrency", "max_cost", "sandbox", "shard", "host_timeout")
"""These hold over the whole run, whatever a worker's own ini file or variables say."""


def flag(name: str) -> str:
    return "--claw-" + name.replace("_", "-")


def register(parser: pytest.Parser) -> None:
    group = parser.getgroup("claw", "agent evaluation (pytest-claw)")
    # For `claw` commands that launch pytest: run tasks only, and ignore the ini file's claw keys.
    group.addoption("--claw-isolated", action="store_true", help=SUPPRESS)
    group.addoption("--claw-sample-cases", type=int, help=SUPPRESS)
    for name, option in OPTIONS.items():
        action = "append" if option.repeatable else "store"
        group.addoption(
            flag(name), action=action, type=option.parse, metavar=option.metavar, help=option.help
        )
        kind: Any = "args" if option.repeatable else versions.NUMBER_OR_TEXT
        parser.addini(f"claw_{name}", f"Default for {flag(name)}.", type=kind, default=None)


def on_command_line(config: pytest.Config, name: str) -> Any:
    value = config.getoption(f"claw_{name}")
    return list(dict.fromkeys(value)) if isinstance(value, list) else value


def value(config: pytest.Config, name: str) -> Any:
    """From the command line, else from the ini file, else None."""
    if name in _FROM_CONTROLLER and "claw" in getattr(config, "workerinput", {}):
        return config.workerinput["claw"]["options"][name]  # type: ignore[attr-defined]
    given = on_command_line(config, name)
    if given is not None or config.option.claw_isolated:
        return given
    option = OPTIONS[name]
    try:
        written = versions.ini_value(config, f"claw_{name}")
        if written is None:
            return None
        if option.repeatable:
            return list(dict.fromkeys(option.parse(str(entry)) for entry in written or [""]))
        return option.parse(str(written))
    except (ArgumentTypeError, TypeError) as error:
        raise pytest.UsageError(f"{config.inipath}: claw_{name}: {error}") from None


def for_workers(config: pytest.Config) -> dict[str, Any]:
    return {name: value(config, name) for name in _FROM_CONTROLLER}


def of(config: pytest.Config) -> RunOptions:
    return RunOptions(
        {name: value(config, name) for name in OPTIONS},
        {name: on_command_line(config, name) for name in OPTIONS},
        config.invocation_params.dir,
        config.rootpath,
        debugging=any(config.getoption(name, False) for name in ("usepdb", "trace")),
    )


def any_given(config: pytest.Config) -> bool:
    return any(value(config, name) is not None for name in OPTIONS)
