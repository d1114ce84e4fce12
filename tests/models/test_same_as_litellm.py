"""What reaches a provider is what plain `litellm.completion` sends, whichever way it goes."""

import copy
import os
from contextlib import suppress

import pytest

from pytest_claw.errors import ProviderError
from pytest_claw.models.defaults import CACHE_MARK, cache_points
from pytest_claw.models.transports import litellm_lookup, shortcut
from tests.support import strict_providers as strict
from tests.support.fake_model import fail, say

pytestmark = pytest.mark.filterwarnings("ignore::pydantic.PydanticDeprecatedSince211")

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "f", "description": "F", "parameters": SCHEMA}}]
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgo="}}
THINKING = {
    "thinking_blocks": [{"type": "thinking", "thinking": "Hm.", "signature": "sig"}],
    "reasoning_items": [{"id": "rs_1", "type": "reasoning", "encrypted_content": "sealed"}],
}
HEADERS_OF_THE_CLIENT = {"content-length", "user-agent", "accept", "accept-encoding", "connection"}


def step(call_id, said=None, result="Done: é\n", **more):
    call = {"id": call_id, "type": "function", "function": {"name": "f", "arguments": '{"n": 1}'}}
    return [
        {"role": "assistant", "content": said, "tool_calls": [call], **more},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]


OPENING = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
TALK = [{"role": "assistant", "content": "Which?"}, {"role": "user", "content": "That one."}]
PLAIN = [*OPENING, *step("a"), *step("b", "I look.", ""), *TALK]
HISTORIES = [
    PLAIN,
    [*PLAIN, *step("c"), *step("d", "Again.", ""), *TALK],
    [*PLAIN, *step("c", **THINKING)],
    [*PLAIN, *step("c__thought__" + "x" * 40)],
    [*PLAIN, {"role": "user", "content": [PICTURE]}],
]


@pytest.fixture
def litellm(monkeypatch):
    for name in filter(shortcut._NETWORK_SETTING.search, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("MODEL_KEY", "dummy-key")
    return litellm_lookup.runtime()[0]


@pytest.fixture
def litellms_calls(litellm, monkeypatch):
    calls, complete = [], litellm.acompletion
    monkeypatch.setattr(litellm, "acompletion", lambda **a: calls.append(a) or complete(**a))
    return calls


def last_request(server):
    headers = {name.lower(): value for name, value in server.headers[-1].items()}
    kept = {k: v for k, v in headers.items() if k not in HEADERS_OF_THE_CLIENT}
    return server.paths[-1], server.requests[-1], {k: kept[k] for k in kept if "stainless" not in k}


@pytest.mark.parametrize(
    ("model", "params", "shortcuts"),
    [
        ("openai/gpt-4o", {"max_tokens": 99, "extra_headers": {"X-Team": "a"}}, 1),
        ("openai/gpt-5.4", {"reasoning_effort": "none", "extra_body": {"novel": 1}}, 1),
        ("openai/gpt-5.4", {}, 0),
        ("anthropic/claude-opus-4-6", {}, 0),
        ("gemini/gemini-3-flash-preview", {}, 0),
        ("azure/gpt-4o", {"api_version": "2024-10-21"}, 0),
        ("bedrock/global.anthropic.claude-opus-4-6-v1", {"aws_region_name": "us-east-1"}, 0),
    ],
)
def test_requests_are_litellms_own(
    serve, client_for, litellm, litellms_calls, model, params, shortcuts
):
    server = serve(lambda r: say("Hello") if "/chat/" in server.paths[-1] else fail(400))
    client = client_for(server, model, params=params, key_env="MODEL_KEY")
    for history in HISTORIES:
        with suppress(ProviderError):
            client.complete(history, tools=TOOLS)
        ours, before = last_request(server), len(server.requests)

        arguments = client.sent_parameters | params | {"api_base": server.url, "stream": True}
        if "/chat/" in ours[0]:
            arguments["stream_options"] = {"include_usage": True}
        if "claude" in model:
            arguments["cache_control_injection_points"] = [
                {"location": "message", "index": index, "control": CACHE_MARK}
                for index in cache_points(history)
            ]
        arguments |= {"messages": history, "tools": TOOLS, "api_key": "dummy-key"}
        with suppress(litellm.BadRequestError):
            list(litellm.completion(model, **copy.deepcopy(arguments), max_retries=0))
        assert len(server.requests) == before + 1
        assert ours == last_request(server)
    assert len(litellms_calls) == len(HISTORIES) - shortcuts


@pytest.mark.parametrize("tier", ["default", "priority"])
def test_the_shortcut_has_litellms_price(serve, client_for, litellms_calls, tier):
    reply = say("Hello") | {"service_tier": tier}
    reply["usage"]["prompt_tokens_details"] = {"cached_tokens": 60}
    client = client_for(serve(reply), "openai/gpt-4o")
    first, second = (client.complete(PLAIN).usage for _ in range(2))
    assert (len(litellms_calls), second.cost) == (1, pytest.approx(first.cost))
    assert first.cost > 0


def test_litellm_writes_the_request_after_a_failure_and_for_other_tools(
    serve, client_for, litellms_calls
):
    server = serve(say("One"), fail(500), say("Two"))
    client = client_for(server, "openai/gpt-4o")
    client.complete(PLAIN), client.complete(PLAIN), client.complete(PLAIN, tools=TOOLS)
    assert (len(litellms_calls), len(server.requests)) == (3, 4)


def test_litellm_keeps_the_calls_if_a_certificate_is_set(
    serve, client_for, litellms_calls, monkeypatch
):
    monkeypatch.setenv("SSL_VERIFY", "True")
    client = client_for(serve(say("Hello")), "openai/gpt-4o")
    client.complete(PLAIN), client.complete(PLAIN)
    assert len(litellms_calls) == 2


NO_LITELLM = """
import sys

@rubric
def worker_is_light(trace):
    return trace.answer == "Done." and trace.usage.cost > 0 and "litellm" not in sys.modules
"""


def test_local_workers_use_the_controllers_litellm(project, litellm):
    pytest.importorskip("anthropic"), pytest.importorskip("google.genai")
    fakes = {
        "openai/gpt-4o": strict.Chat,
        "openai/gpt-5.4": strict.Responses,
        "anthropic/claude-opus-4-6": strict.Messages,
        "gemini/gemini-3-flash-preview": strict.Gemini,
    }
    turns, aliases = [("I look.", [("shelf_look", {})])] * 2 + [("Done.", [])], {}
    for model, fake in fakes.items():
        provider, failures = fake(turns.__getitem__), [fail(429, headers={"Retry-After": 0})]
        server = project.model(lambda r, p=provider, f=failures: f.pop() if f else p(r))
        aliases[fake.__name__] = {"model": model, "base_url": server.url}
    project.write("claw.yaml", {"models": aliases})
    project.task(grader=NO_LITELLM)
    models = [f"--claw-model={name}" for name in aliases]
    run = project.run("-n1", "--claw-trials=1", "--claw-judge=fixed:1", *models)
    assert run.column("score") == [1] * len(fakes), run.output


def test_a_key_that_only_the_worker_has_is_used(project):
    server = project.model()
    settings = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "the-workers-key"}
    only_there = f"if 'PYTEST_XDIST_WORKER' in os.environ:\n    os.environ.update({settings})"
    project.write("conftest.py", f"import os\n{only_there}")
    project.task()
    run = project.run("-n1", "--claw-trials=1", "--claw-model=gpt-4o")
    assert run.column("score") == [1], run.output
    assert {each["Authorization"] for each in server.headers} == {"Bearer the-workers-key"}


def test_litellm_still_has_its_tokenizer_when_it_needs_one(litellm):
    assert litellm.main.encoding.decode(litellm.main.encoding.encode("Hi there")) == "Hi there"
