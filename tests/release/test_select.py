import math
import random
import runpy
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import mean

import numpy as np
import pytest
from scipy.stats import kendalltau

from pytest_claw.errors import InputError
from pytest_claw.release.selecting.agreement import kendall_tau, standings
from pytest_claw.release.selecting.select import select
from pytest_claw.reporting.scores.loading import load_scores
from tests.support.runs import task_entry, trials, write_run

LIVE = "--claw-protocol=live"
PAPER = "--objective=paper"


def matrix(path, scores, families, models="ABC"):
    rows = [["task", "family", *models]]
    rows += [[task, families[task], *map(str, row)] for task, row in scores.items()]
    path.write_text("\n".join(map(",".join, rows)))
    return path


def value(tasks, scores):
    """The objective as it is defined, pair by pair, and the nearness that breaks its ties."""
    pairs = [pair for task in tasks for pair in combinations(scores[task], 2)]
    nearness = -sum(mean(abs(score - 0.8) for score in scores[task]) for task in tasks)
    return sum((a >= 0.8) - (b >= 0.8) for a, b in pairs), round(nearness, 7)


def information(tasks, scores):
    """The default's goals in order: its headroom, its objective, and the order that breaks ties."""
    hard = sum(max(scores[task]) < 0.8 for task in tasks)
    chances = [mean(1 / (1 + math.exp((0.8 - s) / 0.1)) for s in scores[task]) for task in tasks]
    total = sum(round(q * (1 - q), 4) for q in chances)
    return min(hard, (len(tasks) + 5) // 10), round(total, 4), value(tasks, scores)[0]


def allowed(tasks, families, shares, tolerance):
    counts = Counter(families[task] for task in tasks)
    near = (abs(counts[f] / len(tasks) - s) <= tolerance + 1e-9 for f, s in (shares or {}).items())
    return set(counts) == set(families.values()) and all(near)


@pytest.mark.parametrize(("objective", "worth"), [("paper", value), ("information", information)])
def test_it_equals_brute_force(tmp_path, objective, worth):
    outcomes = Counter()
    for seed in range(150):
        rng = random.Random(seed)
        models = "ABCDE"[: rng.randint(2, 5)]
        names = [f"t{n}" for n in range(rng.randint(3, 9))]
        scores = {name: [rng.randint(5, 10) / 10 for _ in models] for name in names}
        families = {name: rng.choice("xyz") for name in names}
        size, tolerance = rng.randint(2, len(names)), rng.choice([0.1, 0.25, 0.4])
        shares = dict(zip("xyz", rng.sample([0.2, 0.3, 0.5], 3), strict=True)) if seed % 2 else None
        table = load_scores([matrix(tmp_path / "m.csv", scores, families, models)], "live")
        options = [c for c in combinations(names, size) if allowed(c, families, shares, tolerance)]
        outcomes[bool(options)] += 1
        if not options:
            with pytest.raises(InputError, match="Infeasible"):
                select(table, size, list(models), shares, tolerance)
            continue
        result = select(table, size, list(models), shares, tolerance, objective)
        best = max(worth(option, scores) for option in options)
        assert tuple(result["tasks"]) in options, seed
        assert worth(result["tasks"], scores) == pytest.approx(best), seed
        assert result["objective"] == pytest.approx(best[-2]), seed
    assert min(outcomes.values()) > 20


@pytest.mark.parametrize(("count", "size"), [(157, 105), (5000, 500)])
def test_large_cases_reach_the_optimum(tmp_path, count, size):
    rng = random.Random(count)
    scores = {f"t{n}": [rng.randint(40, 100) / 100 for _ in "ABCDE"] for n in range(count)}
    families = {task: f"f{n % 22}" for n, task in enumerate(scores)}
    table = load_scores([matrix(tmp_path / "m.csv", scores, families, "ABCDE")], "live")
    # With no shares, each family's best task and then the best of the rest is optimal.
    ranked = sorted(scores, key=lambda task: value([task], scores))
    firsts = set({families[task]: task for task in ranked}.values())
    greedy = [*firsts, *[task for task in ranked if task not in firsts][22 - size :]]
    chosen = select(table, size, list("ABCDE"), objective="paper")["tasks"]
    assert value(chosen, scores) == pytest.approx(value(greedy, scores))


@pytest.fixture
def small(tmp_path):
    scores = {"a": [1, 1, 0], "b": [1, 0.5, 0], "c": [0, 0, 1], "d": [1, 1, 1], "e": [1, "", 0]}
    return matrix(tmp_path / "m.csv", scores, dict(zip("abcde", "xxyXy", strict=True)))


def test_the_given_order_counts_and_a_missing_score_is_no_failure(release, small):
    result = release.json("select", small, "--size=2", "--pilot=a, B,C", LIVE, PAPER)
    assert (result["tasks"], result["objective"]) == (["a", "c"], 0)
    assert result["left_out"] == {"not scored by every pilot": ["e"]}
    backwards = release.text("select", small, "--size=2", "--pilot=C,B,A", LIVE, PAPER)
    assert "Tasks: c, d Objective: 2" in backwards
    assert "name the strongest first" in backwards


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--size=5", "the size constraint asks for 5 tasks, and there are only 4"),
        ("--size=1", "at least one task per family needs 2"),
        (
            "--size=4 --weights=w.csv --tolerance=0.1",
            "'y', with a share of 75.0%, needs at least 3 of the 4 tasks, and has 1",
        ),
        ("--size=4 --weights=w.csv", "use --tolerance=0.5"),
        ("--size=2 --weights=other.csv", "no share to 'y', the family of c"),
        ("--size=2 --weights=mixed.csv", "line 2: '30' lacks the %"),
        ("--size=2 --pilot=A,Z", "no model 'Z'"),
        ("--size=2 --pilot=A,a", "'A' twice"),
        ("--size=2 --pilot=A", "two pilot models"),
        ("--size=2 --out=m.csv", "already exists"),
    ],
)
def test_refusals_name_the_cause(release, small, options, cause):
    Path("w.csv").write_text("Family;Share\ny;75 %\nX;25,0%\n")
    Path("other.csv").write_text("family,share\nx,1\n")
    Path("mixed.csv").write_text("family,share\nx,30\ny,70%\n")
    assert cause in release.refusal("select", small, *options.split())


def test_runs_are_read_and_releases_are_not_mixed(release):
    def run(path, model, outcomes, name):
        entries = {task: task_entry(release=name) for task in outcomes}
        write_run(Path(path), trials(outcomes, model=model), entries)

    run("one", "strong", {"a": [1, 1, 1], "b": [1, 1, 0], "c": [1, 1, "errored"]}, "may@1")
    run("two", "weak", {"a": [1, 1, 0], "b": [0, 0, 0], "c": [0, 0, 0]}, "may@1")
    run("three", "other", {"a": [1, 1, 1]}, "june@2")
    result = release.json("select", "two", "one", "--size=1", PAPER)
    assert (result["tasks"], result["objective"]) == (["a"], 1)
    assert result["pilot"] == ["strong", "weak"]
    assert "may@1; three used june@2" in release.refusal("select", "one", "three", "--size=1")


def test_tau_is_scipys():
    rng = np.random.default_rng(0)
    for _ in range(50):
        pair = rng.integers(0, 4, (2, 1, 9, 2)).astype(float)
        expected = kendalltau(*(values[0] @ [10, 1] for values in pair)).statistic
        assert kendall_tau(*map(standings, pair)) == pytest.approx(expected)


def test_the_published_scores(release, shared):
    pilots = "Claude Opus 4.6,GPT-5.4,GLM-5,Kimi K2.5,Doubao Seed 2.0 Pro"
    file = shared / "live-scores.csv"
    result = release.json("select", file, "--size", "40", "--pilot", pilots, LIVE, PAPER)
    table = load_scores([file], "live")
    scores = {t: [table.scored(m)[t].score for m in pilots.split(",")] for t in result["tasks"]}
    assert len(scores) == 40
    assert result["objective"] == value(scores, scores)[0] == 122
    assert len(result["outside_models"]) == 8


def test_tasks_that_no_pilot_passes_keep_a_tenth_of_the_places(tmp_path):
    scores = {f"t{n}": [0.9, 0.8, 0.7] if n < 30 else [n / 100] * 3 for n in range(40)}
    table = load_scores([matrix(tmp_path / "m.csv", scores, dict.fromkeys(scores, "x"))], "live")
    assert select(table, 20)["hard"] == ["t38", "t39"]


@pytest.mark.parametrize("source", ["published", "rubric"])
def test_the_default_beats_random_subsets_outside_the_panel(request, source):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "release_select.py"))
    if source == "published":
        draw = benchmark["published"](request.getfixturevalue("shared") / "live-scores.csv")
    else:
        draw = benchmark["simulated"](source)
    taus = benchmark["outside_the_panel"](draw, 40, 40, ["information"])
    assert np.mean(taus["information"]) > np.mean(taus["random"])


def test_a_task_is_not_worth_less_for_having_had_more_trials(release):
    rows = [f"thorough,{n},{int(n > 1)},0" for n in range(1, 10)]
    rows += [f"quick,{n},1,1" for n in range(1, 4)]
    Path("scores.csv").write_text("\n".join(["task,trial,A,B", *rows]))
    found = release.json("select", "scores.csv", "--size=1", "--objective=paper", "--pilot=A,B")
    assert (found["tasks"], found["objective"]) == (["thorough"], pytest.approx(2 / 3))
