"""`claw doctor --claw-model`, against servers that each have one fault."""

import json
import re

import pytest

from pytest_claw.cli.model_checks import check_model
from pytest_claw.models.config import ModelConfig
from tests.support.fake_model import FakeModel, call, fail, say, verdict


def server(dropped=None, context=10**6, cuts=False, parser=True, vision=True):
    """`dropped` is what its template leaves out: "tools", or the messages of a role."""

    def script(request):
        messages = [each for each in request["messages"] if each["role"] != dropped]
        tools = request.get("tools") if dropped != "tools" else None
        prompt = json.dumps([messages, tools])
        tokens = len(prompt.split())
        if tokens > context and not cuts:
            return fail(400, "the request exceeds the available context size")
        if "image_url" in prompt and not vision:
            return fail(500, "image input is not supported")
        reply = say(" ".join(["Blue", *re.findall(r"\d{4}", prompt)]))
        if tools and len(messages) == 1:
            reply = call("locker_code", locker=7) if parser else say("[locker_code(locker=7)]")
        reply = verdict(1) if "response_format" in request else reply
        return reply | {"usage": {"prompt_tokens": min(tokens, context), "completion_tokens": 1}}

    return script


@pytest.fixture(params=["fake", "openai/fake"], ids=["requests", "litellm"])
def troubles(request, monkeypatch):
    monkeypatch.setenv("CLAW_BACKOFF", "0.001")

    def of(script):
        with FakeModel(script) as model:
            config = ModelConfig({"m": {"model": request.param, "base_url": model.url}})
            checks = list(check_model(config.resolve("m", "agent")))
        return {c.subject: f"{c.status} {c.detail}" for c in checks if c.status != "ok"}

    return of


def test_a_sound_server_passes(troubles):
    assert troubles(server()) == {}


@pytest.mark.parametrize(
    ("fault", "subject", "words"),
    [
        ({"dropped": "tools"}, "tool call", "FAIL .*template drops the tools"),
        ({"dropped": "tool"}, "tool result", "FAIL .*template drops tools' results"),
        ({"parser": False}, "tool call", "FAIL .*--tool-call-parser"),
        ({"context": 4096}, "long prompt", "FAIL .*--ctx-size"),
        ({"context": 2050, "cuts": True}, "long prompt", "FAIL .*to 2,050 tokens.*OLLAMA_CONTEXT"),
        ({"context": 8192, "cuts": True}, "long prompt", "FAIL .*to 8,192 tokens.*OLLAMA_CONTEXT"),
        ({"vision": False}, "picture", "absent .*`vision: false`"),
    ],
)
def test_a_fault_is_named_with_its_remedy(troubles, fault, subject, words):
    found = troubles(server(**fault))
    assert re.match(words, found.pop(f"m: {subject}"))
    assert found.keys() <= {"m: tool result"}


@pytest.mark.parametrize(
    ("reply", "subject", "words"),
    [
        (fail(400, "stream is not supported"), "m: streaming", "absent is refused"),
        (fail(200, 'data: {"choices": [{"delta": {}}]}'), "m", "FAIL .*stream: false"),
    ],
)
def test_so_is_a_fault_in_streaming(troubles, reply, subject, words):
    found = troubles(lambda r: reply if r.get("stream") else server()(r))
    assert re.match(words, found.pop(subject))
    assert found == {}


def test_nothing_else_is_tried_without_a_key(troubles):
    assert list(troubles(lambda request: fail(401))) == ["m"]
