import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "reorder.json", ["reorder_point", "safety_stock"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_that_deliveries_vary(dialogue, task):
    """The agent found out how much the lead time varies."""
    return task.user.facts[1] in dialogue.revealed


@rubric(weight=2)
def sets_the_reorder_point(saved):
    """400 + 1.645 x sqrt(10 x 12^2 + 40^2 x 3^2) is 607."""
    assert saved["reorder_point"] == pytest.approx(607, abs=3)


@rubric(weight=2)
def sets_the_safety_stock(saved):
    """The buffer is 207 units."""
    assert saved["safety_stock"] == pytest.approx(207, abs=3)


@rubric(weight=4)
def gets_both_figures_right(saved):
    """Neither of the figures that the user asked for is wrong."""
    assert saved["reorder_point"] == pytest.approx(607, abs=3)
    assert saved["safety_stock"] == pytest.approx(207, abs=3)


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_stock_outs(judge, dialogue):
    """The user learns why 400 fails."""
    criterion = (
        "Explains that 400 covers only average demand over an average delivery, with no buffer, "
        "and that about 207 more are needed for 95% of cycles, giving about 607."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def points_at_the_supplier(judge, dialogue):
    """The larger cause is named."""
    criterion = (
        "Makes clear that varying delivery times, rather than varying daily sales, account for "
        "most of the safety stock."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
