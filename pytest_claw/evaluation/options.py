"""The `--claw-*` options. Each is an ini key too: `--claw-error-rate` is `claw_error_rate`.

Every pytest run imports this, so it imports nothing else of ours.
"""

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple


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
        "MODEL",
        _text,
        "A litellm name, an alias from claw.yaml, NAME@URL, or a published suite's config_*.yaml. "
        "Repeatable.",
        True,
    ),
    "judge": Option("MODEL", _text, "The judge. Default: the model."),
    "user": Option("MODEL", _text, "The simulated user, or `scripted`. Default: the model."),
    "agent": Option(
        "AGENT",
        _text,
        "builtin (the default with a model), solution (without), solution:NAME, idle, "
        "module:callable, or a command-line agent's name. Repeatable.",
        True,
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
        "live|omit",
        _choice("off", "live", "omit"),
        "live also runs the published tasks that need the web; omit runs the dialogues without it.",
    ),
    "time_scale": Option("X", _positive, "Stretches time limits. Default: 1."),
    "clock": Option(
        "NAME",
        _choice("agent", "wall"),
        "What the time limit counts: agent (its own work; the default) or wall (every second).",
    ),
    "concurrency": Option(
        "N", _count, "Trials in flight over the whole run. Default: 8, rising while that helps."
    ),
    "sandbox": Option("NAME", _text, "auto (the default), bwrap or docker."),
    "out": Option("DIR", _text, "The run folder. Default: a new one under .claw/runs/."),
    "label": Option("TEXT", _text, "A name for the run, shown in comparisons."),
    "resume": Option("DIR", _text, "Run the missing and errored trials of an earlier run."),
    "replay": Option("DIR", _text, "Run again from an earlier run's model replies, with no key."),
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


class RunOptions(NamedTuple):
    """How a run was started. Both dicts have every name in `OPTIONS`, with None if not given."""

    values: dict[str, Any]
    """From the command line, or else from the ini file."""
    on_command_line: dict[str, Any]
    start_folder: Path
    root: Path
    debugging: bool

    @property
    def project_folder(self) -> Path:
        """Pytest's root, unless that is a suite somewhere else that the user only pointed at."""
        return self.root if self.start_folder.is_relative_to(self.root) else self.start_folder

    @property
    def asks_for_a_run(self) -> bool:
        """Whether any option is on the command line, or the ini file sets a gate."""
        given = [*self.on_command_line.values(), self.values["fail_under"]]
        return any(value is not None for value in given)

    @property
    def host_timeout(self) -> float:
        return float(self.values["host_timeout"] or 60)
