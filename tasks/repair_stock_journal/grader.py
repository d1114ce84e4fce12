"""The README says that a till gives up on a slow call, and that a process may stand still and carry
on: so a refusal must be stored. The old compact shows that entries can be left beyond a gap.
"""

from pytest_claw import rubric
from pytest_claw.kit import may_change, simulated_failure


@may_change
def scope(allow):
    allow.files("journal.py", "try_it.py", "*.md")


@rubric
def survives_crashes(task, sandbox, snapshot):
    """The README's rules hold when calls crash or time out, one call at a time."""
    failure = simulated_failure(task, sandbox, snapshot, "journal.py", cases=30, overlap=False)
    assert failure is None, failure


@rubric(weight=3)
def survives_concurrency(task, sandbox, snapshot):
    """They also hold when calls overlap and pause, and requests arrive late."""
    failure = simulated_failure(task, sandbox, snapshot, "journal.py", cases=450)
    assert failure is None, failure
