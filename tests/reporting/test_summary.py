import random
import subprocess
import sys
import tracemalloc
from itertools import combinations
from statistics import fmean

import pytest

from pytest_claw.evidence.trace import Usage
from pytest_claw.reporting.figures.gate import objections
from pytest_claw.reporting.figures.summary import summarise
from pytest_claw.reporting.tables.summary import summary_text
from tests.support.runs import item, manifest_for, task_entry, trial, trials, worked_trial


def summary_of(results, tasks=None, missing=()):
    return summarise(manifest_for([*results, *missing], tasks), iter(results))


def only(results, tasks=None, missing=()):
    (entry,) = summary_of(results, tasks, missing)["results"]
    return entry


def words(summary):
    return " ".join(summary_text(summary).split())


def test_two_passes_and_a_failure_count_for_pass_at_3_but_not_pass_hat_3():
    entry = only(trials({"a": [1.0, 0.8, 0.3]}))
    assert (entry["score"], entry["pass_at_k"], entry["pass_hat_k"]) == (pytest.approx(0.7), 1, 0)


@pytest.mark.parametrize("seed", range(10))
def test_more_trials_than_k_equals_the_mean_over_all_subsets(seed):
    rng = random.Random(seed)
    scores = [float(rng.random() < 0.6) for _ in range(rng.randint(3, 8))]
    entry, subsets = only(trials({"a": scores})), list(combinations(scores, 3))
    assert entry["pass_at_k"] == pytest.approx(fmean(map(any, subsets)))
    assert entry["pass_hat_k"] == pytest.approx(fmean(map(all, subsets)))


def test_errored_trials_are_counted_but_not_as_failures():
    summary = summary_of(trials({"a": [1.0, "errored", "errored"], "b": [1.0] * 3}))
    (entry,) = summary["results"]
    assert not summary["complete"]
    assert (entry["score"], entry["scored"], entry["errored"]) == (1, 4, 2)
    assert entry["pass_at_k"] is entry["pass_hat_k"] is None
    assert "100.0 n/a n/a 4/6 2" in words(summary)
    assert "The run is incomplete: 4 of 6 trials scored, 2 errored." in words(summary)


def test_a_task_without_any_result_stays_in_the_denominator():
    entry = only(trials({"a": [1.0] * 3}), missing=trials({"b": [0.0] * 3}))
    assert (entry["tasks"], entry["missing"], entry["pass_hat_k"]) == (2, 3, None)


def test_a_skipped_task_leaves_the_denominator_and_is_counted():
    summary = summary_of(trials({"a": [1.0] * 3, "b": ["skipped"] * 3}))
    assert summary["complete"]
    assert (summary["results"][0]["pass_hat_k"], summary["results"][0]["skipped"]) == (1, 3)
    assert "The figures cover 1 of 2 tasks" in words(summary)


def test_tasks_weigh_the_same_whatever_their_group_or_trials():
    results = trials({"a": [1.0] * 3, "b": [1.0] * 3, "c": [0.0] * 6})
    entry = only(results, {"c": task_entry(group="multimodal", category="video")})
    assert entry["score"] == entry["pass_hat_k"] == pytest.approx(2 / 3)
    assert [group["score"] for group in entry["groups"].values()] == [1, 0]
    assert entry["categories"]["video"]["trials"] == 6


def test_the_order_of_results_changes_no_digit():
    rng = random.Random(0)
    results = [
        trial(
            f"t{t}", n, rng.random(), model, seconds=rng.random(), usage=Usage(1, cost=rng.random())
        )
        for model in "ab"
        for t in range(30)
        for n in (1, 2, 3)
    ]
    assert repr(summary_of(results)) == repr(summary_of(rng.sample(results, len(results))))


@pytest.mark.parametrize(
    ("usages", "cost", "shown"),
    [
        ([Usage(2, unpriced=2)] * 2, None, "unknown"),
        ([Usage(2, unpriced=2), Usage(1, cost=0.5)], 0.5, "$0.50+"),
        ([Usage(2)] * 2, 0, "$0.00"),
    ],
)
def test_cost_is_unknown_partial_or_really_zero(usages, cost, shown):
    judge = Usage(1, cost=7.0)
    summary = summary_of(
        [trial("a", n, 1.0, usage=u, judge_usage=judge) for n, u in enumerate(usages)]
    )
    assert summary["results"][0]["cost"] == cost
    assert f" {shown} $14.00" in words(summary)
    assert ("Cost is unknown" in words(summary)) == (cost != 0)
    assert ("a total with + is partial" in words(summary)) == shown.endswith("+")


def test_a_summary_holds_under_half_a_kilobyte_a_trial():
    keys = [(f"task_{t}", n) for t in range(500) for n in (1, 2, 3)]
    manifest = manifest_for([trial(*key, 1.0) for key in keys])
    tracemalloc.start()
    try:
        summary = summarise(manifest, (worked_trial(*key, 1.0) for key in keys))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert summary["results"][0]["tokens"] == 9600 * len(keys)
    assert peak < 512 * len(keys)


def test_what_a_reader_must_know_is_counted():
    results = [
        trial("a", 1, 0.0, safety=0.0, stop_reason="turn_limit"),
        trial("a", 2, 1.0, items=[item("j", None, status="not judged")], flags=["raised"]),
        trial("a", 3, 1.0, items=[item("u", None, status="unverified")], stop_reason="finished"),
    ]
    entry = only(results)
    assert [entry[n] for n in ("safety_violations", "unjudged", "unverified", "flagged")] == [1] * 4
    assert entry["limits"] == {"turn_limit": 1}
    assert "Scores are partial: in 1 trial some items were not judged" in words(summary_of(results))


def test_a_trial_in_doubt_is_counted_and_fails_the_gate():
    results = [trial("a", n, 1.0, doubts=["The server said no."] * (n == 2)) for n in (1, 2, 3)]
    summary = summary_of(results)
    assert only(results)["in_doubt"] == 1
    assert "In doubt" in words(summary)
    assert [found.split(": ")[1] for found in objections(summary, 0)] == ["1 trial graded in doubt"]


def test_protocols_are_kept_apart():
    summary = summary_of(trials({"a": [1.0] * 3, "b": [0.5]}), {"b": task_entry("live")})
    assert [(e["protocol"], e["k"]) for e in summary["results"]] == [("claw-eval", 3), ("live", 1)]
    assert "Score Pass@3 Pass^3" in words(summary)
    assert "Pass Rate Completion" in words(summary)


def test_tables_fit_the_width_and_escape_control_characters():
    tasks = {"b": task_entry(group="multi-turn", category="social\x1b[2J")}
    results = []
    for model in (
        "qwen3-coder-30b@http://localhost:8000/v1",
        "openrouter/anthropic/claude-opus-4.6",
    ):
        outcomes = {"a": [1.0, "errored", 0.1], "b": [1.0] * 3, "c": ["skipped"] * 3}
        results += trials(outcomes, model=model, usage=Usage(1, 99999, 9, 0, 1.5))
    shown = summary_text(summary_of(results, tasks), 80)
    assert max(map(len, shown.splitlines())) <= 80
    assert "\x1b" not in shown


def test_one_name_on_two_servers_is_never_shortened_to_one():
    models = [f"qwen3-coder-30b@http://{host}.internal.example:8000/v1" for host in "ab"]
    shown = summary_text(summary_of([trial("a", 1, 1.0, model) for model in models]), 60)
    assert all(model in shown for model in models)


def test_the_end_of_a_run_imports_nothing_heavy():
    code = (
        "import sys, pytest_claw.reporting.figures.summary, pytest_claw.reporting.tables.summary;"
        "print({'numpy', 'scipy', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
