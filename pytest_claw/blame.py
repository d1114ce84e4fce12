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
