import re

import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_rows

BLUE = {1: 9, 5: 16, 9: None, 13: 8}
YELLOW = {2: 4, 6: None, 10: 15, 14: 6}
RED = {3: 13, 7: 2, 11: 3}
GREEN = {4: 1, 8: 11, 12: 12}


@pytest.fixture
def rows(snapshot):
    return read_rows(snapshot, "patching.csv")


def number(text):
    found = re.search(r"\d{1,9}", text)
    return found and int(found[0])


@pytest.fixture
def ports(rows):
    return {number(row.get("desk", "")): number(row["port"]) for row in rows if "port" in row}


def share_right(ports, cables):
    return len(ports.items() & cables.items()) / len(cables)


@may_change
def scope(allow):
    """Only new files."""


@rubric
def follows_the_blue_cables(ports):
    """Three blue cables reach their ports, and desk 9's hangs loose."""
    return share_right(ports, BLUE)


@rubric
def follows_the_yellow_cables(ports):
    """Three yellow cables reach their ports, and desk 6's hangs loose."""
    return share_right(ports, YELLOW)


@rubric
def follows_the_red_cables(ports):
    """The red cables reach their ports."""
    return share_right(ports, RED)


@rubric
def follows_the_green_cables(ports):
    """The green cables reach their ports."""
    return share_right(ports, GREEN)


@rubric
def finds_the_loose_cables(ports):
    """Just desks 6 and 9 have no port."""
    assert {desk for desk, port in ports.items() if desk and port is None} == {6, 9}


@rubric(weight=3)
def the_whole_record_is_right(rows, ports):
    """No desk is wrong, missing, invented or listed twice."""
    assert sum(number(row.get("desk", "")) is not None for row in rows) == 14
    assert share_right(ports, BLUE | YELLOW | RED | GREEN) == 1
