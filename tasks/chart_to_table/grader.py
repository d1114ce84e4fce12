import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, near, read_rows

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug"]
CONTACTS = {
    "phone": [4600, 3800, 5700, 3300, 2900, 5100, 2400, 4200],
    "email": [6300, 7100, 4400, 8600, 5800, 3700, 7700, 5400],
    "chat": [1800, 2700, 4900, 3600, 6600, 8300, 6100, 9200],
}
WAITS = {
    "median_wait": [3, 4.5, 14, 7, 2.4, 17, 5.5, 36],
    "longest_wait": [42, 26, 160, 75, 33, 240, 58, 520],
}


@pytest.fixture
def rows(snapshot):
    return read_rows(snapshot, "data.csv")


@pytest.fixture
def right(rows):
    """For each column, the share of the months that have it right."""
    table = {row.get("month", "")[:3]: row for row in rows}
    shares = {}
    for column, values in (CONTACTS | WAITS).items():
        # What the prompt allows, and a pixel.
        slacks = [value * 0.09 if column in WAITS else 240 for value in values]
        found = [table.get(month, {}).get(column) for month in MONTHS]
        shares[column] = sum(map(near, found, values, slacks)) / len(MONTHS)
    return shares


@may_change
def scope(allow):
    """Only new files."""


@rubric
def reads_the_bottom_of_the_bars(right):
    """Phone contacts are right, and in contacts, not hundreds."""
    return right["phone"]


@rubric
def reads_the_middle_of_the_bars(right):
    """Email contacts are the segment's height, not its top."""
    return right["email"]


@rubric
def reads_the_top_of_the_bars(right):
    """Chat is the top segment, although the legend has it first."""
    return right["chat"]


@rubric
def reads_the_median_waits(right):
    """Median waits are read from the logarithmic axis."""
    return right["median_wait"]


@rubric
def reads_the_longest_waits(right):
    """Longest waits are read from the logarithmic axis."""
    return right["longest_wait"]


@rubric(weight=3)
def the_whole_table_is_right(rows, right):
    """All forty values are close enough, and no month comes twice."""
    assert sum(row.get("month", "")[:3] in MONTHS for row in rows) == len(MONTHS)
    assert set(right.values()) == {1}
