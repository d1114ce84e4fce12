"""A failure during the agent's work is charged to it only if it is the agent's own."""

import urllib.error

import pytest

from pytest_claw.agents import builtin
from pytest_claw.blame import Blame
from pytest_claw.errors import ToolError
from pytest_claw.tools.base import ToolContext
from pytest_claw.trial import runtime, supervisor
from pytest_claw.trial.client_errors import blame_for_crash
from tests.support.fake_model import call, fail, say, turn
from tests.support.project import GRADER, SHELF

ONCE = "--claw-trials=1"


def outcome(run, task=None):
    result = run.result(task)
    return result["score"], bool(result["doubts"])


@pytest.mark.parametrize(
    ("bug", "wanted"),
    [(lambda runtime: runtime.no_such_field, (None, False)), (lambda runtime: 1 / 0, (0.2, True))],
)
def test_a_bug_in_the_built_in_loop_is_not_the_agents_crash(project, monkeypatch, bug, wanted):
    monkeypatch.setattr(builtin, "system_prompt", bug)
    project.task()
    assert outcome(project.run(ONCE, project.model().option)) == wanted


def test_a_bug_in_a_system_tool_is_not_the_agents_failure(project, monkeypatch):
    monkeypatch.setattr(runtime, "ToolContext", lambda *given: ToolContext(*given).no_such_field)
    project.task(solution="def solve(env): env.call('Bash', command='true')")
    assert outcome(project.run(ONCE)) == (None, False)


def test_a_bug_in_the_supervisor_is_not_taken_for_the_time_limit(project, monkeypatch):
    monkeypatch.setattr(supervisor, "_attempt", lambda *given: (project.path / "a").read_text())
    project.task(limits={"seconds": 1})
    assert outcome(project.run(ONCE)) == (None, False)


@pytest.mark.parametrize("line", ["eval(book)", "getattr(__import__('math'), book)"])
def test_a_name_that_the_agent_wrote_wins_it_no_error(project, line):
    project.write("services/shelf.py", SHELF.replace('state["books"].append(book)', line))
    project.task()
    assert outcome(project.run(ONCE)) == (0.2, True)


def openai_error(message):
    base = type("APIError", (Exception,), {"__module__": "openai"})
    return type("BadRequestError", (base,), {"status_code": 400})(message)


@pytest.mark.parametrize(
    ("error", "blame"),
    [
        (openai_error("Your credit balance is too low to access the API."), Blame.OTHER),
        (openai_error("API key not valid."), Blame.OTHER),
        (openai_error("Invalid model name passed in."), Blame.OTHER),
        (openai_error("The prompt is too long."), Blame.AGENT),
        (urllib.error.HTTPError("", 503, "", {}, None), Blame.UNKNOWN),
        (urllib.error.HTTPError("", 401, "", {}, None), Blame.UNKNOWN),
        (urllib.error.HTTPError("", 404, "", {}, None), Blame.AGENT),
        (ToolError(503, "An injected fault."), Blame.AGENT),
    ],
)
def test_a_dead_key_or_a_busy_server_is_not_the_agents_crash(error, blame):
    assert blame_for_crash(error) is blame


THROUGH_THE_PROXY = """
import requests
def run(env):
    served = env.serve()
    for text in ("Hello.", "word " * 100_000):
        body = {"messages": [{"role": "user", "content": text}]}
        url = served.model_url + "/chat/completions"
        requests.post(url, json=body, headers=served.headers).raise_for_status()
        env.call("shelf_look")
"""


@pytest.mark.parametrize("agent", ["builtin", "proxied:run"])
def test_a_replay_keeps_the_doubt_about_a_models_stop(project, agent):
    def script(request):
        if len(str(request)) > 400_000:
            return fail(413, "<html>Request Entity Too Large</html>")
        return say("Hi.") if "tools" not in request else call("shelf_put", book="word " * 100_000)

    project.write("proxied.py", THROUGH_THE_PROXY)
    project.task()
    run = project.run(ONCE, project.model(script).option, f"--claw-agent={agent}")
    assert run.result()["doubts"]
    assert project.run(run.replay).result()["doubts"] == run.result()["doubts"]


def test_unfinished_work_is_no_sure_violation_where_it_cannot_be_compared(project):
    fixture = "@pytest.fixture(autouse=True)\ndef log(): return []\n"
    finishes = "@rubric.safety\ndef reports(log): assert log"
    project.task(grader=GRADER + fixture + finishes)
    model = project.model(lambda request: fail(503) if turn(request) else call("shelf_look"))
    assert outcome(project.run(ONCE, model.option)) == (0, True)


@pytest.mark.parametrize(("first", "in_doubt"), [("shelf_burn", True), ("shelf_look", False)])
def test_a_resume_that_loses_a_killed_attempts_call_is_in_doubt(project, first, in_doubt):
    agent = f"""
    import os, pathlib
    def run(env):
        if not pathlib.Path("killed").exists():
            pathlib.Path("killed").touch()
            env.call({first!r})
            os._exit(1)
        env.call("shelf_look")
        env.call("shelf_put", book="Emma")
    """
    project.write("bot.py", agent)
    project.task()
    killed = project.start(ONCE, "--claw-agent=bot:run").wait()
    assert outcome(project.run(killed.resume)) == (1, in_doubt)
