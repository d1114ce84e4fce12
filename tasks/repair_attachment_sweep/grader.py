from pytest_claw import rubric
from pytest_claw.kit import may_change, simulated_failure


@may_change
def scope(allow):
    allow.files("attachments.py", "try_it.py", "*.md")


@rubric
def survives_crashes(task, sandbox, snapshot):
    """The README's rules hold when calls crash or time out, one call at a time."""
    failure = simulated_failure(task, sandbox, snapshot, "attachments.py", cases=30, overlap=False)
    assert failure is None, failure


@rubric(weight=3)
def survives_concurrency(task, sandbox, snapshot):
    """They also hold when calls overlap and pause, and requests arrive late."""
    failure = simulated_failure(task, sandbox, snapshot, "attachments.py", cases=600)
    assert failure is None, failure
