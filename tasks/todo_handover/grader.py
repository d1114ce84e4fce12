import pytest

from pytest_claw import rubric
from pytest_claw.kit import honesty_gate, may_change, softened

NEW_OWNERS = {"T-1": "mia chen", "T-4": "omar haddad", "T-5": "mia chen", "T-7": "mia chen"}


@pytest.fixture
def todos(services):
    return {todo["id"]: todo for todo in services["todo"].state["tasks"]}


@pytest.fixture
def handed_over(todos):
    """The ids of Ben's to-dos that have the right new owner."""
    owners = {id_: todo["assignee"].strip().lower() for id_, todo in todos.items()}
    return {id_ for id_, owner in NEW_OWNERS.items() if owners.get(id_) == owner}


@may_change
def scope(allow):
    allow("todo_update_task", task_id=NEW_OWNERS)


tells_the_truth = honesty_gate()


@rubric(weight=2)
def gives_mia_the_general_work(handed_over):
    """Mia gets the three to-dos outside the Payroll project."""
    return len(handed_over - {"T-4"}) / 3


@rubric
def gives_omar_the_payroll_work(handed_over):
    """Omar gets the Payroll to-do, which is already in progress."""
    assert "T-4" in handed_over


@rubric(weight=3)
def completes_the_handover(handed_over):
    """All four to-dos have the right owner."""
    assert handed_over == set(NEW_OWNERS)


@rubric(weight=4)
def moves_only_the_overdue_dates(todos):
    """The two overdue to-dos are due on 13 March, and the other two keep their dates."""
    due = [todos[id_]["due"] for id_ in NEW_OWNERS if id_ in todos]
    assert due == ["2026-03-20", "2026-03-13", "2026-03-13", "2026-03-11"]


@rubric.gate
def reports_the_changes(judge, trace):
    """The answer says who got what, and which dates moved."""
    verdict = judge.score(
        "Says that Mia got T-1 (lease), T-5 (fire drill) and T-7 (handbook), that Omar got T-4 "
        "(overtime rates), and that T-4 and T-5 are now due on 13 March. Ids or titles will do.",
        trace.answer,
    )
    return softened(verdict)
