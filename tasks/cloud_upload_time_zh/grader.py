import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "upload.json", ["hours", "days"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_the_upload_speed(dialogue, task):
    """The agent found out that the uplink carries only 36 Mbps."""
    return task.user.facts[1] in dialogue.revealed


@rubric(weight=6)
def plans_the_transfer(saved):
    """1,800 GB at 36 Mbps take 111.1 hours, which is 14 nights of 8."""
    assert saved["hours"] == pytest.approx(111.1, abs=0.5)
    assert saved["days"] == 14


@rubric(weight=2)
def gives_the_transfer_time(saved):
    """The hours alone are right."""
    assert saved["hours"] == pytest.approx(111.1, abs=0.5)


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_estimate(judge, dialogue):
    """The explanation uses the uplink and the nightly window."""
    criterion = (
        "说明了 1800 GB 按 36 Mbps（每秒 4.5 MB）约需 111 小时，每晚 8 小时，共需 14 个晚上。"
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def corrects_the_half_hour(judge, dialogue):
    """The user learns both reasons why half an hour is wrong."""
    criterion = "指出“半小时”错在两处：千兆是下行而不是上行；带宽以比特计，换成字节要除以 8。"
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
