"""Each kind of broken input gives one clear message, before any model call is paid for."""

import os

import pytest

from tests.support.project import GRADER

ITEM = "@rubric\ndef item(): return 1\n"
DATA = {"services": {"shelf": "data/shelf.json"}}
BROKEN_TASKS = {
    "yaml": ({"files": {"task.yaml": "prompt: [unclosed"}}, "task.yaml, line", "not valid YAML"),
    "empty yaml": ({"files": {"task.yaml": ""}}, "task.yaml", "empty"),
    "no yaml": ({"files": {"task.yaml": None, "task.yml": "prompt: Hi"}}, "no task.yaml"),
    "field": ({"limits": {"turns": "many"}}, "`limits.turns` must be a whole number"),
    "service": ({"services": {"shlef": None}}, "task.yaml", "Did you mean 'shelf'?"),
    "no data": (DATA, "`services.shelf`: there is no file data/shelf.json"),
    "data": (DATA | {"files": {"data/shelf.json": "{\n,}"}}, "shelf.json, line 2"),
    "data in view": (
        {"services": {"shelf": "data/../workspace/s.json"}}
        | {"files": {"workspace/s.json": {}, "data/other.json": {}}},
        "the agent can read workspace/",
    ),
    "attachment": ({"attachments": ["map.png"]}, "workspace/ has no file 'map.png'"),
    "no grader": ({"grader": None}, "no grader.py"),
    "syntax": ({"grader": "def item(:"}, "grader.py, line 3"),
    "import": ({"grader": "import nowhere"}, "grader.py, line 3: ModuleNotFoundError"),
    "g5 no items": ({"grader": "x = 1"}, "grader.py: nothing is scored"),
    "g5 only safety": ({"grader": "@rubric.safety\ndef item(): return 1"}, "nothing is scored"),
    "bare test": ({"grader": ITEM + "def test_it(): pass"}, "test_it would never run"),
    "test class": (
        {"grader": ITEM + "class TestIt:\n def test_it(self): pass"},
        "TestIt would never run",
    ),
    "namesakes": ({"grader": ITEM + ITEM}, "two rubric items named item"),
    "async": ({"grader": "@rubric\nasync def item(): return 1"}, "plain function"),
    "weight": ({"grader": "@rubric(weight=-1)\ndef item(): return 1"}, "above 0"),
    "bare weight": ({"grader": "@rubric(2)\ndef item(): return 1"}, "@rubric(weight=2)"),
    "fixture": ({"grader": "@rubric\ndef item(audits): pass"}, "item needs 'audits'"),
    "generator": ({"files": {"generate.py": "def generate(rng): 1 / 0"}}, "generate.py, line 1"),
}


@pytest.mark.parametrize("case", BROKEN_TASKS)
def test_a_broken_task(project, case):
    changes, *words = BROKEN_TASKS[case]
    project.task("a_sound_one")
    project.task("broken", **changes)
    model = project.model()
    run = project.run(model.option)
    run.assert_refused("tasks/broken", *words)
    assert run.output.count("ERROR") == 1
    assert (model.requests, run.folder.exists()) == ([], False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--claw-model="], "the value is empty"),
        (["--claw-model=m@localhost:8000"], "NAME@URL"),
        (["--claw-model=keyless"], "SOME_UNSET_KEY, which is not set"),
        (["--claw-judge=keyless"], "SOME_UNSET_KEY, which is not set"),
        (["--claw-model=a@http://127.0.0.1:1", "--claw-model=b@http://127.0.0.1:1"], "one judge"),
        (["--claw-agent=builtin"], "needs a model"),
        (["--claw-agent=idel"], "Did you mean 'idle'?"),
        (["--claw-agent=solution:rong_*"], "matches no function"),
        (["--claw-agent=nowhere:agent"], "No module named 'nowhere'"),
        (["--claw-trials=0"], "not a whole number from 1"),
        (["--claw-threshold=75"], "not a number from 0 to 1"),
        (["--claw-fail-under=nan"], "not a number from 0 to 1"),
        (["--claw-protocol=fast"], "claw-eval, live"),
        (["--claw-sandbox=none"], "no sandbox called 'none'"),
        (["-o", "claw_seed=x"], "claw_seed"),
        (["--claw-out=services"], "never overwritten"),
        (["--claw-out=pytest.ini/run"], "cannot be written"),
        (["--claw-resume=services"], "not a run folder"),
    ],
    ids=str,
)
def test_a_bad_option(project, options, message):
    project.task()
    keyless = {"model": "m@http://127.0.0.1:1/v1", "key_env": "SOME_UNSET_KEY"}
    project.write("claw.yaml", {"models": {"keyless": keyless}})
    run = project.run(*options)
    run.assert_refused(message)
    assert run.results == []


def test_two_tasks_of_one_name_are_refused(project):
    project.task("old/shelve")
    project.task("new/shelve")
    project.run().assert_refused("old/shelve", "new/shelve", "the same name")


def test_a_broken_service_is_reported_by_its_line(project):
    project.task()
    project.write("services/shelf.py", "x = 1\nundefined")
    project.run().assert_refused("shelf.py, line 2: NameError")


def test_a_broken_grader_of_an_unselected_task_is_no_obstacle(project):
    project.task("broken", "import nowhere")
    project.task("sound")
    assert project.run("-k", "sound").exit_code == 0


def test_python_without_assertions_is_refused(project):
    project.task(grader=GRADER)
    project.start(env=os.environ | {"PYTHONOPTIMIZE": "1"}).wait().assert_refused("-O")


@pytest.mark.parametrize("backend", ["bwrap", "auto"])
def test_an_unusable_sandbox_names_the_remedy_and_nothing_runs_unconfined(
    project, monkeypatch, backend
):
    project.write("bin/bwrap", "#!/bin/sh\nexit 1").chmod(0o755)
    monkeypatch.setenv("PATH", str(project.path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{project.path}/none")
    project.task()
    model = project.model()
    run = project.run(model.option, f"--claw-sandbox={backend}")
    run.assert_refused("bwrap sandbox does not work", "allow user namespaces")
    assert model.requests == []
