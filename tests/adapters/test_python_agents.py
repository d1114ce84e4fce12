import asyncio
import socket
import threading
import time

import pytest

from pytest_claw import ProviderError, ToolError
from pytest_claw.blame import Blame
from pytest_claw.trial import supervisor
from pytest_claw.trial.client_errors import blame_for_crash
from pytest_claw.trial.runtime import Stopped
from tests.support.fake_model import fail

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


@pytest.mark.parametrize(
    ("value", "options", "words"),
    [
        ("object()", [], "rename it, or name the agent"),
        ("lambda: 1", [], "must take one argument"),
        ("object()", ["-n2"], "cannot be called"),
    ],
)
def test_a_fixture_that_is_no_agent_is_a_usage_error(project, value, options, words):
    project.task()
    project.write("conftest.py", f"import pytest\n@pytest.fixture\ndef agent(): return {value}")
    done = project.start(*options).wait() if options else project.run()
    done.assert_refused(words)
    assert set(done.column("score")) <= {None}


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


@pytest.fixture(scope="session")
def clients(providers):
    """Loads what a client imports late. pytester would forget it, and leave two of each error."""
    import openai

    openai.OpenAI(api_key="dummy", base_url="http://127.0.0.1/v1").close()


@pytest.mark.parametrize(
    ("library", "reply", "status"),
    [
        ("openai", fail(503), "errored"),
        ("openai", fail(429), "errored"),
        ("openai", None, "errored"),
        ("openai", fail(400), "failed"),
        ("litellm", fail(503), "errored"),
        ("litellm", None, "errored"),
    ],
)
def test_outage_of_the_agents_own_client_errors(
    clients, project, run_python, library, reply, status
):
    import litellm
    import openai

    def agent(env):
        request = {"model": "m", "messages": [{"role": "user", "content": "Hello."}]}
        client = openai.OpenAI(base_url=url, api_key="dummy", max_retries=0)
        try:
            if library == "litellm":
                litellm.completion(**request, custom_llm_provider="openai", client=client)
            client.chat.completions.create(**request)
        except Exception:
            raise RuntimeError("The step failed.")  # noqa: B904

    project.task()
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        url = project.model(lambda request: reply).url if reply else url
        result = run_python(agent).result()
    assert (result["status"], result["doubts"]) == (status, []), result["flags"]


def test_anthropics_errors_are_known_by_name():
    base = type("APIError", (Exception,), {"__module__": "anthropic._exceptions"})
    assert blame_for_crash(type("OverloadedError", (base,), {"status_code": 529})()) is Blame.OTHER


def test_another_librarys_lost_connection_is_graded_in_doubt(project, run_python):
    def agent(env):
        raise ConnectionResetError("Reset by peer")

    project.task()
    result = run_python(agent).result()
    assert result["stop_reason"] == "crashed"
    assert "Reset by peer" in result["doubts"][0]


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
