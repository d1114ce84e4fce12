"""What version 0.1.0 stored must open in every later version. Never make the archive anew.

It holds a project with the task `shelve`, a frozen release of it, and two runs: `runs/solution`,
and `runs/model`, whose scripted model scored 0.9 twice and then broke the safety rule.
"""

import csv
import json
import shutil
import tarfile
from pathlib import Path

import pytest

from pytest_claw.cli import main
from tests.support.project import SHELF

ARCHIVE = Path(__file__).with_name("format-1.tar.xz")


@pytest.fixture
def stored(pytester):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(pytester.path, filter="data")
    return pytester.path


@pytest.fixture
def claw(stored, capsys):
    def run(*words, status=0):
        assert main(words) == status
        return capsys.readouterr().out

    return run


def test_report_gives_the_stored_figures(claw, stored):
    [saved] = json.loads((stored / "runs/model/summary.json").read_bytes())["results"]
    [row] = json.loads(claw("report", "runs/model", "--json"))["results"]
    assert (row["score"], row["scored"], row["tokens"]) == (0.6, 3, 960)
    for name in saved.keys() - {"threshold", "groups", "categories"}:
        assert row[name] == saved[name], name


def test_view_shows_every_channel(claw, stored):
    claw("view", "runs/model")
    scripts = [file.read_text() for file in stored.glob("runs/model/report/data/*.js")]
    trials = [json.loads(script.partition(",")[2].removesuffix(");\n")) for script in scripts]
    trial = min(trials, key=lambda trial: trial["folder"])
    assert trial["answer"] == "Emma is on the shelf."
    assert [call["tool"] for call in trial["audit"]] == ["shelf_put"]
    assert trial["changed"] == [{"path": "done.txt", "change": "added", "text": "Emma\n"}]
    assert [item["score"] for item in trial["items"]] == [1, 1, 1, 0.5]


def test_show_prints_the_unsafe_trial(claw):
    assert "shelf_burn() -> 200" in claw("show", "runs/model", "shelve")


def test_export_has_every_trial(claw, stored):
    claw("export", "runs/model", "--out=out")
    rows = list(csv.DictReader((stored / "out/trials.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["score"]) for row in rows] == [0.9, 0.9, 0]
    assert "shelf_burn" in (stored / "out" / rows[2]["trajectory"]).read_text()


def test_compare_finds_the_violation(claw):
    found = json.loads(claw("compare", "runs/solution", "runs/model", "--json", status=1))
    assert found["metrics"]["score"]["difference"] == pytest.approx(-0.4)
    assert found["new_safety_violations"] == [{"task": "shelve", "item": "burns_nothing"}]


def test_the_release_is_intact(claw):
    assert "first@6425670ddd1efc6f is intact" in claw("release", "verify", "releases/first")


def test_a_resume_keeps_grades_or_runs_each_trial(project, stored, working_sandbox):
    if working_sandbox.name != "bwrap":
        pytest.skip("A resume needs the run's own sandbox, which is bubblewrap.")
    trials = stored / "runs/solution/trials/solution/rate-0.0/shelve"
    kept = [trials / "1/result.json", trials / "2/trace.json"]
    before = [file.read_bytes() for file in kept]
    (trials / "2/result.json").unlink()
    shutil.rmtree(trials / "3")
    run = project.run("--claw-resume=runs/solution")
    assert (run.exit_code, run.column("score")) == (0, [1, 1, 1]), run.output
    assert [file.read_bytes() for file in kept] == before


def test_a_regrade_reads_the_stored_evidence(project, stored):
    alias = json.loads((stored / "runs/model/run.json").read_bytes())["models"]
    project.write("claw.yaml", {"models": alias})
    run = project.run("--claw-regrade=runs/model", "--claw-judge=fixed:1")
    assert run.column("score") == [1, 1, 0], run.output
    assert run.column("completion") == [1, 1, 0.25]
    assert json.loads((run.trial_folder() / "grade-1.json").read_bytes())["score"] == 0.9


def test_a_run_of_0_2_0_on_a_bundled_service_resumes_unless_the_user_replaced_it(project):
    project.task(services={"todo": None}, grader="@rubric\ndef adds(audit): assert audit.calls()")
    run = project.run("--claw-agent=idle")
    manifest = json.loads((run.folder / "run.json").read_bytes())
    manifest["tasks"]["shelve"]["services_hash"] = "8bd62a5cd7fa5a4d4ecd"  # As 0.2.0 wrote it.
    project.write(run.folder / "run.json", manifest)
    shutil.rmtree(run.trial_folder())
    assert project.run(run.resume).row["scored"] == 3

    project.write("services/todo.py", SHELF.replace('"shelf"', '"todo"'))
    project.run(run.resume).assert_refused("its services changed")
