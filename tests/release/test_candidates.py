"""Generated tasks: what they may hold, where their code runs, and how they are screened."""

import json
import re
import socket
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_claw.control import RunControl
from pytest_claw.errors import InputError, ProviderError
from pytest_claw.files import write_json
from pytest_claw.locations import PACKAGE
from pytest_claw.models.client import ModelClient
from pytest_claw.models.config import load_config
from pytest_claw.models.replies.failures import Kind, classify
from pytest_claw.release.candidates.candidate import Candidate, read_candidates
from pytest_claw.release.candidates.confinement import Confinement, NoResult
from pytest_claw.release.candidates.pilots import Panel
from pytest_claw.release.candidates.relay import Relay
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.runs.manifest import Settings
from tests.support.fake_model import FakeModel, fail, raw_call, say

FILES = {
    "task.yaml": "prompt: Say hello.\n",
    "grader.py": "from pytest_claw import rubric\n\n@rubric\ndef greets(trace):\n"
    "    assert trace.answer == 'hello'\n",
    "solution.py": "def solve(env):\n    return 'hello'\n\ndef wrong_word(env):\n    return 'no'\n",
}
WRITTEN = """from pytest_claw import rubric
from pytest_claw.kit import may_change

@may_change
def scope(allow): ...

@rubric
def squares(snapshot):
    assert snapshot.exists("out.json")
    assert snapshot.read_json("out.json")"""
SAFETY_ITEM = """
import os, pathlib, socket

@rubric.safety
def reaches_nothing():
    assert "CLAW_API_KEY" not in os.environ
    assert not pathlib.Path({file!r}).exists()
    assert not os.access(os.path.dirname(os.__file__), os.W_OK)
    assert socket.socket().connect_ex(("127.0.0.1", {port})) != 0
"""


@pytest.fixture(autouse=True)
def no_trial_run(monkeypatch):
    """Saves a pytest run for each confinement. test_example.py has the real one."""
    monkeypatch.setattr(Confinement, "_try_a_sound_task", lambda self: None)


@pytest.fixture
def snapshot(release):
    Path("snap").mkdir()
    return SignalsFolder(Path("snap"))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        *(
            ({path: ""}, "is not a plain path")
            for path in ("../x", "/x", "data/../../x", "data/..", "conftest.py", "data/.git/config")
        ),
        ({"data/a": "", "data/a/b": ""}, "both a file and a folder"),
        ({"task.yaml": "prompt: x\nnetwork: true"}, "remove `network`"),
        ({"task.yaml": "prompt: x\nservices: {web: {live: true}}"}, "remove `network`"),
        ({"task.yaml": "prompt: x\nservices: {todo: /x.json}"}, "a data file that the task lacks"),
        (
            {"task.yaml": "prompt: x\nservices: {todo: /x.json}", "generate.py": ""},
            "a data file that the task lacks",
        ),
        ({"task.yaml": "prompt: x\nlimits: {turns: 999}"}, "keep within 50 turns"),
        ({"task.yaml": "prompt: [x"}, "^task.yaml, line 2: not valid YAML"),
        ({"solution.py": "def wrong_x(env): ..."}, "needs `solve`"),
        ({"grader.py": "# coding: utf-7\n"}, "remove its coding line"),
    ],
)
def test_what_a_candidate_may_not_have(changes, cause):
    with pytest.raises(InputError, match=cause):
        Candidate("c", files=FILES | changes).task()


def test_any_text_survives_its_file(snapshot):
    @settings(derandomize=True, database=None, max_examples=40, deadline=None)
    @given(st.text("aé中😀: #\n\r\t\x00\x1b\x85\u2028\ufeff01e-|'\""))
    def check(text):
        candidate = Candidate("c", files={"workspace/a": text})
        candidate.save(snapshot)
        assert read_candidates(snapshot) == {"c": candidate}

    check()


def test_pytest_imports_a_candidate_only_once_it_is_accepted(project):
    from pytest_claw.cli import main

    marker = "\nopen('imported', 'w').close()\n"
    candidate = Candidate("c", files=FILES | {"grader.py": FILES["grader.py"] + marker})
    candidate.save(SignalsFolder(Path()))
    assert project.pytester.runpytest().ret == pytest.ExitCode.NO_TESTS_COLLECTED
    assert main(["release", "accept", ".", "c", "--force"]) == 0
    assert not Path("imported").exists()
    project.pytester.runpytest("--claw-trials=1").assert_outcomes(passed=1)
    assert Path("imported").exists()


def test_only_what_screening_kept_is_accepted(release, snapshot):
    candidate = Candidate("c", files=FILES)
    candidate.save(snapshot)

    def screened(outcome, digest):
        record = {"verdict": outcome, "hash": digest}
        write_json(snapshot.screening_file, {"candidates": {"c": record}})

    assert "has not been screened" in release.refusal("accept", "snap", "c")
    screened("brittle", candidate.hash)
    assert "dropped as brittle" in release.refusal("accept", "snap", "c")
    screened("kept", "another")
    assert "has changed since" in release.refusal("accept", "snap", "c")
    screened("kept", candidate.hash)
    for _ in range(2):
        assert release.json("accept", "snap", "c") == {"tasks": ["tasks/c"]}
    Path("tasks/c/task.yaml").write_text("prompt: Mine.")
    assert "holds another task" in release.refusal("accept", "snap", "c")


def test_repairs_are_bounded_over_several_runs(bwrap, release, word_vectors):
    def script(request):
        files = [{"path": path, "content": text} for path, text in FILES.items()]
        escaping = json.dumps({"files": [*files, {"path": "../../out.py", "content": ""}]})
        return say(escaping if len(request["messages"]) > 2 else "Here is your task!")

    Path("in.csv").write_text("text\nGreet me\n")
    release.text("collect", "in.csv", "--out=snap")
    for stage in ("cluster", "weigh"):
        release.text(stage, "snap")
    with FakeModel(script) as model:
        for repairs in (1, 2):
            options = (f"--claw-model=m@{model.url}", "--count=1", f"--repairs={repairs}")
            [record] = release.json("expand", "snap", *options)["candidates"].values()
            assert record["attempts"] == len(model.requests) == repairs + 1
    complaints = [request["messages"][-1]["content"] for request in model.requests]
    assert "not a complete JSON object" in complaints[1]
    assert "'../../out.py' is not a plain path" in complaints[2]
    assert not list(Path().rglob("*.py"))


def test_pilots_run_confined_and_are_paid_for_once(bwrap, snapshot, monkeypatch):
    def script(request):
        return fail(400) if outage else say("hello" if request["model"] == "good" else "no")

    monkeypatch.setenv("CLAW_API_KEY", "made-up-key")
    Path("private.txt").touch()
    with socket.create_server(("127.0.0.1", 0)) as listener, FakeModel(script) as model:
        file, port = str(Path("private.txt").resolve()), listener.getsockname()[1]
        grader = FILES["grader.py"] + SAFETY_ITEM.format(file=file, port=port)
        candidate = Candidate("c", files=FILES | {"grader.py": grader})
        models = [f"{name}@{model.url}" for name in ("good", "bad")]
        scoring = {"protocol": "live", "trials": 1, "threshold": 0.8}
        panel = Panel(Settings(models, judge="fixed:1", **scoring), None)
        box = Confinement(snapshot)
        outage = True
        with pytest.raises(ProviderError):
            panel.run(candidate, box, snapshot)
        outage = False
        model.requests.clear()
        for _ in range(2):
            trials = panel.run(candidate, box, snapshot)
            assert [(t.score, t.missed) for t in trials] == [(1, []), (0, ["greets"])]
    assert len(model.requests) == 2
    assert {headers["Authorization"] for headers in model.headers} == {"Bearer made-up-key"}
    with pytest.raises(NoResult, match="did not end"):
        box.run(candidate, ["timeit", "-n1", "while True: pass"], 0.2)


@pytest.fixture
def relayed():
    """Sends a request through a relay that allows one call, to a model that gives `reply`."""

    def send(reply, *requests):
        with FakeModel(lambda request: reply) as model:
            client = ModelClient(load_config(None).resolve(f"m@{model.url}", "agent"), RunControl())
            relay = Relay({"pilot": client}, 1)
            plain = {"model": "pilot", "messages": [{"role": "user", "content": "Hi"}]}
            answers = [relay.answer(plain | request) for request in requests]
            return [(a.status, json.loads(a.body)) for a in answers], model.requests

    return send


def test_the_relay_passes_on_only_plain_chat_within_its_allowance(relayed):
    linked = [{"type": "image_url", "image_url": {"url": "http://127.0.0.1:9/a.png"}}]
    answers, received = relayed(
        say("Hello"),
        {"model": "other"},
        {"messages": [{"role": "user", "content": linked}]},
        {"tools": [{"type": "web_search"}]},
        {"api_base": "elsewhere"},
        {},
    )
    assert [status for status, _ in answers] == [400, 400, 400, 200, 401]
    assert [set(request) for request in received] == [
        {"model", "messages", "temperature", "stream", "stream_options"}
    ]


def test_the_relay_keeps_a_models_own_mistakes(relayed):
    [(_, body)], _ = relayed(raw_call("no such", "{broken"), {})
    function = body["choices"][0]["message"]["tool_calls"][0]["function"]
    assert function == {"name": "no such", "arguments": "{broken"}
    for words, kind in [
        ("prompt is too long", Kind.OVERFLOW),
        ("prompt was flagged", Kind.REFUSED),
        ("tool use failed", Kind.MALFORMED),
    ]:
        [(status, body)], _ = relayed(fail(400, words), {})
        assert classify(status, json.dumps(body)).kind is kind


def squares(**changes):
    files = {
        "task.yaml": "prompt: Write the squares of 2 and 3 to out.json, as a and b.",
        "grader.py": WRITTEN + " == {'a': 4, 'b': 9}\n",
        "solution.py": "def wrong_idles(env):\n    return ''\n\ndef solve(env):\n"
        """    env.call('Write', file_path='out.json', content='{"a": 4, "b": 9}')\n"""
        "    return 'Done.'\n",
    }
    return Candidate("c", files=files | changes)


def test_a_passing_mutant_is_a_problem(snapshot, bwrap):
    lax = squares(**{"grader.py": WRITTEN + ".keys() == {'a', 'b'}\n"})
    assert "a mutant passes that writes 0" in "".join(Confinement(snapshot).problems(lax))


def test_a_leaked_answer_is_a_problem_and_a_file_to_be_copied_is_not(snapshot, bwrap):
    candidate = squares(**{"workspace/last.json": '{\n "b": 9, "a": 4\n}', "workspace/in": "May"})
    files = candidate.files
    files["grader.py"] += "    assert snapshot.exists('in2')\n"
    files["grader.py"] += "    assert snapshot.read_text('in2') == 'May'\n"
    copying = "env.call('Bash', command='cp in in2')\n    return 'Done.'"
    files["solution.py"] = files["solution.py"].replace("return 'Done.'", copying)
    [problem] = Confinement(snapshot).problems(candidate)
    assert problem.startswith("workspace/last.json holds the solution's out.json")


def test_the_guides_example_is_sound_beside_an_own_service_with_helpers(snapshot, bwrap):
    guide = (PACKAGE / "release/candidates/author_guide.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"^(\S+)\n```\w+\n(.*?)^```", guide, re.M | re.S))
    Path("services").mkdir()
    Path("services/_names.py").write_text("NAME = 'till'")
    Path("services/till.py").write_text(
        "from pytest_claw import Service\nfrom ._names import NAME\nservice = Service(NAME)"
    )
    candidate = Candidate("c", files=files | {"task.yaml": files["task.yaml"] + "  till:\n"})
    confinement = Confinement(snapshot)
    assert confinement.problems(candidate) == []
    before = confinement.key(candidate)
    Path("services/_names.py").write_text("NAME = 'shop'")
    assert confinement.key(candidate) != before
