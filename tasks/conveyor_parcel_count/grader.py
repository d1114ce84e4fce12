import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, near, read_object

COLORS = {"brown": 14, "white": 12, "blue": 10}
COUNTS = COLORS | {"fragile": 16, "rejected": 2}


@pytest.fixture
def report(snapshot):
    return read_object(snapshot, "load.json")


@may_change
def scope(allow):
    """Only new files."""


@rubric(weight=3)
def counts_each_color(report):
    """Parcels that the belt brought back are counted once, and rejects not at all."""
    return sum(near(report.get(color), count) for color, count in COLORS.items()) / len(COLORS)


@rubric
def counts_the_fragile_ones(report):
    """Triangles are counted, and circles are not."""
    assert near(report.get("fragile"), COUNTS["fragile"])


@rubric
def counts_the_rejects(report):
    """Two parcels slide off the belt."""
    assert near(report.get("rejected"), COUNTS["rejected"])


@rubric(weight=5)
def the_whole_load_is_right(report):
    """No count is wrong."""
    assert [name for name, count in COUNTS.items() if not near(report.get(name), count)] == []


@rubric.gate
def finds_when_the_belt_backs_up(report):
    """It runs backwards from 28 to 33 seconds. Otherwise, the rest counts for 60%."""
    match report.get("backwards"):
        case [start, end] if near(start, 28, 1) and near(end, 33, 1):
            return 1
    return 0.6
