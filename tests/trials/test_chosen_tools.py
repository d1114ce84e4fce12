"""A task chooses its system tools and its faults, and a run needs a sandbox only if it uses one."""

import pytest

from pytest_claw.errors import SandboxError
from pytest_claw.sandbox import select
from tests.support.fake_model import call, say, turn
from tests.support.project import GRADER


@pytest.fixture
def no_sandbox(monkeypatch):
    def absent():
        raise SandboxError("not installed")

    for name in select._BUILT_IN:
        monkeypatch.setitem(select._BUILT_IN, name, absent)


def test_without_system_tools_a_model_works_where_no_sandbox_does(project, no_sandbox):
    steps = [call("Bash", command="ls"), call("shelf_put", book="Emma"), say("Done.")]
    model = project.model(lambda request: steps[turn(request)])
    no_reading = "\n@rubric\ndef reads_no_file(trace):\n    assert trace.calls('Read') == []"
    project.task(system_tools=False, grader=GRADER + no_reading)
    run = project.run(model.option, "--claw-trials=1")
    assert run.result()["score"] == 1
    assert "sandbox none" in run.output
    request = model.requests[0]
    assert all(tool["function"]["name"].startswith("shelf_") for tool in request["tools"])
    assert "/workspace" not in request["messages"][0]["content"]
    assert run.trace()["tool_calls"][0]["status"] == 404
    assert project.run(run.resume).column("score") == [1]
    assert project.run(run.regrade).column("score") == [1]


def test_an_agent_that_only_calls_services_needs_no_sandbox(project, no_sandbox):
    project.task()
    assert project.run("--claw-trials=1").column("score") == [1]
    project.task(solution="def solve(env):\n    env.call('Bash', command='ls')")
    run = project.run("--claw-trials=1")
    assert run.column("score") == [None]
    assert "A trial asked for its sandbox. No sandbox works here" in run.output


@pytest.mark.parametrize(
    ("definition", "reason"),
    [
        ({}, "write `system_tools: false`"),
        ({"files": {"workspace/a.txt": "a"}}, "its work is in the workspace"),
        (
            {"system_tools": False, "grader": "@rubric\ndef a(sandbox):\n    assert sandbox"},
            "its grader uses `sandbox`",
        ),
    ],
)
def test_a_need_is_named_before_any_model_call(project, no_sandbox, definition, reason):
    project.task(**definition)
    model = project.model()
    project.run(model.option).assert_refused("No sandbox works here", "shelve needs one", reason)
    assert model.requests == []


def test_a_task_keeps_some_system_tools_and_exempts_a_tool_from_faults(project):
    solution = """
    def solve(env):
        for book in "ABCDEFGH":
            env.call("shelf_put", book=book)
            env.call("shelf_look")
        return " ".join(tool["function"]["name"] for tool in env.tools)
    """
    project.task(solution=solution, system_tools=["grep", "Read"], no_faults=["shelf_put"])
    run = project.run("--claw-error-rate=0.6", "--claw-trials=1")
    assert run.trace()["answer"] == "Read Grep shelf_look shelf_put shelf_burn"
    faulted = {each["tool"] for each in run.audit()["calls"] if each["injected"] or each["delay"]}
    assert faulted == {"shelf_look"}
    project.task(solution=solution, system_tools=["grep", "Read"])
    project.run(run.resume).assert_refused("changed since the run")


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        ({"system_tools": ["Bsh"]}, "`system_tools`: there is no tool 'Bsh'. Did you mean 'Bash'?"),
        ({"no_faults": ["shelf_putt"]}, "`no_faults`: no service has a tool 'shelf_putt'. Did"),
    ],
)
def test_an_unknown_tool_is_refused(project, definition, words):
    project.task(**definition)
    project.run().assert_refused(words)
