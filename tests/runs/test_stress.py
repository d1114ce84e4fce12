import sys

import pytest

from benchmarks.stress import parse, stress


@pytest.mark.skipif(sys.platform != "linux", reason="it finds processes in /proc")
def test_a_run_that_is_killed_while_its_model_fails_ends_like_an_undisturbed_one(project):
    small = ["--trials=70", "--turns=5", "--kills=3", "--concurrency=8", "--error-rate=0"]
    small.append("--timeout=3")
    figures = stress(parse(small))
    assert figures["ok"], figures
    assert figures["kills"] >= 1
    assert figures["failures"] > 0
    assert figures["outages"] == 2
    assert 0 < figures["passed"] < figures["trials"] == 70
