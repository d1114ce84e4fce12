import csv
import io
import os
import re
import subprocess
import sys

import pytest

from pytest_claw.evidence.trace import Usage
from tests.support.runs import item, task_entry, trial, trials, write_run

PASS, FLAKY, FAIL = [1.0] * 3, [1.0, 1.0, 0.5], [0.7] * 3


def standings(report, board=0):
    return [(row["rank"], row["model"]) for row in report["leaderboards"][board]["rows"]]


def test_ranked_by_pass_hat_k_then_pass_at_k(claw, tmp_path):
    outcomes = {
        "flaky": [FLAKY, FLAKY],
        "steady": [PASS, [0.0] * 3],
        "twin": [PASS, FAIL],
        "best": [PASS, FLAKY],
        "broken": [PASS, [1.0, 1.0, "errored"]],
    }
    results = [r for m, (a, b) in outcomes.items() for r in trials({"a": a, "b": b}, model=m)]
    write_run(tmp_path / "run", results)
    report = claw("report", "run", "--json").json
    expected = [(1, "best"), (2, "twin"), (2, "steady"), (4, "flaky"), (None, "broken")]
    assert standings(report) == expected
    assert report["leaderboards"][0]["rows"][0]["consistency"] == 0.5
    assert not report["complete"]
    assert "The run is incomplete" in claw("report", "run").words


def test_more_trials_of_the_same_tasks_do_not_narrow_the_interval(claw, tmp_path):
    widths = []
    for n in (3, 30):
        write_run(tmp_path / f"run{n}", trials({"a": [1.0] * n, "b": [0.0] * n}))
        widths.append(claw("report", f"run{n}", "--json").json["results"][0]["intervals"])
    assert widths[0] == widths[1]


def test_multimodal_is_ranked_apart(claw, tmp_path):
    results = trials({"a": PASS, "v": FAIL}, model="x") + trials({"a": FAIL, "v": PASS}, model="y")
    write_run(tmp_path / "run", results, {"v": task_entry(group="multimodal")})
    report = claw("report", "run", "--json").json
    assert [(b["name"], b["rows"][0]["model"]) for b in report["leaderboards"]] == [
        ("Overall", "x"),
        ("Multimodal", "y"),
    ]
    assert [entry["pass_hat_k"] for entry in report["results"]] == [0.5, 0.5]


def test_only_tasks_that_all_ran_in_one_version_are_ranked(claw, tmp_path):
    write_run(tmp_path / "x", trials({"a": FAIL, "b": PASS, "c": PASS}, model="x"))
    results = trials({"a": PASS, "b": FAIL, "c": ["skipped"] * 3}, model="y")
    write_run(tmp_path / "y", results, {"b": task_entry(grader_hash="stricter")})
    report = claw("report", "x", "y", "--json").json
    assert standings(report) == [(1, "y"), (2, "x")]
    left_out = {"changed between the runs": ["b"], "not run by every model": ["c"]}
    assert report["leaderboards"][0]["left_out"] == left_out
    assert "leaves out 1 task not run by every model: c." in claw("report", "x", "y").words


@pytest.mark.parametrize(("judged", "ranks"), [(True, [None, None]), (False, [1, 1])])
def test_models_with_different_judges_are_not_ranked(claw, tmp_path, judged, ranks):
    for model in "xy":
        results = trials({"a": PASS}, model=model, items=[item("tone", 1.0, judged=judged)])
        write_run(tmp_path / model, results, {"a": task_entry(judge=model)})
    report = claw("report", "x", "y", "--json").json
    assert [rank for rank, _ in standings(report)] == ranks
    assert any("different judges (x; y)" in note for note in report["notes"]) == judged


def test_parts_of_one_evaluation_are_pooled_and_nothing_else(claw, tmp_path):
    def models(*runs):
        return [(e["model"], e["trials"]) for e in claw("report", *runs, "--json").json["results"]]

    write_run(tmp_path / "one", trials({"a": PASS}))
    write_run(tmp_path / "two", trials({"b": FAIL}))
    write_run(tmp_path / "again", trials({"a": FAIL}))
    write_run(tmp_path / "other", trials({"b": FAIL}), models={"m": {"params": {"effort": "high"}}})
    assert models("one", "two", "./one", "one/summary.json") == [("m", 6)]
    assert models("one", "again") == [("m (again)", 3), ("m (one)", 3)]
    assert models("one", "other") == [("m (one)", 3), ("m (other)", 3)]


def test_a_run_can_be_scored_by_other_rules(claw, tmp_path):
    write_run(
        tmp_path / "run", [trial("a", n, 0.8, completion=0.75, robustness=1.0) for n in (1, 2, 3)]
    )
    (live,) = claw("report", "run", "--claw-protocol=live", "--json").json["results"]
    assert (live["score"], live["pass_rate"], live["k"]) == (0.75, 0, 1)
    assert claw("report", "run", "--claw-threshold=0.9", "--json").json["results"][0]["passed"] == 0


def test_runs_under_different_rules_need_a_choice(claw, tmp_path):
    write_run(tmp_path / "x", trials({"a": PASS}, model="x"))
    write_run(tmp_path / "y", trials({"a": PASS}, model="y"), {"a": task_entry(threshold=0.5)})
    refused = claw("report", "x", "y")
    assert refused.status == 2
    assert "--claw-threshold" in refused.err
    assert claw("report", "x", "y", "--claw-threshold=0.5").status == 0


def test_an_empty_cell_lowers_no_models_score(claw, tmp_path):
    (tmp_path / "m.csv").write_text("task,A,B\na,1,1\nb,1,\nc,0,0.9\n")
    report = claw("report", "m.csv", "--claw-protocol=live", "--json").json
    assert [(e["tasks"], e["score"]) for e in report["results"]] == [(3, 2 / 3), (2, 0.95)]
    assert [(r["tasks"], r["pass_rate"]) for r in report["leaderboards"][0]["rows"]] == [
        (2, 1),
        (2, 0.5),
    ]


def test_spending_and_missed_items_are_shown(claw, tmp_path):
    results = [
        trial(
            "a",
            n,
            0.5,
            usage=Usage(1, 1500, 500, 0, 0.25),
            seconds=30.0,
            items=[item("sums", n / 3), item("reads", 1.0)],
        )
        for n in (1, 2, 3)
    ]
    write_run(tmp_path / "run", results)
    shown = claw("report", "run").words
    assert "m 50.0 2.0k 30.0s $0.25 $0.75" in shown
    assert "a sums completion 2/3" in shown
    assert "reads" not in shown


HOSTILE = "=cmd|<b>_x_</b>&\\50%\x1b[2J"


@pytest.fixture
def hostile_run(tmp_path):
    results = trials({"+task": FLAKY, "计划": PASS}, model=HOSTILE) + trials(
        {"+task": FAIL, "计划": FLAKY}
    )
    return write_run(tmp_path / "run", results).path


def test_names_stay_text_in_every_format(claw, hostile_run):
    assert "\x1b" not in claw("report", hostile_run).out
    markdown = claw("report", hostile_run, "--format=markdown").out
    assert r"=cmd\|\<b\>\_x\_\</b\>\&\\50%" in markdown
    latex = claw("report", hostile_run, "--format=latex").out
    assert r"\&\textbackslash{}50\%" in latex
    assert r"Pass\textasciicircum{}3" in latex
    for section in ("leaderboard", "efficiency", "discrimination", "matrix"):
        out = claw("report", hostile_run, "--format=csv", f"--section={section}").out
        cells = [cell for row in csv.reader(io.StringIO(out)) for cell in row]
        assert {f"'{HOSTILE}", "'+task"} & set(cells)
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_a_latex_table_larger_than_a_page_is_split_and_loses_nothing(claw, tmp_path):
    lines = [["task", *(f"model-{m}" for m in range(20))]]
    lines += [[f"t{t}", *["0.5"] * 20] for t in range(100)]
    (tmp_path / "m.csv").write_text("\n".join(map(",".join, lines)))
    latex = claw("report", "m.csv", "--format=latex", "--section=matrix").out
    pieces = re.findall(r"begin\{tabular\}\{(\w+)\}(.*?)end\{tabular\}", latex, re.DOTALL)
    assert all(len(columns) <= 10 and body.count(r"\\") <= 46 for columns, body in pieces)
    assert (latex.count("50.0"), latex.count(r"\begin{table}")) == (2000, 0)
    assert r"\caption{Overall" in claw("report", "m.csv", "--format=latex").out


def test_a_sweep_says_which_rate_its_other_tables_are_at(claw, tmp_path):
    results = [
        result
        for rate in (0.0, 0.4)
        for model in "xy"
        for result in trials({"a": PASS, "b": PASS}, model=model, error_rate=rate)
    ]
    write_run(tmp_path / "run", results, {"b": task_entry(category="hard")})
    words = claw("report", "run").words
    assert "By category, at error rate 0 " in words
    assert "0 discriminate, at error rate 0." in words
    assert "Spread" not in words


def test_unrecorded_spending_is_not_shown_as_free(claw, tmp_path):
    own = trials({"a": PASS}, model="own", seconds=2.0)
    write_run(tmp_path / "run", own + trials({"a": PASS}, usage=Usage(1, 5, 5, unpriced=1)))
    words = claw("report", "run", "--section=efficiency").words
    assert "own 100.0 n/a 2.0s n/a n/a" in words
    assert "Cost is unknown" in words
    assert "Cost" not in claw("report", "run", "--section=leaderboard").words


def test_the_matrix_reads_back_to_the_same_figures(claw, hostile_run, tmp_path):
    def figures(source):
        rows = claw("report", source, "--json").json["leaderboards"][0]["rows"]
        return [[row[n] for n in ("model", "score", "pass_at_k", "pass_hat_k")] for row in rows]

    matrix = claw("report", hostile_run, "--format=csv", "--section=matrix").out
    (tmp_path / "m.csv").write_bytes(matrix.encode())
    assert figures("m.csv") == figures(hostile_run)


def test_chinese_survives_an_ascii_locale(hostile_run):
    command = [sys.executable, "-m", "pytest_claw.cli", "report", hostile_run, "--format=markdown"]
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "计划" in subprocess.check_output(command, env=env).decode()


def test_the_default_is_the_newest_run_even_from_a_subfolder(claw, tmp_path, monkeypatch):
    assert "There is no run under" in claw("report").err
    for name, moment in (("z-old", 1000), ("a-new", 2000)):
        run = write_run(tmp_path / ".claw/runs" / name, trials({"a": PASS}, model=name))
        os.utime(run.path / "run.json", (moment, moment))
    (tmp_path / "tasks").mkdir()
    monkeypatch.chdir(tmp_path / "tasks")
    assert standings(claw("report", "--json").json) == [(1, "a-new")]


@pytest.mark.parametrize("command", ["report", "view", "analyze"])
@pytest.mark.parametrize("outcome", ["errored", "skipped", None])
def test_a_run_without_a_single_score(claw, tmp_path, command, outcome):
    planned = trials({"a": [outcome or 1.0] * 3})
    write_run(tmp_path / "run", planned if outcome else [], missing=[] if outcome else planned)
    shown = claw(command, "run")
    assert shown.status == 0
    assert "0.0" not in shown.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent"], "absent: No such file"),
        (["."], "not a run folder"),
        ([".", "--threshold=75"], "from 0 to 1"),
    ],
)
def test_bad_input_gets_a_message_with_the_cause(claw, words, message):
    refused = claw("report", *words)
    assert (refused.status, refused.out) == (2, "")
    assert message in refused.err
