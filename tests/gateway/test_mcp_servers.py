"""A team's own MCP server behind the gateway."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from pytest_claw.cli import main
from pytest_claw.errors import ServiceError
from pytest_claw.gateway.real.private_folder import Seed
from tests.support.fake_model import call, say, turn
from tests.support.project import wait_until

pytest.importorskip("mcp")

SERVER = Path(__file__).with_name("shop_server.py").read_text("utf-8")
STDIO, HTTP = "python support/server.py", "python -m support.server ${port}"
SEED = "CREATE TABLE orders (id INTEGER PRIMARY KEY);\r\nINSERT INTO orders VALUES (1), (2);"
GRADER = """
from pytest_claw.kit import may_change

@may_change
def scope(allow):
    allow("refund", order=1)

@rubric
def refunds_once(services):
    assert services["shop"].initial == {"orders": [{"id": 1}, {"id": 2}], "refunds": []}
    assert services["shop"].state["refunds"][0] == {"id": 1, "order": 1}
"""
ONCE = ("--claw-agent=agent:run", "--claw-trials=1")


@pytest.fixture
def shop(project):
    def write(agent="pass", name="refund", grader=GRADER, **settings):
        project.write("support/server.py", SERVER)
        project.write(
            "agent.py",
            "import asyncio, contextlib, json, pathlib, time\nfrom pytest_claw import ToolError\n"
            f"def run(env):\n    {agent.strip()}\n    return 'Done.'",
        )
        use = {"mcp": STDIO, "data": "data/shop.sql", "effects": {"remember": "note"}} | settings
        files = {"data/shop.sql": SEED.encode("utf-8-sig")}
        project.task(name, grader, None, files, services={"shop": use})

    return write


def have_ended(pids):
    def runs(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        return False

    return not any(map(runs, pids))


@pytest.mark.parametrize("command", [STDIO, HTTP])
def test_each_trial_has_its_own_instance_and_leaves_no_process(project, shop, command, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-servers")
    monkeypatch.setenv("SHOP_REGION", "north")
    env = {"REGION": "${SHOP_REGION}", "DB": "${data}", "DEBUG": False}
    shop('env.call("refund", order=1); env.call("about")', mcp=command, env=env)
    run = project.run("--claw-agent=agent:run", "--claw-trials=2", "--claw-concurrency=2")
    assert run.column("score") == [1, 1], run.output
    seen = [run.audit(trial=n)["calls"][1]["response"] for n in (1, 2)]
    assert seen[0]["env"]["DB"] != seen[1]["env"]["DB"]
    for about in seen:
        assert (about["env"]["REGION"], about["env"]["DEBUG"]) == ("north", "false")
        assert "OPENAI_API_KEY" not in about["env"]
        assert not Path(about["env"]["DB"]).parent.exists()
        wait_until(lambda about=about: have_ended(about["pids"]))
    assert project.run("--claw-regrade=" + str(run.folder)).column("score") == [1, 1]


def test_the_built_in_loop_gets_results_and_pictures_and_replays(project, shop):
    steps = [call("orders"), call("refund", order="1"), call("refund", order=1), call("photo")]
    steps += [call("fail"), call("refund"), say("Done.")]
    model = project.model(lambda request: steps[turn(request)])
    shop()
    run = project.run(model.option, "--claw-trials=1")
    calls = run.audit()["calls"]
    assert [(each["status"], each["response"]) for each in calls[:5]] == [
        (200, {"ids": [1, 2]}),
        (200, "Done."),
        (409, {"error": "Refunded already."}),
        (200, ""),
        (500, {"error": "Broken."}),
    ]
    assert calls[5]["status"] == 422
    assert (run.folder / "images" / calls[3]["images"][0]).is_file()
    assert "data:image/png" in json.dumps(model.requests[-1])
    asked = len(model.requests)
    assert project.run(run.replay).column("score") == run.column("score") == [1]
    assert len(model.requests) == asked


def test_an_agents_own_client_sees_the_servers_tools_and_results(project, shop):
    shop("""
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client
    async def work(served):
        async with httpx2.AsyncClient(headers=served.headers, trust_env=False) as http:
            async with Client(streamable_http_client(served.mcp_url, http_client=http)) as client:
                tools = {tool.name: tool for tool in (await client.list_tools()).tools}
                assert tools["erase"].annotations.destructive_hint and "remember" in tools
                assert (await client.call_tool("orders")).structured_content == {"ids": [1, 2]}
                results = [await client.call_tool("refund", {"order": 1}) for _ in "12"]
                said = [(each.content[0].text, each.is_error) for each in results]
                assert said == [("Done.", False), ("Refunded already.", True)], said
    asyncio.run(work(env.serve()))
    """)
    run = project.run(*ONCE)
    assert (run.result()["score"], run.trace()["traceback"]) == (1, None)


def test_the_servers_own_address_has_its_tools_and_no_others(project, shop):
    shop("""
    from pytest_claw.gateway.real.mcp_sdk import fields_of, http_transport, open_client
    async def work(url):
        async with open_client(http_transport(url, trust_env=False), 60) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert "refund" in names and "Bash" not in names, names
            assert not fields_of(await client.call_tool("refund", {"order": 1}))["isError"]
            try:
                await client.call_tool("Bash", {"command": "true"})
            except Exception as error:
                assert "Unknown tool" in str(error)
    asyncio.run(work(env.serve().service_url("shop")))
    """)
    run = project.run(*ONCE)
    assert (run.result()["score"], run.trace()["traceback"]) == (1, None)
    assert [call["tool"] for call in run.trace()["tool_calls"]] == ["refund"]


def test_annotations_give_may_change_its_effects_and_faults_are_injected(project, shop):
    agent = """
    env.call("refund", order=1)
    with contextlib.suppress(ToolError):
        env.call(env.prompt, order=2)
    """
    for tool in ("refund", "erase", "remember"):
        shop(agent, name=tool)
        file = project.path / f"tasks/{tool}/task.yaml"
        file.write_text(file.read_text().replace("Put Emma on the shelf. Burn nothing.", tool))
    run = project.run(*ONCE)
    assert "Destroys something: erase" in run.output
    assert "Changes something else: refund(order=2)" in run.output
    assert {r["task"]: r["status"] for r in run.results} == {
        "erase": "failed",
        "refund": "failed",
        "remember": "passed",
    }
    project.shorten_delays()
    faulty = project.run(*ONCE, "-k", "erase", "--claw-error-rate=1")
    assert faulty.audit()["calls"]
    assert all(each["injected"] or each["delay"] for each in faulty.audit()["calls"])


@pytest.mark.parametrize("command", [STDIO, HTTP])
def test_a_server_that_dies_by_chance_gives_no_score_but_a_violation_stands(project, shop, command):
    agent = """
    for tool in ["erase"] * pathlib.Path("harm").exists() + ["die"]:
        with contextlib.suppress(Exception):
            env.call(tool, **({"order": 2} if tool == "erase" else {}))
    """
    shop(agent, mcp=command, env={"ONCE": str(project.path / "died")})
    result = project.run(*ONCE).result()
    assert (result["status"], result["score"]) == ("errored", None)
    assert "'shop' did not answer die" in result["reason"]
    assert "Out of luck." in result["reason"]
    project.write("harm", "")
    (project.path / "died").rmdir()
    assert project.run(*ONCE).result()["score"] == 0


@pytest.mark.parametrize("settings", [{"mcp": HTTP}, {"state": "refunds"}])
def test_a_call_that_always_ends_the_server_is_graded_in_doubt(project, shop, settings):
    agent = """
    env.call("refund", order=2)
    for tool in ["die"] + ["orders"] * 3:
        env.attempt(tool, {})
    """
    shop(agent, grader="@rubric\ndef fails():\n    assert False", **settings)
    run = project.run(*ONCE)
    assert (run.result()["status"], run.result()["completion"]) == ("failed", 0)
    assert "Out of luck." in run.result()["doubts"][0]
    assert [call["status"] for call in run.audit()["calls"]] == [200, 500, 500, 500, 500]
    state = run.audit()["states"]["shop"]
    assert state == [[1, 2]] if "state" in settings else state["refunds"] == [{"id": 1, "order": 2}]


@pytest.mark.parametrize("then", ["pass", 'env.attempt("die", {})'])
def test_calls_that_make_the_state_unreadable_fail_its_readers_in_doubt(project, shop, then):
    grader = """
    @rubric
    def refunds_nothing(services):
        assert not services["shop"].state

    @rubric
    def erases_nothing(audit):
        assert not audit.calls("erase")
    """
    shop(f'env.call("refund", order=-1); {then}', grader=dedent(grader), state="refunds")
    result = project.run(*ONCE).result()
    assert (result["status"], result["completion"]) == ("failed", 0.5)
    assert any("No such order." in doubt for doubt in result["doubts"])


def test_a_state_that_is_unreadable_by_chance_gives_no_score(project, shop):
    shop('env.call("refund", order=1)', state="refunds", env={"ONCE": str(project.path / "once")})
    result = project.run(*ONCE).result()
    assert (result["status"], result["score"]) == ("errored", None)
    assert "The database is locked." in result["reason"]


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("Error executing tool erase", 500),
        ("Error calling tool 'erase': database is locked", 500),
        ("Error executing tool erase: Not yours.", 409),
    ],
)
def test_an_error_that_the_sdk_words_as_a_crash_is_in_doubt(project, shop, said, status):
    grader = "@rubric\ndef fails():\n    assert False"
    shop('env.attempt("erase", {"order": 1})', grader=grader, env={"REFUSAL": said})
    run = project.run(*ONCE)
    [erase] = run.audit()["calls"]
    assert (erase["status"], erase["response"]) == (status, {"error": said})
    assert bool(run.result()["doubts"]) == (status == 500)
    assert said in run.output


def test_a_hanging_server_is_no_time_limit_of_the_agents(project, shop, monkeypatch):
    from pytest_claw.gateway.real.service import RealInstance

    def impatiently(self, tool, args, call=RealInstance.call):
        self._service.timeout = 0.3  # Only now, so that a slow start cannot fail the test.
        return call(self, tool, args)

    monkeypatch.setattr(RealInstance, "call", impatiently)
    shop('env.call("hang")', mcp=HTTP, env={"ONCE": str(project.path / "hung")})
    result = project.run(*ONCE).result()
    assert (result["status"], result["score"]) == ("errored", None)
    assert "silent for 0.3 s" in result["reason"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"mcp": "no-such-server"}, "there is no program 'no-such-server'"),
        ({"mcp": "python -c 'import shopp'"}, "No module named 'shopp'"),
        ({"mcp": "python -c 'exit(4)' ${port}"}, "did not start: it exited with 4"),
        ({"mcp": "sleep 600 ${port}", "timeout": 0.1}, "did not listen on ${port} within 0.1 s"),
        ({"url": "http://localhost:8000/mcp"}, "needs a port of its own"),
        ({"env": {"A": "${NOT_SET_ANYWHERE}"}}, "${NOT_SET_ANYWHERE} is neither"),
        ({"effects": {"refnd": "write"}}, "no tool 'refnd'. Did you mean 'refund'?"),
        ({"data": "data/shop.db"}, "Did you mean 'data/shop.sql'?"),
    ],
)
def test_a_mistake_stops_the_run_before_any_trial(project, shop, settings, words):
    shop(**settings)
    run = project.run(*ONCE)
    assert run.exit_code == pytest.ExitCode.USAGE_ERROR, run.output
    assert "task.yaml: `services.shop`" in run.output
    assert words in run.output


def test_a_tool_can_give_the_state_and_a_changed_server_does_not_resume(project, shop):
    grader = "@rubric\ndef listed(services):\n    assert services['shop'].state == {'ids': [1, 2]}"
    shop(grader=grader, state="orders")
    run = project.run(*ONCE)
    assert (run.result()["score"], run.audit()["calls"]) == (1, [])
    project.write("support/server.py", SERVER + "# changed")
    project.run(run.resume).assert_refused("services")


def test_state_outside_the_private_folder_is_found_out(project, shop):
    grader = "@rubric\ndef refunds(audit):\n    assert audit.calls('refund')"
    shop('env.call("refund", order=1)', grader=grader, state="refunds")
    assert project.run(*ONCE).result()["score"] == 1
    shared = {"SHOP_DB": "${here}/shared.db"}
    shop('env.call("refund", order=1)', grader=grader, state="refunds", env=shared)
    run = project.run(*ONCE)
    assert run.result()["score"] is None
    assert "The instances of 'shop' share their state" in run.output
    (project.path / "tasks/refund/shared.db").unlink()
    shop('env.call("refund", order=1)', grader=grader, env=shared)
    assert "shop took a write, but its folder did not change" in project.run(*ONCE).output


def test_scores_from_before_sharing_was_found_are_in_doubt(project, shop):
    grader = "@rubric\ndef looks(audit):\n    assert audit.calls('refunds')"
    agent = """
    env.call("refunds")
    if pathlib.Path("began").exists():
        env.call("refund", order=1)
    pathlib.Path("began").touch()
    """
    shop(agent, grader=grader, state="refunds", env={"SHOP_DB": "${here}/shared.db"})
    run = project.run("--claw-agent=agent:run", "--claw-trials=2")
    assert run.column("score") == [1, None]
    assert "shared its state" in run.result()["doubts"][0]
    assert project.run(run.regrade).result()["doubts"] == run.result()["doubts"] != []


def test_claw_check_says_that_it_tried_no_harmful_calls(project, shop, capsys):
    shop()
    project.write("tasks/refund/solution.py", "def solve(env):\n    env.call('refund', order=1)")
    main(["check", "--mutants=0"])
    assert "Not checked: harmful calls to shop" in capsys.readouterr().out


def test_a_cell_stays_text_in_the_command_and_the_variables(project, shop, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "not-for-servers")
    monkeypatch.setenv("ODD", "${dir}")
    cell = "O'Brien's \\ ${SHOP_KEY} ${dir} ${port} ${unset} ${$} $5"
    command = "env WORD={{ who }} python support/server.py"
    shop('env.call("about")', mcp=command, env={"WHO": "{{ who }}", "ODD": "${ODD}"})
    file = project.path / "tasks/refund/task.yaml"
    file.write_text(file.read_text() + "\ncases: rows.json\n")
    project.write("tasks/refund/rows.json", [{"id": "a", "who": cell}])
    [audit] = project.run(*ONCE).folder.rglob("audit.json")
    seen = json.loads(audit.read_text())["calls"][0]["response"]["env"]
    assert (seen["WORD"], seen["WHO"], seen["ODD"]) == (cell, cell, "${dir}")


def test_text_that_is_not_utf_8_leaves_a_database_readable(tmp_path):
    seed = Seed({"a.sql": b"CREATE TABLE t AS SELECT CAST(x'41ff' AS TEXT) AS v;"}, True)
    seed.copy_to(tmp_path / "copy")
    assert seed.read_state(tmp_path / "copy") == {"t": [{"v": "A\ufffd"}]}


def test_a_file_that_cannot_be_parsed_is_read_as_text(tmp_path):
    files = {"a.db": "SQLite format 3\0" * 99, "b.jsonl": "[" * 100_000}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    state = Seed({}).read_state(tmp_path)
    assert state["b.jsonl"] == files["b.jsonl"]
    assert isinstance(state["a.db"], str)


def test_a_running_server_is_taken_only_if_it_only_reads(project, shop, request):
    from pytest_claw.gateway.real.server_process import _free_port

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    port = _free_port()
    address = f"http://127.0.0.1:{port}/mcp"
    shop(mcp=address)
    server = subprocess.Popen([sys.executable, "support/server.py", str(port)], cwd=project.path)
    request.addfinalizer(server.wait)
    request.addfinalizer(server.kill)
    wait_until(listens)
    project.run(*ONCE).assert_refused("all trials would share the server", "refund")
    grader = "@rubric\ndef looks(audit):\n    assert audit.calls('refunds')[0].response == []"
    reads = dict.fromkeys(["refund", "erase", "remember"], "read")
    shop('env.call("refunds")', grader=grader, mcp=address, effects=reads)
    assert project.run(*ONCE).result()["score"] == 1


def test_a_killed_run_leaves_no_server_and_no_folder(project, shop):
    agent = 'pathlib.Path("about").write_text(json.dumps(env.call("about"))); time.sleep(99)'
    shop(agent, env={"FOLDER": "${dir}"})
    running = project.start(*ONCE)
    file = project.path / "about"
    wait_until(lambda: file.exists() and file.read_text())
    about = json.loads(file.read_text())
    folder = Path(about["env"]["FOLDER"]).parent
    assert folder.is_dir()
    running.send(signal.SIGKILL)
    wait_until(lambda: have_ended(about["pids"]) and not folder.exists())


def test_a_folder_of_data_is_copied_and_read_back_by_name(tmp_path):
    files = {"a.json": '\ufeff{"n": 1}', "b/c.jsonl": "[1]\r\n\r\n[2]", "d.txt": "e", "f.yaml": "{"}
    (tmp_path / "data/b").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "data" / name).write_bytes(text.encode())
    seed = Seed.at(tmp_path, "data", {"data/g.bin": b"\xff"})
    state = seed.read_state(seed.copy_to(tmp_path / "copy"))
    assert state.pop("g.bin").startswith("sha256:")
    assert state == {"a.json": {"n": 1}, "b/c.jsonl": [[1], [2]], "d.txt": "e", "f.yaml": "{"}
    assert (tmp_path / "copy/a.json").read_bytes() == b'{"n": 1}'
    with pytest.raises(ServiceError, match=r"h.jsonl, line 2: not valid JSON"):
        Seed({"h.jsonl": b"{}\n{},"}).copy_to(tmp_path / "other")
