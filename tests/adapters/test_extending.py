"""The hooks and entry points, as docs/extending.md shows them."""

import json

import pytest

HOOKS = """
import json

def pytest_claw_skip_task(task):
    return "too slow" if "slow" in task.tags else None

def pytest_claw_trial_finished(item, result):
    with open("finished.txt", "a") as log:
        print(result.task, result.status, file=log)

def pytest_claw_run_finished(folder, summary):
    with open("runs.txt", "a") as log:
        print(json.dumps([str(folder), summary]), file=log)
"""
PACKAGE = """
from pathlib import Path
from pytest_claw.sandbox.bwrap import BwrapBackend

CONFIG = Path(__file__).with_name("bot.yaml")

def run(env):
    env.call("Bash", command="true")
    env.call("shelf_put", book="Emma")

class Mine(BwrapBackend):
    name = "mine"
"""
ENTRY_POINTS = """
[pytest_claw.agents]
python-bot = bots:run
shell-bot = bots:CONFIG
broken-bot = bots:absent
[pytest_claw.sandboxes]
mine = bots:Mine
"""


def test_hooks(project):
    project.task()
    project.task("long", tags=["slow"])
    project.write("conftest.py", HOOKS)
    done = project.run("--claw-trials=1")
    assert done.result("long")["reason"] == "too slow"
    finished = (project.path / "finished.txt").read_text().splitlines()
    assert sorted(finished) == ["long skipped", "shelve passed"]
    assert json.loads((project.path / "runs.txt").read_text()) == [str(done.folder), done.summary]


@pytest.fixture
def package(project, monkeypatch):
    project.task()
    project.write("site/bots.py", PACKAGE)
    project.write("site/bot.yaml", {"command": """claw-tool shelf_put '{"book": "Emma"}'"""})
    project.write("site/bots-1.dist-info/METADATA", "Name: bots\nVersion: 1\n")
    project.write("site/bots-1.dist-info/entry_points.txt", ENTRY_POINTS)
    monkeypatch.syspath_prepend(project.path / "site")


@pytest.mark.parametrize("name", ["python-bot", "shell-bot"])
def test_agent_from_an_entry_point(project, package, name):
    done = project.run(f"--claw-agent={name}", "--claw-trials=1")
    assert (done.row["model"], done.row["score"]) == (name, 1)


def test_broken_entry_point_is_a_usage_error(project, package):
    project.run("--claw-agent=broken-bot").assert_refused("bots:absent")


def test_sandbox_from_an_entry_point(project, package, working_sandbox):
    if working_sandbox.name != "bwrap":
        pytest.skip("the sample backend is built on bubblewrap")
    done = project.run("--claw-agent=python-bot", "--claw-sandbox=mine", "--claw-trials=1")
    assert done.row["score"] == 1
    assert json.loads((done.folder / "run.json").read_text())["sandbox"] == "mine"
