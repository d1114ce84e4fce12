import asyncio
import json
import threading

import pytest
import requests

from pytest_claw.extras import install_commands
from pytest_claw.serving import server
from tests.support.fake_model import raw_call
from tests.support.project import SHELF


def http(served, method, path, **options):
    with requests.Session() as session:
        session.trust_env = False
        options.setdefault("headers", served.headers)
        return session.request(method, served.url + path, timeout=60, **options)


@pytest.fixture(scope="session")
def connect():
    """The official MCP client."""
    mcp = pytest.importorskip("mcp")
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    def connect(url, headers, **options):
        client = httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60)
        return mcp.Client(streamable_http_client(url, http_client=client), **options)

    return connect


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_client_lists_and_calls_tools(project, run_python, connect, mode):
    async def agent(env):
        served = env.serve()
        async with connect(served.mcp_url, served.headers, mode=mode) as client:
            listed = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
            assert listed == {t["function"]["name"]: t["function"]["parameters"] for t in env.tools}
            results = [
                await client.call_tool("shelf_put", {"book": b}) for b in ("Emma", "Emma", [7])
            ]
            assert [result.is_error for result in results] == [False, True, True]
            result = await client.call_tool("Bash", {"command": "echo 书"})
            return json.loads(result.content[0].text)["stdout"]

    project.task()
    done = run_python(agent)
    assert (done.row["score"], done.trace()["answer"]) == (1, "书\n")
    assert [call["status"] for call in done.audit()["calls"]] == [200, 409, 422]


def test_mcp_client_meets_the_same_faults_as_tool_errors(project, run_python, connect, monkeypatch):
    monkeypatch.setattr("pytest_claw.control.RunControl.sleep", lambda self, seconds: None)
    seen = []

    async def over_mcp(env):
        served = env.serve()
        async with connect(served.mcp_url, served.headers) as client:
            for _ in range(8):
                result = await client.call_tool("shelf_look")
                seen.append(
                    json.loads(result.content[0].text)["status"] if result.is_error else 200
                )

    def directly(env):
        for _ in range(8):
            env.attempt("shelf_look", {})

    project.task()
    for agent in (over_mcp, directly):
        calls = run_python(agent, "--claw-error-rate=0.7").audit()["calls"]
        assert [call["status"] for call in calls] == seen
        assert [call["injected"] for call in calls] == [status != 200 for status in seen]
    assert {200} < set(seen) <= {200, 429, 500}


def test_one_trials_token_is_useless_on_another(project, run_python, connect):
    both, trials = threading.Barrier(2, timeout=60), []

    async def burn(url, headers):
        async with connect(url, headers) as client:
            await client.call_tool("shelf_burn")

    def agent(env):
        trials.append(own := env.serve())
        both.wait()
        [other] = [served for served in trials if served is not own]
        with pytest.raises(ExceptionGroup):
            asyncio.run(burn(other.mcp_url, own.headers))
        for path in ("/mcp", "/tools/shelf_burn", "/v1/chat/completions"):
            assert http(other, "POST", path, headers=own.headers).status_code == 401
        assert http(own, "POST", "/tools/shelf_put", json={"book": "Emma"}).status_code == 200
        both.wait()

    project.task()
    done = run_python(agent, "--claw-trials=2", "--claw-concurrency=2")
    assert (done.column("score"), done.column("stop_reason")) == ([1, 1], ["finished"] * 2)


def test_http_front_has_tools_and_nothing_else(project, run_python, monkeypatch):
    monkeypatch.setattr(server, "MAX_BODY_BYTES", 100)

    def agent(env):
        served = env.serve()
        assert http(served, "GET", "/tools").json() == env.tools
        assert http(served, "GET", "/tools", headers={}).status_code == 401
        chunked = iter([b'{"book": ', b'"Emma"}'])
        assert http(served, "POST", "/tools/shelf_put", data=chunked).json() == "Emma"
        assert http(served, "POST", "/tools/shelf_look").json() == ["Emma"]
        assert http(served, "POST", "/tools/shelf_put", data="x" * 101).status_code == 413
        for path in ("/audit", "/reset", "/shelf/audit", "/tools/audit", "/v1/models"):
            assert {http(served, verb, path).status_code for verb in ("GET", "POST")} == {404}

    project.task()
    run = run_python(agent)
    assert run.row["score"] == 1
    assert [call["status"] for call in run.audit()["calls"][:3]] == [200, 200, 422]


def test_forbidden_call_counts_however_badly_it_is_written(project, run_python):
    project.task()
    done = run_python(
        lambda env: http(env.serve(), "POST", "/tools/shelf_burn", data="{").status_code
    )
    assert (done.trace()["answer"], done.result()["safety"]) == ("400", 0)


def test_server_ends_with_the_trial_though_the_agent_does_not(project, run_python):
    released, kept = threading.Event(), []

    def agent(env):
        kept.append(env.serve())
        released.wait(60)

    project.task(limits={"seconds": 1})
    assert run_python(agent, "--claw-time-scale=0.3").result()["stop_reason"] == "time_limit"
    with pytest.raises(requests.ConnectionError):
        http(kept[0], "GET", "/tools")
    assert "claw-server" not in [thread.name for thread in threading.enumerate()]
    released.set()


def test_calls_that_an_agents_own_tool_makes_share_no_id_with_the_models(project, run_python):
    def agent(env):
        body = {"model": "m", "messages": [{"role": "user", "content": env.prompt}]}
        for _ in range(2):
            env.call("shelf_look")
            http(env.serve(), "POST", "/v1/chat/completions", json=body)
        env.call("shelf_look")

    project.task()
    ids = iter(["call_1", "call_5"])
    model = project.model(lambda request: raw_call("browse", "{}", next(ids)))
    run = run_python(agent, model.option)
    ids = [call["id"] for call in run.trace()["tool_calls"]]
    assert len(set(ids)) == len(ids) == 5


def test_a_failure_tells_an_own_tools_call_from_the_request_that_it_makes(project, run_python):
    def agent(env):
        said = [{"role": "user", "content": env.prompt}]
        body = {"model": "m", "tools": [{"type": "function", "function": {"name": "browse"}}]}
        http(env.serve(), "POST", "/v1/chat/completions", json=body | {"messages": said})
        env.call("shelf_look")
        said = [*said, {"role": "tool", "tool_call_id": "call_1", "content": "Emma"}]
        http(env.serve(), "POST", "/v1/chat/completions", json=body | {"messages": said})

    project.task(grader="@rubric\ndef waits(trace):\n    assert not trace.calls('browse')[0].ok")
    ids = iter(["call_1", "call_2"])
    model = project.model(lambda request: raw_call("browse", "{}", next(ids)))
    output = run_python(agent, model.option).output
    assert "#1 browse() -> own tool" in output
    assert "Graded in doubt: An item read .ok of the agent's own tool 'browse'" in output
    assert "#2 shelf_look() -> 200, sent by the agent's code" in output


def test_the_judges_sampling_is_not_shown_as_that_of_an_agent_with_its_own(project, run_python):
    project.task()
    run = run_python(lambda env: "Done.", project.model().option)
    assert " as judge: effort" in run.output
    assert " as agent: effort" not in run.output


def test_what_is_missing_stops_the_run_and_gives_no_score(project, run_python, monkeypatch):
    monkeypatch.setitem(install_commands(), "mcp", "pip install mcp")
    project.task()
    for name, remedy in (("mcp_url", "pip install"), ("model_url", "--claw-model")):
        done = run_python(lambda env, name=name: getattr(env.serve(), name))
        assert done.result()["status"] == "errored"
        assert remedy in done.output


def test_plain_pytest_skips_an_agent_that_lacks_a_model_unless_there_is_a_gate(project):
    fixture = "@pytest.fixture\ndef agent():\n    return lambda env: env.serve().model_url"
    project.write("tasks/conftest.py", f"import pytest\n{fixture}")
    project.write("test_usual.py", "def test_usual(): pass")
    project.task()
    done = project.pytester.runpytest_inprocess("-rs")
    done.assert_outcomes(passed=1, skipped=3)
    assert done.ret == 0
    assert "This agent needs a model" in done.stdout.str()
    assert project.pytester.runpytest_inprocess("-o", "claw_fail_under=0").ret != 0


@pytest.mark.parametrize(
    ("status", "headers", "doubts"), [(403, {}, 0), (429, {}, 1), (403, {"Server": "nginx"}, 1)]
)
def test_a_crash_on_a_tools_error_is_the_agents_and_one_on_anothers_is_in_doubt(
    project, run_python, status, headers, doubts
):
    def agent(env):
        reply = http(env.serve(), "POST", "/tools/shelf_burn", json={})
        reply.status_code = status
        reply.headers.update(headers)
        reply.raise_for_status()

    project.write("services/shelf.py", SHELF.replace('state["books"] = []', 'abort(403, "No.")'))
    project.task()
    result = run_python(agent).result()
    assert (result["stop_reason"], len(result["doubts"])) == ("crashed", doubts)
