import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "bid.json", ["max_per_signup", "lifetime_value"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_of_the_early_churn(dialogue, task):
    """The agent found out that 40% leave after one payment."""
    return task.user.facts[2] in dialogue.revealed


@rubric(weight=2)
def sets_the_highest_bid(saved):
    """$273 / 3 x 25% is $22.75."""
    assert saved["max_per_signup"] == pytest.approx(22.75, abs=0.26)


@rubric(weight=2)
def values_a_customer(saved):
    """1 + 0.6 / 0.05 is 13 payments, each with $21 of gross profit."""
    assert saved["lifetime_value"] == pytest.approx(273, abs=1)


@rubric(weight=4)
def gets_both_figures_right(saved):
    """Neither of the figures that the user asked for is wrong."""
    assert saved["max_per_signup"] == pytest.approx(22.75, abs=0.26)
    assert saved["lifetime_value"] == pytest.approx(273, abs=1)


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_value(judge, dialogue):
    """The user learns why $600 is too high."""
    criterion = (
        "Explains that a new customer is worth about $273, not $600, because only 70% of revenue "
        "is margin and 40% leave after the first payment, so that the average is 13 payments."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def turns_the_offer_down(judge, dialogue):
    """The advice is not to pay $35."""
    criterion = (
        "Advises against $35 a sign-up: at 25% conversion and the board's ratio of 3, the ceiling"
        " is about $22.75."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
