import json

from tests.support.fake_model import fail, verdict
from tests.support.project import GRADER

ONCE = "--claw-trials=1"
STRICTER = GRADER + "@rubric\ndef looked_first(audit): assert audit.calls('shelf_look')"
JUDGED = GRADER + "@rubric\ndef tone(judge, trace): return judge.score('Kind.', trace.answer)"


def earlier_scores(run):
    files = sorted(run.trial_folder().glob("grade-*.json"))
    return [json.loads(file.read_bytes())["score"] for file in files]


def test_a_regrade_calls_no_agent_and_keeps_the_earlier_grades(project):
    project.task()
    model = project.model()
    run = project.run(ONCE, model.option)
    project.task(grader=STRICTER)
    stricter = project.run(run.regrade)
    assert (stricter.row["score"], stricter.row["tokens"], stricter.exit_code) == (0.6, 240, 1)

    live = project.run(run.regrade, "--claw-protocol=live", "--claw-threshold=0.5")
    assert (live.row["score"], live.exit_code) == (0.5, 0)
    assert earlier_scores(live) == [1, 0.6]
    assert project.run(run.resume).summary == live.summary
    assert len(model.requests) == 2


def test_a_regrade_needs_neither_the_agents_key_nor_its_code_nor_its_alias(project, monkeypatch):
    project.task()
    alias = {"model": project.model().name, "key_env": "SOME_KEY"}
    project.write("claw.yaml", {"models": {"m": alias}})
    monkeypatch.setenv("SOME_KEY", "secret-key")
    run = project.run(ONCE, "--claw-model=m", "--claw-judge=fixed:1")
    monkeypatch.delenv("SOME_KEY")
    project.task(solution="broken(")
    assert project.run(run.regrade).row["score"] == 1

    models = json.loads((run.folder / "run.json").read_bytes())["models"]
    (project.path / "claw.yaml").unlink()
    assert project.run(run.regrade).row["score"] == 1
    assert json.loads((run.folder / "run.json").read_bytes())["models"] == models


def test_an_unfinished_regrade_mixes_no_grades_and_a_resume_finishes_it(project):
    project.task(grader=JUDGED)
    model = project.model()
    run = project.run(model.option, "--claw-judge=fixed:1")
    judge = project.model(lambda request: verdict(0) if len(judge.requests) == 1 else fail(401))
    cut = project.run(run.regrade, f"--claw-judge={judge.name}", "--claw-concurrency=1")
    assert [cut.row[name] for name in ("score", "scored", "errored", "missing")] == [0.6, 1, 1, 1]

    judge.script = lambda request: verdict(0)
    assert project.run(run.resume).column("score") == [0.6] * 3
    assert len(model.requests) == 6


def test_a_regrade_runs_no_agent_for_a_trial_without_evidence(project):
    project.task("errs")
    project.task("skips", requires=["no-such-program"])
    model = project.model(lambda request: fail(422))
    run = project.run(ONCE, model.option)
    assert project.run(run.regrade).column("status") == ["errored", "skipped"]
    assert len(model.requests) == 1


def test_a_regrade_covers_the_whole_run(project):
    project.task("one")
    project.task("other")
    run = project.run(ONCE)
    refused = project.run(run.regrade, "-k", "one")
    refused.assert_refused("covers the whole run")
    assert refused.summary == run.summary


def test_a_run_can_be_regraded_after_it_and_its_tasks_have_moved(project):
    project.task()
    run = project.run(ONCE)
    run.folder.rename(project.path / "moved")
    (project.path / "tasks").rename(project.path / "suite")
    assert project.run("--claw-regrade=moved", "suite").row["score"] == 1


def test_a_regrade_with_a_broken_grader_changes_nothing(project):
    project.task()
    run = project.run(ONCE)
    project.task(grader="broken(")
    refused = project.run(run.regrade)
    refused.assert_refused("grader.py, line")
    assert (refused.summary, refused.results) == (run.summary, run.results)
