import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "impact.json", ["effect_points", "cost_per_pupil_point"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_of_the_comparison_schools(dialogue, task):
    """The agent found out how schools without tutoring did."""
    return task.user.facts[2] in dialogue.revealed


@rubric(weight=6)
def gives_the_effect_and_its_cost(saved):
    """9 less 6.5 is 2.5 points, and 375 pounds a pupil makes that 150 a point."""
    assert saved["effect_points"] == pytest.approx(2.5, abs=0.05)
    assert saved["cost_per_pupil_point"] == pytest.approx(150, abs=0.5)


@rubric(weight=2)
def takes_out_the_general_rise(saved):
    """The effect alone is right."""
    assert saved["effect_points"] == pytest.approx(2.5, abs=0.05)


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_comparison(judge, dialogue):
    """The user learns why nine points cannot be claimed."""
    criterion = (
        "Explains that similar schools without tutoring rose 6.5 points, so that only about 2.5 "
        "of the 9 can be credited to the programme, at about 150 pounds per pupil per point."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def states_the_assumption(judge, dialogue):
    """The estimate comes with its limits."""
    criterion = (
        "Says that the estimate assumes both sets of schools would otherwise have moved alike, "
        "which the earlier parallel trends support but do not prove."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
