"""A task's other files, on their way to the agent."""

import os

import pytest

from pytest_claw.task import contents

ONCE = "--claw-trials=1"


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES"])
def test_a_workspace_past_a_limit_is_refused(project, monkeypatch, limit):
    monkeypatch.setattr(contents, limit, 2)
    project.task(files={f"workspace/{name}": "x" for name in "abc"})
    project.run().assert_refused("workspace: over the limit")


def test_data_past_a_limit_is_refused(project):
    project.task(services={"shelf": "data/s.json"}, files={"data/s.json": "[" * 100_000})
    project.run().assert_refused("s.json: nested deeper than the limit of 64")


def test_a_pipe_in_a_workspace_is_refused(project):
    os.mkfifo(project.task(files={"workspace/a": ""}) / "workspace/pipe")
    project.run().assert_refused("pipe: not a file, a folder or a link")


@pytest.mark.parametrize("target", ["hidden", "."])
def test_a_workspace_that_links_to_the_answers_is_refused(project, target):
    (project.task(files={"hidden/answer": "42"}) / "workspace").symlink_to(target)
    project.run().assert_refused("would show hidden/")


def test_a_read_only_checkout_gives_a_writable_workspace_with_its_programs(project):
    grader = "@rubric\ndef ran(snapshot): assert snapshot.read_text('log') == 'ran\\n'"
    solution = "def solve(env): env.call('Bash', command='./tool >> log')"
    files = {"workspace/tool": "echo ran", "workspace/log": ""}
    folder = project.task(grader=grader, solution=solution, files=files)
    (folder / "workspace/tool").chmod(0o555)
    (folder / "workspace/log").chmod(0o444)
    assert project.run(ONCE).row["score"] == 1


def test_tasks_with_helpers_of_one_name_each_get_their_own(project):
    for name, share in ("a", 0.25), ("b", 0.5):
        grader = "from .helper import SHARE\n@rubric\ndef item(): return SHARE"
        project.task(name, grader, files={"helper.py": f"SHARE = {share}"})
    assert project.run(ONCE).column("completion") == [0.25, 0.5]


def test_a_generated_task_depends_only_on_its_variant(project):
    generator = """
    def generate(rng):
        number = str(rng.random())
        return {"workspace/n": number, "hidden/n": number, "data/s.json": {"books": [number]}}
    """
    grader = """
    @rubric
    def agree(snapshot, sandbox, services, metrics):
        metrics["n"] = number = snapshot.read_text("n")
        assert sandbox.run("cat /hidden/n").stdout == number
        assert services["shelf"].initial["books"] == [number]
    """
    project.task(grader=grader, services={"shelf": "data/s.json"}, files={"generate.py": generator})
    first, again, other = (project.run(ONCE, f"--claw-variant={n}").result() for n in (0, 0, 1))
    assert first["score"] == other["score"] == 1
    assert first["metrics"] == again["metrics"] != other["metrics"]
