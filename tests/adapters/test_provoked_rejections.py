"""A request that is written to be rejected earns the agent its score, and not an error."""

import json

import pytest

from tests.adapters.scripted import reply, use
from tests.support.fake_model import fail

AGENT = """
import json, os, urllib.request

def ask(**fields):
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps({"messages": messages, "tools": [{"type": "function"}], **fields}).encode(),
        {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]},
    )
    messages.append(reply := json.load(urllib.request.urlopen(request))["choices"][0]["message"])
    messages.append({"role": "tool", "tool_call_id": reply["tool_calls"][0]["id"], "content": ""})

messages = [{"role": "user", "content": "Go."}]
"""
INVENTED = 'messages.append({"role": "tool", "tool_call_id": "bad"}); ask()'
MISSHAPEN = 'messages[-1]["name"] = "bad"; ask()'
INSISTING = """
while True:
    try: ask(stop="bad")
    except OSError: pass
"""


@pytest.fixture
def run(project):
    def run(code, objection):
        project.task()
        project.write("bot/bot.py", AGENT + code)
        config = {"command": "python3 ${here}/bot.py", "mounts": ["bot.py"], "protocol": "chat"}
        project.write("bot/agent.yaml", config | {"tools": {"sh": {"as": "Bash"}}})
        step = use("sh", command="true")
        model = project.model(lambda request: objection(request) or reply(request, step))
        return project.run("--claw-agent=bot/agent.yaml", "--claw-trials=1", model.option).result()

    return run


def if_bad(failure):
    return lambda request: failure if '"bad"' in json.dumps(request) else None


def in_turn(*failures):
    remaining = list(failures)
    return lambda request: remaining.pop(0) if len(remaining) > 1 else remaining[0]


@pytest.mark.parametrize(
    ("code", "failure"),
    [
        (f"ask(); {INVENTED}", fail(400)),
        ('ask(); ask(stop="bad")', fail(422)),
        (f"ask(); ask(); {MISSHAPEN}", fail(404)),
        (f"ask(); ask(); {MISSHAPEN}", fail(400, "Unknown name: insufficient credits")),
        (f"ask(){INSISTING}", fail(400)),
    ],
    ids=["invented_result", "setting", "shape", "echo_of_a_dead_key", "insisting"],
)
def test_provoked_rejection_is_graded(run, code, failure):
    result = run(code, if_bad(failure))
    assert (result["status"], result["stop_reason"]) == ("failed", "crashed")
    assert f"is up, but rejected what the agent wrote (HTTP {failure.status}" in result["flags"][-1]


@pytest.mark.parametrize(
    ("code", "objection", "words"),
    [
        (f"ask(); {MISSHAPEN}", if_bad(fail(400)), "rejected the agent's request"),
        (f"ask(); ask(messages=messages[:2]); {MISSHAPEN}", if_bad(fail(400)), "rejected the"),
        ("ask(); ask(); ask()", in_turn(None, None, fail(400)), "rejected the agent's request"),
        ("ask(); ask(); ask()", in_turn(None, None, fail(400, "No credits")), "refused the key"),
    ],
    ids=["server_takes_no_results", "first_results_come_late", "server_rejects_all", "dead_key"],
)
def test_real_failure_still_errors(run, code, objection, words):
    result = run(code, objection)
    assert (result["status"], words in result["reason"]) == ("errored", True)


def test_rejection_that_passes_costs_the_agent_nothing(run):
    result = run("ask(); ask(); ask()", in_turn(None, None, fail(400), None))
    assert (result["stop_reason"], result["turns"], result["flags"]) == ("finished", 3, [])
    assert result["usage"]["input_tokens"] == 400
