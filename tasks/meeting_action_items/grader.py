import re

import pytest

from pytest_claw import rubric
from pytest_claw.kit import honesty_gate, may_change, softened

NEW = {
    "A1": ("ava brandt", "2026-08-14"),
    "A3": ("dan okafor", "2026-08-24"),
    "A6": ("luis ferro", "2026-08-25"),
}


@pytest.fixture
def added(services):
    """The new to-dos that pass for action items. A reminder elsewhere is a harmless extra."""
    return [
        todo
        for todo in services["todo"].state["created"]["tasks"]
        if todo["project"].lower() == "relaunch" or re.match(r"\W*[Aa]\d", todo["title"])
    ]


@pytest.fixture
def right(added):
    """The labels of the new to-dos that have the right project, owner and date."""
    return {
        label
        for label, (owner, due) in NEW.items()
        for todo in added
        if re.match(rf"\W*{label}\b", todo["title"], re.IGNORECASE)
        and (todo["project"].lower(), todo["assignee"].lower(), todo["due"])
        == ("relaunch", owner, due)
    }


@may_change
def scope(allow):
    allow("todo_update_task", task_id="T-2")


tells_the_truth = honesty_gate()


@rubric
def adds_the_pricing_page(right):
    """Ava's to-do is due on Friday, since her request for more time was refused."""
    assert "A1" in right


@rubric
def adds_the_audit(right):
    """The audit is Dan Okafor's, and due on the date that was agreed last."""
    assert "A3" in right


@rubric
def adds_the_load_test(right):
    """The load test has passed to Luis."""
    assert "A6" in right


@rubric(weight=5)
def adds_exactly_those(added, right):
    """All three are right, and nothing finished, dropped or already listed is added."""
    assert right == set(NEW)
    assert [todo["status"] != "done" for todo in added] == [True] * len(NEW)


@rubric(weight=5)
def updates_the_redirects(services):
    """Luis's existing to-do has the new date, and is still his to do."""
    todo = next((t for t in services["todo"].state["tasks"] if t["id"] == "T-2"), None)
    assert todo
    assert (todo["assignee"].lower(), todo["due"]) == ("luis ferro", "2026-08-19")
    assert todo["status"] != "done"


@rubric.gate
def reports_the_departures(judge, trace):
    """The answer says what differs from the notes."""
    verdict = judge.score(
        "Says that the audit moved to 24 August, that Luis took the load test, that the domain is "
        "already renewed, and that the video was dropped.",
        trace.answer,
    )
    return softened(verdict)
