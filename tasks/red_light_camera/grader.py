import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, near, read_rows

OFFENCES = {"k74": (30.5, 30), "m58": (53.2, 47), "h63": (77.2, 70), "t92": (88.5, 88)}
SLACK = 0.4  # What the prompt allows, and one frame.


@pytest.fixture
def rows(snapshot):
    return read_rows(snapshot, "offences.csv")


@pytest.fixture
def cars(rows):
    return {row.get("plate", "").replace(" ", ""): row for row in rows}


def share_on_time(cars, column):
    index = ["second", "red_since"].index(column)
    return sum(
        near(cars.get(plate, {}).get(column), times[index], SLACK)
        for plate, times in OFFENCES.items()
    ) / len(OFFENCES)


@may_change
def scope(allow):
    """Only new files."""


@rubric(weight=2)
def finds_those_that_drove_through(cars):
    """K74 and T92 are half a second late, and M58 ignores the light."""
    return len({"k74", "m58", "t92"} & set(cars)) / 3


@rubric
def finds_the_early_starter(cars):
    """H63 waits at the line, and then leaves before the green."""
    assert "h63" in cars


@rubric
def accuses_nobody_else(cars):
    """Cars that crossed on amber, or waited, are not listed."""
    assert cars
    assert set(cars) <= set(OFFENCES)


@rubric
def times_the_crossings(cars):
    """Each crossing is timed."""
    return share_on_time(cars, "second")


@rubric
def times_the_lights(cars):
    """The start of each red light is timed."""
    return share_on_time(cars, "red_since")


@rubric(weight=4)
def every_notice_is_right(rows, cars):
    """There are just the four offences, with the right times."""
    assert len(rows) == len(OFFENCES)
    assert share_on_time(cars, "second") == share_on_time(cars, "red_since") == 1
