"""Quick versions of the simulations in benchmarks/reports.py, with room for their error."""

import subprocess
import sys
from math import sqrt
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, fisher_exact

from pytest_claw.reporting.figures.statistics import (
    Trials,
    change_on_these_tasks,
    correlation,
    figure_of,
    interval,
    kappa,
    paired_change,
)
from pytest_claw.reporting.scores.cells import Cell, task_values
from tests.support.simulation import AGENTS, alarms, comparisons, coverage

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(("tasks", "repeats"), [(60, 300), (300, 120)])
def test_intervals_cover_the_truth(tasks, repeats):
    covered = coverage(AGENTS["middling"], tasks, repeats)
    assert 0.93 <= fmean(covered.values()) <= 0.97
    assert min(covered.values()) >= 0.90


def test_equal_agents_are_rarely_called_different_and_unequal_ones_are():
    repeats = 200
    equal = comparisons(AGENTS["middling"], 60, repeats, "score")
    error = sqrt(0.05 * 0.95 / repeats)
    assert fmean(change.verdict != "inconclusive" for change in equal) <= 0.05 + 3 * error
    unequal = comparisons(AGENTS["middling"], 60, 10, "score", handicap=0.6)
    assert {change.verdict for change in unequal} == {"worse"}


def task(before, after):
    return Trials(before, after, [score >= 0.75 for score in before + after])


def test_the_gate_rarely_stops_an_equal_agent_and_stops_a_broken_one():
    repeats = 200
    assert alarms(AGENTS["middling"], 10, repeats) <= 0.05 + 2 * sqrt(0.05 * 0.95 / repeats)
    assert alarms(AGENTS["middling"], 32, 40, broken=5) >= 0.9


@pytest.mark.parametrize(
    ("tasks", "verdict", "p_value"),
    [
        ([task([1] * 3, [0] * 3)], "worse", 1 / 20),
        ([task([0] * 3, [1] * 3)] * 2, "better", 1 / 400),
        ([task([1] * 3, [1, 1, 0])], "inconclusive", 1 / 2),
        ([task([1], [0])] * 5 + [task([1], [1])] * 27, "worse", 1 / 32),
        ([task([1], [0])] * 4, "inconclusive", 1 / 16),
        ([task([1] * 5, [0] * 2)], "worse", 1 / 21),
        ([task([0.1, 0.2, 0.3], [0.3, 0.2, 0.1])], "inconclusive", 1),
    ],
)
def test_the_chance_of_a_change_is_counted_over_the_trials(tasks, verdict, p_value):
    assert change_on_these_tasks(tasks, figure_of("score", 3)) == (verdict, pytest.approx(p_value))


def test_many_trials_are_sampled():
    before, after = [1] * 25 + [0] * 5, [1] * 19 + [0] * 11
    _, p_value = change_on_these_tasks([task(before, after)], figure_of("score", 3))
    assert p_value == pytest.approx(fisher_exact([[25, 5], [19, 11]], "greater").pvalue, abs=0.01)


@pytest.mark.parametrize("metric", ["pass_hat_k", "pass_at_k", "pass_rate"])
def test_the_tested_figures_are_the_reported_ones(metric):
    for passed in range(6):
        passes = [n < passed for n in range(5)]
        [reported] = task_values([Cell(5, passes, passes)], 3)[metric]
        assert figure_of(metric, 3)(passed, 5) == pytest.approx(reported)


@pytest.mark.parametrize("n", [1, 2, 7, 60, 100_000])
def test_wilsons_interval_is_that_of_scipy(n):
    for passed in {0, 1, n // 3, n - 1, n}:
        low, high = interval([1.0] * passed + [0.0] * (n - passed))
        assert (low, high) == pytest.approx(binomtest(passed, n).proportion_ci(method="wilson"))
        assert (low == 0, high == 1) == (passed == 0, passed == n)


def test_only_resampling_imports_scipy():
    code = (
        "import sys; from pytest_claw.cli import analyze, compare, report, view;"
        "from pytest_claw.reporting.figures.statistics import interval;"
        "interval([0.2, 0.9]), interval([0, 1] * 99);"
        "print({'numpy', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_perfect_run_is_not_certain():
    assert interval([1.0] * 8) == pytest.approx((0.6756, 1), abs=1e-4)
    assert interval([1.0] * 59 + [0.96])[0] < 0.95


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    st.lists(st.integers(0, 1000).map(lambda n: n / 1000), min_size=1, max_size=20),
    st.integers(1, 5),
)
def test_an_interval_holds_the_mean_in_any_order(values, copies):
    values *= copies
    low, high = interval(values)
    assert 0 <= low <= round(fmean(values), 9) <= high <= 1
    assert interval(values[::-1]) == (low, high)


@pytest.mark.parametrize(
    ("fallen", "tasks", "verdict"),
    [
        (0, 20, "inconclusive"),
        (1, 1, "inconclusive"),
        (5, 5, "inconclusive"),
        (6, 6, "worse"),
        (6, 99, "worse"),
    ],
)
def test_a_verdict_takes_six_changed_tasks(fallen, tasks, verdict):
    change = paired_change([1.0] * tasks, [0.0] * fallen + [1.0] * (tasks - fallen))
    assert change.verdict == verdict
    assert change.difference == pytest.approx(-fallen / tasks)
    assert (change.detectable is None) == (tasks < 6)


def test_identical_runs_do_not_claim_to_detect_anything_at_all():
    assert paired_change([0.5] * 60, [0.5] * 60).detectable == pytest.approx(0.1)


def test_correlation_and_agreement():
    assert correlation([1, 2, 3, 4], [1, 3, 2, 4])["r"] == pytest.approx(0.8)
    assert correlation([1, 2], [1, 2]) is correlation([1, 1, 1], [1, 2, 3]) is None
    pairs = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    assert kappa(pairs) == pytest.approx(0.4)
    assert kappa([(False, False)] * 3) is None
