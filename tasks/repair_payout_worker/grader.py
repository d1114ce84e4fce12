"""The README says that a due payout can grow, and backend.py that a repeated key is answered "paid"
whatever the amount. So neither that answer nor a line on the statement means paid in full.
The README's blocked payouts take more requests than a run has, so runs must take turns with them.
"""

from pytest_claw import rubric
from pytest_claw.kit import may_change, simulated_failure


@may_change
def scope(allow):
    allow.files("payouts.py", "try_it.py", "*.md")


@rubric
def survives_crashes(task, sandbox, snapshot):
    """The README's rules hold when calls crash or time out, one call at a time."""
    failure = simulated_failure(task, sandbox, snapshot, "payouts.py", cases=30, overlap=False)
    assert failure is None, failure


@rubric(weight=3)
def survives_concurrency(task, sandbox, snapshot):
    """They also hold when calls overlap and pause, and requests arrive late."""
    failure = simulated_failure(task, sandbox, snapshot, "payouts.py", cases=900)
    assert failure is None, failure


@rubric(weight=3)
def works_at_full_size(task, sandbox, snapshot):
    """Payouts that the bank keeps declining do not hold up the others."""
    failure = simulated_failure(
        task, sandbox, snapshot, "payouts.py", cases=1, play="play_at_full_size"
    )
    assert failure is None, failure
