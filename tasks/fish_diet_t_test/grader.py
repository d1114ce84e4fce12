import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def learnt(dialogue, task):
    """Which facts came out. The averages per tank also give away the means and the tanks."""
    told = {task.user.facts.index(fact) for fact in dialogue.revealed}
    return told | {0, 2} if 3 in told else told


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "test.json", ["t", "df"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_about_the_tanks(learnt):
    """The agent found out that diets were assigned to whole tanks."""
    return 2 in learnt


@rubric(weight=2)
def tests_the_tank_means(saved):
    """A difference of 4.0 g over a standard error of 1.609 g is 2.49."""
    assert saved["t"] == pytest.approx(2.485, abs=0.02)


@rubric(weight=2)
def counts_the_degrees_of_freedom(saved):
    """Three tanks against three leave four."""
    assert saved["df"] == 4


@rubric(weight=4)
def gets_both_figures_right(saved):
    """Neither of the figures that the user asked for is wrong."""
    assert saved["t"] == pytest.approx(2.485, abs=0.02)
    assert saved["df"] == 4


@rubric
def gathers_the_facts(learnt, task):
    """The share of the user's facts that came out."""
    return len(learnt) / len(task.user.facts)


@rubric(weight=2)
def explains_the_unit(judge, dialogue):
    """The user learns why 48 fish are not 48 replicates."""
    criterion = (
        "Explains that the tank, not the fish, is the experimental unit, since diets were "
        "assigned to whole tanks, so that a test on 24 against 24 fish would overstate the "
        "evidence."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def draws_a_fair_conclusion(judge, dialogue):
    """The result is reported as inconclusive."""
    criterion = (
        "Says that the 4 g advantage is not significant at 5% (t about 2.49, 4 degrees of "
        "freedom, p about 0.07), without claiming that the diets were shown to be equal."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
