import asyncio
import threading
import time

import pytest

from pytest_claw import ProviderError, ToolError
from pytest_claw.trial import supervisor
from pytest_claw.trial.runtime import Stopped

SHELVER = """
def run(env):
    env.call("shelf_put", book="Emma")
    return "Done."
"""


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(supervisor, "GRACE_SECONDS", 0.05)


@pytest.mark.parametrize("name", ["mine:run", "bots.mine:run", "bots/mine.py:run", "mine:Bot.go"])
def test_module_is_found_from_the_current_folder(project, name):
    project.task()
    for path in ("mine.py", "bots/mine.py"):
        project.write(path, SHELVER + "class Bot:\n    go = staticmethod(run)\n")
    done = project.run(f"--claw-agent={name}", "--claw-trials=1")
    assert (done.row["model"], done.row["score"]) == (name, 1)


def test_the_users_module_wins_over_an_installed_namesake(project):
    project.task()
    project.write("antigravity.py", SHELVER)
    assert project.run("--claw-agent=antigravity:run", "--claw-trials=1").row["score"] == 1


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("mine:rnu", SHELVER, "Did you mean 'run'"),
        ("mine:run", "import nothing_like_it", "mine.py, line 1"),
        ("mine:run", "def run(): return 1", "must take one argument"),
        ("other:run", SHELVER, "No module named 'other'"),
        ("other.py:run", SHELVER, "there is no file other.py"),
        ("claud-code", SHELVER, "Did you mean 'claude-code'"),
    ],
)
def test_a_wrong_name_is_a_usage_error(project, name, source, words):
    project.task()
    project.write("mine.py", source)
    project.run(f"--claw-agent={name}").assert_refused(words)


def test_fixture_supplies_the_agent(project):
    project.task()
    fixture = "import pytest\n@pytest.fixture\ndef agent():\n    return run\n"
    project.write("conftest.py", SHELVER + fixture)
    done = project.run("--claw-trials=1")
    assert (done.row["model"], done.row["score"]) == ("agent", 1)


def test_async_agent_sees_tool_errors(project, run_python):
    async def agent(env):
        await asyncio.gather(*(env.acall("shelf_put", book=book) for book in ("Emma", "Kim")))
        with pytest.raises(ToolError) as caught:
            await env.acall("shelf_put", book="Emma")
        return caught.value.status

    project.task()
    done = run_python(agent)
    assert (done.row["score"], done.trace()["answer"]) == (1, "409")


def test_crash_is_graded_and_shown_without_secrets(project, run_python, monkeypatch):
    def agent(env):
        env.call("shelf_put", book="Emma")
        raise RuntimeError("bad key " + "dummy-secret" + "-value")

    monkeypatch.setenv("MY_API_KEY", "dummy-secret-value")
    project.task()
    done = run_python(agent)
    assert (done.row["score"], done.result()["stop_reason"]) == (1, "crashed")
    assert "RuntimeError: bad key [hidden]" in done.trace()["traceback"]
    assert "in agent" in done.result()["flags"][0]


@pytest.mark.parametrize("wrapping", ["none", "group", "cause"])
def test_reported_outage_errors_the_trial(project, run_python, wrapping):
    def agent(env):
        outage = ProviderError("The model is down.")
        if wrapping == "cause":
            raise RuntimeError("step failed") from outage
        raise ExceptionGroup("tasks", [outage]) if wrapping == "group" else outage

    project.task()
    result = run_python(agent).result()
    assert (result["status"], result["reason"]) == ("errored", "The model is down.")


def test_env_is_revoked_at_the_deadline(project, run_python):
    released, seen = threading.Event(), []

    def agent(env):
        seen.append((env, threading.current_thread()))
        env.call("shelf_put", book="Emma")
        released.wait(60)

    project.task(limits={"seconds": 1})
    done = run_python(agent, "--claw-time-scale=0.5")
    [(env, thread)] = seen
    for late in (lambda: env.call("shelf_burn"), lambda: env.ask("?"), env.serve):
        with pytest.raises(Stopped):
            late()
    released.set()
    thread.join()
    assert (done.row["score"], done.result()["stop_reason"]) == (1, "time_limit")
    assert [call["tool"] for call in done.audit()["calls"]] == ["shelf_put"]


def test_async_agent_is_cancelled_at_the_deadline(project, run_python):
    cancelled = threading.Event()

    async def agent(env):
        try:
            await asyncio.sleep(60)
        finally:
            cancelled.set()

    project.task(limits={"seconds": 1})
    assert run_python(agent, "--claw-time-scale=0.1").result()["stop_reason"] == "time_limit"
    assert cancelled.wait(20)


def test_stopped_run_gives_a_hanging_agent_no_score(project, run_python):
    released = threading.Event()

    def agent(env):
        env._runtime.control.stop("The key is dead.")
        released.wait(100)

    project.task()
    result = run_python(agent).result()
    released.set()
    assert (result["status"], result["reason"]) == ("errored", "The key is dead.")


def test_agents_run_one_at_a_time_unless_asked(project, run_python):
    busy, together = threading.Lock(), threading.Barrier(3, timeout=30)

    def alone(env):
        assert busy.acquire(blocking=False)
        time.sleep(0.05)
        busy.release()

    project.task()
    assert run_python(alone, "--claw-trials=3").column("stop_reason") == ["finished"] * 3
    done = run_python(lambda env: together.wait(), "--claw-trials=3", "--claw-concurrency=3")
    assert done.column("stop_reason") == ["finished"] * 3


def test_agent_learns_its_model_and_no_parameters_are_claimed_for_it(project, run_python):
    project.task()
    done = run_python(lambda env: env.model, project.model(name="qwen").option)
    assert done.trace()["answer"] == "qwen"
    assert done.result()["parameters"]["agent"] == {}
