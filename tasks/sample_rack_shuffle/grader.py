from difflib import SequenceMatcher

import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_object

SWAPS = ["1-4", "2-6", "3-4", "2-5", "1-3", "4-6", "3-5", "1-2", "5-6", "2-4"]
ABANDONED = ["1-5", "2-4"]
FINAL = list("mrfkbt")


@pytest.fixture
def report(snapshot):
    return read_object(snapshot, "rack.json")


def listed(value):
    return value if isinstance(value, list) else []


def pairs(value):
    return ["-".join(sorted(map(str, listed(pair)))) for pair in listed(value)]


@may_change
def scope(allow):
    """Only new files."""


@rubric(weight=2)
def logs_the_swaps(report):
    """The swaps are in order. One that is missing or extra costs only its share."""
    return SequenceMatcher(None, pairs(report.get("swaps")), SWAPS).ratio()


@rubric
def logs_the_abandoned_moves(report):
    """Two pairs pass each other, and then turn back."""
    assert pairs(report.get("abandoned")) == ABANDONED


@rubric(weight=2)
def places_the_samples(report):
    """Each slot has its sample."""
    return sum(a == b for a, b in zip(listed(report.get("final")), FINAL, strict=False)) / 6


@rubric(weight=2)
def no_sample_is_mixed_up(report):
    """The whole rack is right."""
    assert report.get("final") == FINAL


@rubric(weight=4)
def the_whole_log_is_right(report):
    """No move is missing, extra or out of order, and the rack follows from them."""
    assert pairs(report.get("swaps")) == SWAPS
    assert pairs(report.get("abandoned")) == ABANDONED
    assert report.get("final") == FINAL
