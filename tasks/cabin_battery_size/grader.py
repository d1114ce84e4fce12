import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "battery.json", ["rated_ah", "daily_draw_ah"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_about_the_cold(dialogue, task):
    """The agent found out that the batteries lose capacity in a cold shed."""
    return task.user.facts[4] in dialogue.revealed


@rubric(weight=2)
def sizes_the_bank(saved):
    """1,200 Wh x 3 days / 0.9 / 24 V / 0.5 / 0.72 is 463 Ah."""
    assert saved["rated_ah"] == pytest.approx(463, abs=5)


@rubric(weight=2)
def gives_the_daily_draw(saved):
    """A day takes 55.6 Ah at 24 V, with the inverter's losses."""
    assert saved["daily_draw_ah"] == pytest.approx(55.6, abs=0.6)


@rubric(weight=4)
def gets_both_figures_right(saved):
    """Neither of the figures that the user asked for is wrong."""
    assert saved["rated_ah"] == pytest.approx(463, abs=5)
    assert saved["daily_draw_ah"] == pytest.approx(55.6, abs=0.6)


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_size(judge, dialogue):
    """The explanation accounts for every factor."""
    criterion = (
        "Arrives at about 463 Ah at 24 V, and shows how three days, 90% efficiency, 50% depth of "
        "discharge and 72% capacity in the cold each contribute."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def corrects_the_first_idea(judge, dialogue):
    """The user learns that one 12 V battery will not do."""
    criterion = (
        "Makes clear that one 12 V, 100 Ah battery will not do: it is far too small, and the "
        "inverter needs 24 V."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
