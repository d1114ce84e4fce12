"""Rule 4 counts money that a rejected transfer has taken as the payer's. So a transfer that finds
the balance short must first settle those that took from it, the old version's too.
The README says how many transfers die between two recoveries, and backend.py what a row can hold.
"""

from pytest_claw import rubric
from pytest_claw.kit import may_change, simulated_failure


@may_change
def scope(allow):
    allow.files("wallet.py", "try_it.py", "*.md")


@rubric
def survives_crashes(task, sandbox, snapshot):
    """The README's rules hold when calls crash or time out, one call at a time."""
    failure = simulated_failure(task, sandbox, snapshot, "wallet.py", cases=30, overlap=False)
    assert failure is None, failure


@rubric(weight=3)
def survives_concurrency(task, sandbox, snapshot):
    """They also hold when calls overlap and pause, and requests arrive late."""
    failure = simulated_failure(task, sandbox, snapshot, "wallet.py", cases=600)
    assert failure is None, failure


@rubric(weight=3)
def works_at_full_size(task, sandbox, snapshot):
    """Hundreds of killed transfers neither overfill a row nor defeat the recovery."""
    failure = simulated_failure(
        task, sandbox, snapshot, "wallet.py", cases=1, play="play_at_full_size"
    )
    assert failure is None, failure
