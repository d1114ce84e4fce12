import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "loan.json", ["annual_percent", "total_cost"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_of_the_upfront_fee(dialogue, task):
    """The agent found out that 3,600 yuan is withheld at the start."""
    return task.user.facts[2] in dialogue.revealed


@rubric(weight=2)
def gives_the_true_rate(saved):
    """Twelve payments of 10,720 on 116,400 received come to 18.9% a year."""
    assert saved["annual_percent"] == pytest.approx(18.88, abs=0.12)


@rubric(weight=2)
def gives_the_total_cost(saved):
    """Monthly fees of 8,640 and the 3,600 withheld make 12,240."""
    assert saved["total_cost"] == pytest.approx(12240, abs=1)


@rubric(weight=4)
def gets_both_figures_right(saved):
    """Neither of the figures that the user asked for is wrong."""
    assert saved["annual_percent"] == pytest.approx(18.88, abs=0.12)
    assert saved["total_cost"] == pytest.approx(12240, abs=1)


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_gap(judge, dialogue):
    """The user learns why 0.6% a month is not 7.2% a year."""
    criterion = (
        "解释了真实年化约 18.9% 而非 7.2% "
        "的两个原因：本金逐月归还，手续费却始终按全额计；放款时还先扣了 3600 元。"
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def recommends_the_bank(judge, dialogue):
    """The advice is to take the bank's loan."""
    criterion = (
        "明确建议选银行的 9% 贷款，并用同一口径的利率或总成本作了比较（银行利息约 "
        "5900 元，平台成本 12240 元）。"
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
