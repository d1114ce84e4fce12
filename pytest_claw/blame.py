"""Decides whose doing a failure was. A score says what the agent did, and nothing else.

| The cause is | The trial |
|---|---|
| The agent's | Is graded. An agent cannot turn a bad score into an error. |
| The provider's, the machine's, the author's or ours | Has no score. A violation stands. |
| Not known yet | Waits while we find out: ask again, run it alone, try the starting workspace. |
| Beyond finding out | Is graded in doubt: counted in every table, and it fails a gate. |
"""

import traceback
from collections.abc import Callable
from enum import Enum, auto
from types import ModuleType

from pytest_claw.errors import ClawError, Outage, TaskError


class Blame(Enum):
    AGENT = auto()
    OTHER = auto()
    """The provider's, the machine's, the author's or ours."""
    UNKNOWN = auto()


Check = Callable[[], Blame]
"""One way to find out. It returns UNKNOWN if it shows nothing."""


def blame_for_raising(error: BaseException) -> Blame:
    """Whose doing an exception in a grader's code, a service's or our own is.

    It is not the agent's if no data can cause it. Any other may come from what the agent wrote.
    """
    if isinstance(error, AttributeError):
        ours = type(error.obj).__module__.startswith("pytest_claw.")
        mistaken = (ours or isinstance(error.obj, ModuleType)) and _is_written(error.name, error)
    elif isinstance(error, NameError):
        # A variable is unbound when, say, a loop over the agent's rows never ran.
        mistaken = not isinstance(error, UnboundLocalError) and _is_written(error.name, error)
    else:
        mistaken = isinstance(error, ImportError | SystemExit | Outage | TaskError)
    return Blame.OTHER if mistaken else Blame.UNKNOWN


def _is_written(name: str | None, error: BaseException) -> bool:
    """Whether the name stands in a source file. `eval` and `getattr` can take the agent's."""
    codes = (frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(name in code.co_names and not code.co_filename.startswith("<") for code in codes)


def find_out(*checks: Check) -> Blame:
    """Runs the checks in order until one knows."""
    found = (check() for check in checks)
    return next((blame for blame in found if blame is not Blame.UNKNOWN), Blame.UNKNOWN)


def settle(blame: Blame, failure: ClawError, doubt: Callable[[str], object]) -> None:
    """Applies the rule. It returns if the trial is to be graded, and else raises `failure`.

    `failure` is an Outage or a TaskError. `doubt` records its text as the cause of a doubt.
    """
    if blame is Blame.OTHER:
        raise failure
    if blame is Blame.UNKNOWN:
        doubt(str(failure))
