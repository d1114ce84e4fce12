import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def learnt(dialogue, task):
    """Which facts came out. The breakdown also gives away the totals and the wards."""
    told = {task.user.facts.index(fact) for fact in dialogue.revealed}
    return told | {0, 3} if 4 in told else told


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "seats.json", ["harbour", "union", "civic"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_about_the_wards(learnt):
    """The agent found out that two wards are counted separately."""
    return 3 in learnt


@rubric(weight=6)
def allocates_every_seat(saved):
    """North gives Civic 5, Union 4 and Harbour 2, and South Civic 2 and Union 2."""
    assert saved["harbour"] == 2
    assert saved["union"] == 6
    assert saved["civic"] == 7


@rubric(weight=2)
def corrects_harbours_seats(saved):
    """Harbour wins two, not three."""
    assert saved["harbour"] == 2


@rubric
def gathers_the_facts(learnt, task):
    """The share of the user's facts that came out."""
    return len(learnt) / len(task.user.facts)


@rubric(weight=2)
def explains_the_count(judge, dialogue):
    """The explanation goes ward by ward."""
    criterion = (
        "Explains that D'Hondt is applied in each ward separately, that Harbour wins 2 seats in "
        "North and none in South, and that Meadow misses the 8% threshold in both."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def says_what_to_print(judge, dialogue):
    """The seat numbers change, and the majority stands."""
    criterion = (
        "Tells the reporter that Harbour has 2 seats and Union 6, rather than 3 and 5, and that "
        "together they still have a majority, 8 against Civic's 7."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
