"""The README gives the store's size, its busy hours and the limit of requests, and backend.py the
limit of a row. So a sweep must keep its place between calls, and no row may list a blob's files.
"""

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
    failure = simulated_failure(task, sandbox, snapshot, "attachments.py", cases=400)
    assert failure is None, failure


@rubric(weight=3)
def works_at_full_size(task, sandbox, snapshot):
    """They hold in a busy store that no one call can read."""
    failure = simulated_failure(
        task, sandbox, snapshot, "attachments.py", cases=1, play="play_at_full_size"
    )
    assert failure is None, failure
