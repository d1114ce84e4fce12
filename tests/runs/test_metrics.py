"""What the summary and the exit status say about a whole run."""

import json
import os

from tests.support.fake_model import call, fail, say, turn
from tests.support.project import shelver


def opening_with(*replies):
    openings = iter(replies)
    return lambda request: shelver(request) if turn(request) else next(openings)


PUT = call("shelf_put", book="Emma")


def test_errored_trials_are_neither_failed_nor_forgotten(project):
    project.task()
    run = project.run(project.model(opening_with(PUT, fail(422), fail(422))).option)
    figures = [run.row[name] for name in ("trials", "scored", "errored", "pass_at_k", "pass_hat_k")]
    assert figures == [3, 1, 2, None, None]
    assert (run.summary["complete"], run.exit_code) == (False, 1)
    assert "1 of 3 trials scored, 2 errored" in run.output


def test_pass_pass_fail(project):
    project.task()
    row = project.run(project.model(opening_with(PUT, PUT, say("No."))).option).row
    assert (row["pass_at_k"], row["pass_hat_k"], round(row["score"], 4)) == (1, 0, 0.7333)


def test_a_selection_of_trials_has_no_pass_figures(project):
    project.task()
    row = project.run("tasks/shelve/task.yaml::shelve[solution-2]").row
    assert (row["score"], row["pass_at_k"], row["pass_hat_k"]) == (1, None, None)


def test_chinese_and_emoji_survive_an_ascii_locale(project):
    text = "把《红楼梦》放上书架 📚"
    grader = f"""
    @rubric
    def kept(snapshot, sandbox, trace, services):
        assert snapshot.read_text("笔记.txt") == trace.answer == {text!r}
        assert sandbox.run("cat 笔记.txt").stdout == {text!r}
        assert snapshot.read_text("说明.md") == sandbox.run("cat 说明.md").stdout == "你好"
        assert services["shelf"].state["books"] == ["西游记"]
        assert snapshot.changed == ["笔记.txt"]

    @rubric(weight=1e-9)
    def shown(trace):
        assert not trace.answer
    """
    files = {"workspace/说明.md": "你好", "data/shelf.yaml": "books: [西游记]"}
    project.task(grader=grader, prompt=text, files=files, services={"shelf": "data/shelf.yaml"})
    steps = [call("Write", file_path="笔记.txt", content=text), say(text)]
    model = project.model(lambda request: steps[turn(request)])
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = project.start(model.option, "--claw-trials=1", env=os.environ | locale).wait()
    assert run.items()["kept"]["message"] == ""
    assert model.requests[0]["messages"][1]["content"] == run.trace()["answer"] == text
    assert project.run(run.regrade).row["score"] == 1


def test_a_run_folder_records_its_setting_and_holds_no_secret(project, monkeypatch):
    monkeypatch.setenv("CLAW_JUDGE_API_KEY", "canary-in-a-variable")
    project.task(grader="@rubric\ndef tone(judge): return judge.score('Kind.', 'Hi')")
    judge = project.model(lambda r: fail(500, f"Bad: {judge.headers[-1]['Authorization']}"))
    model = project.model()
    address = model.name.replace("//", "//me:canary-password@") + "?api_key=canary-query"
    run = project.run(f"--claw-model={address}", f"--claw-judge={judge.name}", "--claw-trials=1")
    assert "Bad: Bearer" in run.result()["reason"]
    assert "canary" not in run.output
    for path in run.folder.rglob("*"):
        assert "canary" not in str(path.relative_to(run.folder))
        assert path.is_dir() or b"canary" not in path.read_bytes()
    manifest = json.loads((run.folder / "run.json").read_bytes())
    assert manifest["sandbox"] in ("bwrap", "docker")
    assert (manifest["format"], "pytest-claw" in manifest["versions"]) == (1, True)


def test_each_run_gets_a_new_folder_that_git_ignores(project):
    project.task()
    for _ in range(2):
        project.pytester.runpytest_inprocess("--claw-trials=1")
    assert len(list(project.path.glob(".claw/runs/*/summary.json"))) == 2
    assert (project.path / ".claw/.gitignore").read_text() == "*\n"
