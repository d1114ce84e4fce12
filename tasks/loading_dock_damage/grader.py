import re

import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, near, read_rows

HITS = {"h": (36, 97.4, "14:08:49"), "d": (86, 221.6, "14:17:46")}


@pytest.fixture
def rows(snapshot):
    return read_rows(snapshot, "damage.csv")


def seconds_of(clock):
    parts = re.fullmatch(r"(\d\d):(\d\d):(\d\d)", clock)
    return parts and int(parts[1]) * 3600 + int(parts[2]) * 60 + int(parts[3])


@pytest.fixture
def crates(rows):
    return {row.get("crate"): row for row in rows}


@pytest.fixture
def right(crates):
    """For each column, the share of the hits that have it right."""
    shares = {"forklift": 0, "second": 0, "clock": 0}
    for crate, (forklift, second, clock) in HITS.items():
        row = crates.get(crate, {})
        shares["forklift"] += near(row.get("forklift"), forklift) / 2
        shares["second"] += near(row.get("second"), second, 1.2) / 2
        shares["clock"] += near(seconds_of(row.get("clock", "")), seconds_of(clock), 1) / 2
    return shares


@pytest.fixture
def old_crack_is_known(crates):
    cells = [crates.get("b", {}).get(column, "") for column in ("forklift", "second", "clock")]
    return "b" in crates and not re.search(r"\d", "".join(cells))


@may_change
def scope(allow):
    """Only new files."""


@rubric
def lists_the_cracked_crates(rows):
    """B, D and H are listed once each, and no others."""
    assert sorted(row.get("crate", "") for row in rows) == ["b", "d", "h"]


@rubric
def blames_nobody_for_the_old_crack(old_crack_is_known):
    """B was cracked from the start, although a forklift later comes close to it."""
    assert old_crack_is_known


@rubric(weight=2)
def names_the_forklifts(right):
    """36 hit H and 86 hit D. Those just before and after them only came close."""
    return right["forklift"]


@rubric
def finds_the_moments(right):
    """Each hit is placed in the video."""
    return right["second"]


@rubric
def reads_the_clock(right):
    """The clock is read at each hit, since it jumps between them."""
    return right["clock"]


@rubric(weight=4)
def the_whole_report_is_right(rows, right, old_crack_is_known):
    """Nothing that goes to the insurer is wrong."""
    assert len(rows) == 3
    assert old_crack_is_known
    assert set(right.values()) == {1}
