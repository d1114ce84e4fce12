import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "survey.json", ["support_percent", "margin_points"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_the_towns_make_up(dialogue, task):
    """The agent found out that renters are 65% of the town."""
    return task.user.facts[2] in dialogue.revealed


@rubric(weight=6)
def gives_the_estimate_and_its_margin(saved):
    """Support is 49.2%, give or take 4.6 points by strata or 4.7 by Kish's approximation."""
    assert saved["support_percent"] == pytest.approx(49.2, abs=0.15)
    assert saved["margin_points"] == pytest.approx(4.6, abs=0.15)


@rubric(weight=2)
def weights_the_estimate(saved):
    """The estimate alone is right: 0.35 x 70% + 0.65 x 38%."""
    assert saved["support_percent"] == pytest.approx(49.2, abs=0.15)


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_weighting(judge, dialogue):
    """The user learns why 62% is too high."""
    criterion = (
        "Explains that homeowners, who like the scheme more, are 75% of the sample but 35% of the"
        " town, so that the weighted estimate is about 49% and not 62%."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def withdraws_the_majority(judge, dialogue):
    """The advice claims a majority for neither side."""
    criterion = (
        "Advises against claiming a clear majority: with a margin of about 4.6 points the "
        "interval includes 50%, so the survey shows a majority neither for nor against."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
