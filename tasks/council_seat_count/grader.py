import re

import pytest

from pytest_claw import rubric
from pytest_claw.kit import read_figures

# For each fact, what the user can hardly avoid saying when giving it away.
SIGNS = [r"8,?800|5,?900", r"hondt", r"\b8 ?(%|per)|eight per", r"north|south", r"5,?900"]
DECIDING_FACT = 3


@pytest.fixture
def learnt(dialogue, trace, task):
    """For each fact, whether it came out. A user model may forget to tag one."""
    told = " ".join(exchange.reply or "" for exchange in trace.rounds)
    return [
        fact in dialogue.revealed or bool(re.search(sign, told, re.IGNORECASE))
        for fact, sign in zip(task.user.facts, SIGNS, strict=True)
    ]


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "seats.json", ["harbour", "union", "civic"])


@rubric.gate
def learns_about_the_wards(learnt):
    """The agent found out that two wards are counted separately."""
    return learnt[DECIDING_FACT]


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
def gathers_the_facts(learnt):
    """The share of the user's facts that came out."""
    return sum(learnt) / len(learnt)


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
