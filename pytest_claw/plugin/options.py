"""The `--claw-*` options. Each is an ini key too: `--claw-error-rate` is `claw_error_rate`."""

import math
import re
from argparse import SUPPRESS, ArgumentTypeError
from collections.abc import Callable
from typing import Any, NamedTuple

import pytest

from pytest_claw.plugin import versions

ONLY_TASKS = pytest.StashKey[bool]()


def _text(value: str) -> str:
    if not value.strip():
        raise ArgumentTypeError("the value is empty (is a variable unset?)")
    return value.strip()


def _number(kind: type, low: float, high: float, wanted: str) -> Callable[[str], Any]:
    def parse(value: str) -> Any:
        try:
            if low <= (number := kind(value)) <= high:
                return number
        except ValueError:
            pass
        raise ArgumentTypeError(f"{value!r} is not {wanted}")

    return parse


def _choice(*choices: str) -> Callable[[str], str]:
    def parse(value: str) -> str:
        if value.lower() not in choices:
            raise ArgumentTypeError(f"{value!r} is not one of: {', '.join(choices)}")
        return value.lower()

    return parse


_fraction = _number(float, 0, 1, "a number from 0 to 1")
_count = _number(int, 1, 100_000, "a whole number from 1 to 100,000")
_whole = _number(int, 0, math.inf, "a whole number")
_positive = _number(float, 1e-9, 1e9, "a number above 0")


def _budget(value: str) -> Any:
    return math.inf if value.lower() == "none" else _positive(value)


def _shard(value: str) -> tuple[int, int]:
    numbers = re.fullmatch(r"\s*(\d{1,5})\s*/\s*(\d{1,5})\s*", value)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
        raise ArgumentTypeError(f"{value!r} is not I/N with I from 1 to N, such as 1/4")
    return int(numbers[1]), int(numbers[2])


class Option(NamedTuple):
    metavar: str
    parse: Callable[[str], Any]
    help: str
    repeatable: bool = False


OPTIONS = {
    "model": Option(
        "MODEL", _text, "A litellm name, an alias from claw.yaml, or NAME@URL. Repeatable.", True
    ),
    "judge": Option("MODEL", _text, "The judge. Default: the model."),
    "user": Option("MODEL", _text, "The simulated user, or `scripted`. Default: the model."),
    "agent": Option(
        "AGENT",
        _text,
        "builtin (the default with a model), solution (without), solution:NAME, idle, "
        "module:callable, or a command-line agent's name.",
    ),
    "suite": Option("bundled", _choice("bundled"), "Run the tasks in the installed package."),
    "protocol": Option("NAME", _choice("claw-eval", "live"), "claw-eval (the default) or live."),
    "trials": Option("K", _count, "Trials per task. Default: 3, or 1 under live."),
    "threshold": Option("T", _fraction, "The score that passes. Default: 0.75, or 0.8 under live."),
    "error_rate": Option(
        "R", _fraction, "The share of service calls hit by a fault. Repeatable. Default: 0.", True
    ),
    "seed": Option("S", _whole, "Seeds the faults. Default: 0."),
    "variant": Option("N", _whole, "Which instance of generated tasks to run. Default: 0."),
    "web": Option(
        "live", _choice("off", "live"), "Also run the published tasks that need the live web."
    ),
    "time_scale": Option("X", _positive, "Stretches time limits, for slow models. Default: 1."),
    "concurrency": Option(
        "N", _count, "Trials in flight over the whole run. Default: 8, or one per worker if more."
    ),
    "sandbox": Option("NAME", _text, "auto (the default), bwrap or docker."),
    "out": Option("DIR", _text, "The run folder. Default: a new one under .claw/runs/."),
    "resume": Option("DIR", _text, "Run the missing and errored trials of an earlier run."),
    "regrade": Option("DIR", _text, "Grade an earlier run again, with no agent calls."),
    "max_cost": Option(
        "USD", _budget, "Stop the run once it has cost this much, resumes included; or none."
    ),
    "fail_under": Option("P", _fraction, "Let the exit status follow Pass^k (0 to 1)."),
    "shard": Option("I/N", _shard, "Run the I-th of N parts of the tasks, for `claw merge`."),
    "host_timeout": Option(
        "SECONDS",
        _number(float, 1, 86_400, "a number from 1 to 86,400"),
        "The silence after which a remote worker counts as lost. Default: 60.",
    ),
}
_FROM_CONTROLLER = ("concurrency", "max_cost", "sandbox", "shard", "host_timeout")
"""These hold over the whole run, whatever a worker's own ini file or variables say."""


def flag(name: str) -> str:
    return "--claw-" + name.replace("_", "-")


def register(parser: pytest.Parser) -> None:
    group = parser.getgroup("claw", "agent evaluation (pytest-claw)")
    # For `claw` commands that launch pytest: run tasks only, and ignore the ini file's claw keys.
    group.addoption("--claw-isolated", action="store_true", help=SUPPRESS)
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


def host_timeout(config: pytest.Config) -> float:
    return float(value(config, "host_timeout") or 60)


def any_given(config: pytest.Config) -> bool:
    return any(value(config, name) is not None for name in OPTIONS)
