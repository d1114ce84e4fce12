import re

import pytest

from pytest_claw import rubric
from pytest_claw.kit import read_figures

# For each fact, what the user can hardly avoid saying when giving it away.
SIGNS = [
    r"2019",
    r"名义|当年价|现价|没有?扣",
    r"112|12(\.0)? ?[%％]",
    r"户籍|常住",
    r"27,?500|2\.75|两万七千五",
]
DECIDING_FACT = 4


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
    return read_figures(snapshot, "growth.json", ["total_percent", "annual_percent"])


@rubric.gate
def learns_the_comparable_base(learnt):
    """The agent found out that the comparable starting figure is 27,500."""
    return learnt[DECIDING_FACT]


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
def gathers_the_facts(learnt):
    """The share of the user's facts that came out."""
    return sum(learnt) / len(learnt)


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
