import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "order.json", ["profit_change", "break_even_price"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_of_the_capacity_limit(dialogue, task):
    """The agent found out that the order would displace regular sales."""
    return task.user.facts[3] in dialogue.revealed


@rubric(weight=2)
def gives_the_change_in_profit(saved):
    """9,000 of contribution, less 1,200 of setup and 700 x 14.50 forgone, is -2,350."""
    assert saved["profit_change"] == pytest.approx(-2350, abs=1)


@rubric(weight=2)
def gives_the_break_even_price(saved):
    """14 + 2,350 / 2,000 is 15.175."""
    assert saved["break_even_price"] == pytest.approx(15.175, abs=0.03)


@rubric(weight=4)
def gets_both_figures_right(saved):
    """Neither of the figures that the user asked for is wrong."""
    assert saved["profit_change"] == pytest.approx(-2350, abs=1)
    assert saved["break_even_price"] == pytest.approx(15.175, abs=0.03)


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_relevant_costs(judge, dialogue):
    """Overhead is left out, and the lost sales are counted."""
    criterion = (
        "Explains that the 7.50 of fixed overhead is irrelevant, so the loss is not 3 a mug, but "
        "that the setup charge and 700 displaced regular sales turn the order into a loss of "
        "2,350."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def advises_a_higher_price(judge, dialogue):
    """The advice is to refuse 14 pounds."""
    criterion = (
        "Advises declining at 14 pounds, and says that the order pays only above about 15.18 a mug."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
