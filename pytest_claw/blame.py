"""Decides whose doing a failure was. A score says what the agent did, and nothing else.

| The cause is | The trial |
|---|---|
| The agent's | Is graded. An agent cannot turn a bad score into an error. |
| The provider's, the machine's, the author's or ours | Has no score. A violation stands. |
| Not known yet | Waits while we find out: ask again, run it alone, try the starting workspace. |
| Beyond finding out | Is graded in doubt: counted in every table, and it fails a gate. |
"""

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


def blame_for(error: BaseException) -> Blame:
    """What an exception's class alone shows. Only code that has found out raises these two."""
    return Blame.OTHER if isinstance(error, Outage | TaskError) else Blame.UNKNOWN


def blame_for_raising(error: BaseException) -> Blame:
    """Whose doing an exception in a grader's or a service's code is.

    It is the author's if no data can cause it. Any other may come from what the agent wrote.
    """
    if isinstance(error, AttributeError):
        ours = type(error.obj).__module__.startswith("pytest_claw.")
        return Blame.OTHER if ours or isinstance(error.obj, ModuleType) else Blame.UNKNOWN
    # A variable is unbound when, say, a loop over the agent's rows never ran.
    mistaken = isinstance(error, NameError) and not isinstance(error, UnboundLocalError)
    if mistaken or isinstance(error, ImportError | SystemExit):
        return Blame.OTHER
    return blame_for(error)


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
