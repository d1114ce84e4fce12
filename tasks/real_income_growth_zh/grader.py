import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "growth.json", ["total_percent", "annual_percent"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_the_comparable_base(dialogue, task):
    """The agent found out that the comparable starting figure is 27,500."""
    return task.user.facts[4] in dialogue.revealed


@rubric(weight=6)
def gives_both_real_rates(saved):
    """36,000 / 27,500 / 1.12 is a rise of 16.9%, or 3.2% a year compounded."""
    assert saved["total_percent"] == pytest.approx(16.88, abs=0.11)
    assert saved["annual_percent"] == pytest.approx(3.17, abs=0.08)


@rubric(weight=2)
def gives_the_total_rise(saved):
    """The total alone is right."""
    assert saved["total_percent"] == pytest.approx(16.88, abs=0.11)


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_three_corrections(judge, dialogue):
    """The explanation covers the base, prices and compounding."""
    criterion = (
        "说明了三处修正：基数改用同口径的 27500 元；扣除 12% "
        "的物价涨幅；年均增速按复合增长计算，而不是除以 5。"
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def offers_sound_wording(judge, dialogue):
    """The user gets a sentence that can be published."""
    criterion = (
        "明确表示原来的写法不能用，并给出可用的表述：按可比口径、扣除价格因素，累计实际增"
        "长约 16.9%，年均约 3.2%。"
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
