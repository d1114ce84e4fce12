"""Streaming, prompt caching, and each model's effort and temperature."""

import json
import re
import struct
import threading
import zlib
from dataclasses import replace

import pytest

from pytest_claw.errors import InputError, ProviderError
from pytest_claw.evidence.trace import Usage
from pytest_claw.models.client import ModelClient, ModelClients
from pytest_claw.models.config import ModelConfig
from pytest_claw.models.replies.reply import MalformedOutput
from pytest_claw.models.transports import clouds, transport
from pytest_claw.models.transports.litellm_lookup import listed_cost
from pytest_claw.models.wires import WIRES
from tests.support import strict_providers as strict
from tests.support.fake_model import Response, call, chunks, events, fail, raw_call, say

HI = [{"role": "user", "content": "Hi"}]
TALK = [{"role": "system", "content": "Be brief."}, *HI]
TOOLS = [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}]
PING = ": keep-alive\n\n"


def refusal(message, status=400):
    return fail(status, {"error": {"message": message}})


def stream_of(*deltas, finish_reason="tool_calls"):
    choices = [{"delta": delta} for delta in deltas] + [{"finish_reason": finish_reason}]
    return events([{"choices": [choice]} for choice in choices])


def trickle(pieces):
    return Response(200, pieces, {"Content-Type": "text/event-stream"})


@pytest.fixture
def pause():
    """Waits until the time is up or the test has ended."""
    ended = threading.Event()
    yield ended.wait
    ended.set()


@pytest.fixture
def warm(connect):
    """litellm loads much of itself on its first call, which must not count as silence."""
    connect(say("Hello"))[1].complete(HI)


def test_a_reply_may_take_longer_than_the_timeout_while_it_streams(connect, warm, pause):
    def slowly():
        for _ in range(25):
            pause(0.1)
            yield PING
        yield events(list(chunks(say("Hello")))).body

    server, client = connect(lambda request: trickle(slowly()), timeout=2)
    reply = client.complete(HI)
    assert (reply.text, reply.usage.input_tokens, len(server.requests)) == ("Hello", 100, 1)


def test_silence_within_a_stream_is_an_outage(connect, warm, pause):
    def stalling():
        yield PING
        pause(60)

    _, client = connect(lambda request: trickle(stalling()), timeout=1, attempts=1)
    with pytest.raises(ProviderError, match="stalled for 1 s"):
        client.complete(HI)


def test_a_stream_that_never_ends_is_an_outage(connect, warm, pause, monkeypatch):
    def endless():
        while not pause(0.02):
            yield PING

    monkeypatch.setattr(transport.Patience, "MOST_WAITS", 1)
    _, client = connect(lambda request: trickle(endless()), timeout=1, attempts=1)
    with pytest.raises(ProviderError, match="did not end within 1 s"):
        client.complete(HI)


@pytest.mark.parametrize(
    "ending",
    [
        [],
        ["[DONE]"],
        [{"error": {"message": "Overloaded", "code": 503}}],
    ],
)
def test_half_a_stream_is_asked_for_again(connect, ending):
    half = events([*list(chunks(say("Wrong answer")))[:2], *ending])
    assert connect(half, say("Hello"))[1].complete(HI).text == "Hello"


def test_a_stream_that_reports_its_usage_is_whole_without_a_finish_reason(connect):
    assert connect(say("Hello", None))[1].complete(HI).text == "Hello"


PRICED = {"price": {"input": 1e4, "output": 0}}


@pytest.mark.parametrize("framing", [{}, {"Content-Length": 9999, "Connection": "close"}])
def test_half_a_stream_is_not_free(connect, control, framing):
    half = events(list(chunks(say("Wrong answer")))[:2])
    half = replace(half, headers=half.headers | framing)
    _, client = connect(say("Hello"), half, say("Hello"), **PRICED)
    assert [client.complete(HI).usage.unpriced for _ in range(2)] == [0, 1]
    assert control.spent == 3


def uncounted(unstreamed):
    stream = events(list(chunks(say("Streamed"), usage=False)))
    return lambda request: stream if request.get("stream") else unstreamed


def test_a_priced_model_is_not_streamed_if_only_that_hides_its_usage(connect, control):
    control.max_cost = 100
    server, client = connect(uncounted(say("Hello")), **PRICED)
    assert [client.complete(HI).usage.cost for _ in range(2)] == [2, 1]
    assert [bool(request.get("stream")) for request in server.requests] == [True, False, False]
    assert (control.spent, control.stop_reason) == (3, None)


def test_one_stream_that_lost_its_usage_neither_stops_the_run_nor_streaming(connect, control):
    control.max_cost = 100
    lost = events(list(chunks(say("Hello")))[:-2])
    server, client = connect(say("Hello"), lost, say("Hello"), **PRICED)
    assert [client.complete(HI).usage.cost for _ in range(3)] == [1, 2, 1]
    assert [bool(request.get("stream")) for request in server.requests] == [True, True, False, True]


@pytest.mark.parametrize("unstreamed", [say("Hello") | {"usage": None}, refusal("Only streams.")])
def test_it_is_still_streamed_if_that_does_not_help(connect, unstreamed):
    server, client = connect(uncounted(unstreamed), **PRICED)
    replies = [client.complete(HI) for _ in range(2)]
    assert [(reply.text, reply.usage.unpriced) for reply in replies] == [("Streamed", 1)] * 2
    assert [bool(request.get("stream")) for request in server.requests] == [True, False, True]


def test_a_reply_that_is_too_odd_for_litellm_has_its_listed_price(serve, client_for):
    usage = client_for(serve(raw_call("f", [1])), "openai/gpt-4o").complete(HI).usage
    assert (usage.cost, usage.unpriced) == (pytest.approx((100 * 2.5 + 20 * 10) / 1e6), 0)


@pytest.mark.parametrize(
    "refused",
    [
        refusal("Your organization must be verified to stream this model."),
        refusal("Unrecognized request argument supplied: stream_options"),
        refusal("Cannot use tools with stream", 500),
        fail(422, {"detail": [{"msg": "Extra inputs", "loc": ["body", "stream_options"]}]}),
    ],
)
def test_a_server_that_cannot_stream_is_asked_to_once(connect, refused):
    server, client = connect(lambda r: refused if r.get("stream") else say("Hello"), attempts=1)
    assert [client.complete(HI).usage.input_tokens for _ in range(2)] == [100, 100]
    assert [bool(request.get("stream")) for request in server.requests] == [True, False, False]
    assert "stream_options" not in server.requests[-1]


def test_an_upstream_error_does_not_end_streaming(connect):
    server, client = connect(refusal("Upstream stream error", 500), say("Hello"))
    client.complete(HI)
    assert server.requests[-1]["stream"]


def test_a_server_may_ignore_the_request_for_a_stream(connect):
    assert connect(Response(200, say("Hello")))[1].complete(HI).text == "Hello"


def test_streaming_can_be_turned_off(connect):
    server, client = connect(say("Hello"), params={"stream": False})
    client.complete(HI)
    assert not server.requests[0].get("stream")


@pytest.mark.parametrize(
    "heads",
    [
        [{"index": 0, "id": "a"}, {"index": 1, "id": "b"}],
        [{"index": 0, "id": "a"}, {"index": 0, "id": "b"}],
        [{"id": ""}, {"id": ""}],
    ],
    ids=["by index", "by id", "by neither"],
)
def test_streamed_calls_stay_apart_and_keep_their_signatures(connect, heads):
    signed = {"extra_content": {"google": {"thought_signature": "abc"}}}
    parts = [
        part
        for n, head in enumerate(heads)
        for part in (
            head | signed | {"function": {"name": "f", "arguments": '{"n":'}},
            head | {"function": {"name": "f", "arguments": f"{n}}}"}},
        )
    ]
    reply = connect(stream_of(*({"tool_calls": [part]} for part in parts)))[1].complete(HI)
    assert [(each.name, each.args) for each in reply.tool_calls] == [
        ("f", {"n": n}) for n in (0, 1)
    ]
    assert signed.items() <= reply.message["tool_calls"][0].items()


def test_a_new_id_on_each_piece_does_not_split_a_call(connect):
    functions = [{"name": "f", "arguments": ""}, {"arguments": '{"n":'}, {"arguments": "1}"}]
    parts = [{"index": 0, "id": f"id{n}", "function": each} for n, each in enumerate(functions)]
    reply = connect(stream_of(*({"tool_calls": [part]} for part in parts)))[1].complete(HI)
    assert [(each.name, each.args) for each in reply.tool_calls] == [("f", {"n": 1})]


def test_thinking_parts_before_streamed_text_are_not_the_answer(connect):
    thinking = {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "41?"}]}]}
    stream = stream_of(thinking, {"content": "4"}, {"content": "2"}, finish_reason="stop")
    assert connect(stream)[1].complete(HI).text == "42"


def test_a_call_after_two_messages_of_a_response_is_not_lost(serve, client_for):
    def message(text):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        return {"type": "message", "id": text, "role": "assistant", "content": content}

    asking = {"type": "function_call", "id": "fc", "call_id": "c", "name": "f", "arguments": "{}"}
    output = [each | {"status": "completed"} for each in (message("One"), message("Two"), asking)]
    usage = {"input_tokens": 9, "output_tokens": 9, "total_tokens": 18}
    whole = {"id": "r", "created_at": 1, "status": "completed", "output": output, "usage": usage}
    server = serve(events([{"type": "response.completed", "response": whole}]))
    reply = client_for(server, "openai/responses/gpt-5.4").complete(HI, tools=TOOLS)
    assert [each.name for each in reply.tool_calls] == ["f"]
    assert re.fullmatch(r"One\s*Two", reply.text)


def claude(serve, client_for, script, model="claude-opus-4-6", **settings):
    server = serve(script)
    url = server.url.removesuffix("/v1")
    return server, client_for(server, f"anthropic/{model}", base_url=url, **settings)


def test_claudes_arguments_that_were_cut_off_are_not_run(serve, client_for):
    provider = strict.Messages(lambda turn: ("", [("f", {"text": "A long letter"})]))

    def cut_off(request):
        body = provider(request).body.replace('\\"}', "")
        return trickle(body.replace('"stop_reason": "tool_use"', '"stop_reason": "max_tokens"'))

    reply = claude(serve, client_for, cut_off)[1].complete(HI, tools=TOOLS)
    assert (reply.finish_reason, reply.tool_calls[0].args) == ("length", None)


def test_each_request_reads_the_last_one_from_the_cache_however_long_the_turn(serve, client_for):
    provider = strict.Messages(lambda turn: ("", [("f", {"n": n}) for n in range(30)]))
    _, client = claude(serve, client_for, provider)
    messages, sizes, cached = list(TALK), [0], []
    for _ in range(3):
        reply = client.complete(messages, tools=TOOLS)
        results = [
            {"role": "tool", "tool_call_id": c.id, "content": "ok"} for c in reply.tool_calls
        ]
        messages += [reply.message, *results]
        sizes.append(usage := reply.usage.input_tokens)
        cached.append(read := reply.usage.cached_tokens)
        dollars = read * 0.5 + (usage - read) * 6.25 + reply.usage.output_tokens * 25
        assert reply.usage.cost == pytest.approx(dollars / 1e6)
    assert cached == sizes[:-1]


def test_an_aliass_price_tells_claudes_writes_from_its_input(serve, client_for):
    provider = strict.Messages(lambda turn: ("Hello", []))
    _, client = claude(serve, client_for, provider, price={"input": 4e6, "output": 0})
    usage = client.complete(TALK, tools=TOOLS).usage
    assert usage.cost == pytest.approx(usage.input_tokens * 5)


def test_a_server_that_refuses_cache_marks_gets_them_once(serve, client_for):
    refused = refusal("messages.0.content.0.cache_control: Extra inputs are not permitted")
    server = serve(lambda request: refused if "cache_control" in str(request) else say("Hello"))
    client = client_for(server, "claude-like")
    client.complete(TALK), client.complete(TALK)
    assert [request["messages"] == TALK for request in server.requests] == [False, True, True]


def amazon_event(kind, payload):
    headers = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
        for name, value in [(b":event-type", kind.encode()), (b":message-type", b"event")]
    )
    body = headers + json.dumps(payload).encode()
    message = struct.pack(">II", len(body) + 16, len(headers))
    message += struct.pack(">I", zlib.crc32(message)) + body
    return message + struct.pack(">I", zlib.crc32(message))


def test_bedrock_streams_caches_and_keeps_signed_thinking(serve, client_for, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    deltas = [{"reasoningContent": {"text": "Hm."}}, {"reasoningContent": {"signature": "sig"}}]
    start = {"toolUse": {"toolUseId": "t1", "name": "f"}}
    usage = {"inputTokens": 10, "outputTokens": 20, "cacheReadInputTokens": 90, "totalTokens": 120}
    stream = [
        ("messageStart", {"role": "assistant"}),
        *(("contentBlockDelta", {"contentBlockIndex": 0, "delta": each}) for each in deltas),
        ("contentBlockStop", {"contentBlockIndex": 0}),
        ("contentBlockStart", {"contentBlockIndex": 1, "start": start}),
        ("contentBlockDelta", {"contentBlockIndex": 1, "delta": {"toolUse": {"input": '{"n":1}'}}}),
        ("contentBlockStop", {"contentBlockIndex": 1}),
        ("messageStop", {"stopReason": "tool_use"}),
        ("metadata", {"usage": usage, "metrics": {"latencyMs": 1}}),
    ]
    bodies = [b"".join(amazon_event(*each) for each in part) for part in (stream[:2], stream)]
    headers = {"Content-Type": "application/vnd.amazon.eventstream"}
    server = serve(*(Response(200, body, headers) for body in bodies))
    monkeypatch.setenv("BEDROCK_KEY", "dummy")
    model = "bedrock/global.anthropic.claude-opus-4-6-v1"
    client = client_for(
        server, model, key_env="BEDROCK_KEY", params={"aws_region_name": "us-east-1"}
    )
    reply = client.complete(TALK, tools=TOOLS)
    assert reply.tool_calls[0].args == {"n": 1}
    assert reply.usage == Usage(1, 100, 20, 90, pytest.approx((10 * 5 + 90 * 0.5 + 20 * 25) / 1e6))
    client.complete(
        [*TALK, reply.message, {"role": "tool", "tool_call_id": "t1", "content": "ok"}], tools=TOOLS
    )
    assert server.paths[0].endswith("/converse-stream")
    sent = json.dumps(server.requests[-1])
    assert (sent.count("cachePoint"), sent.count('"signature": "sig"')) == (3, 1)
    assert client.sent_parameters["reasoning_effort"] == "high"


def test_claude_on_vertex_streams_and_caches(serve, client_for, monkeypatch):
    provider = strict.Messages(lambda turn: ("Hello", []))
    server = serve(lambda r: provider(strict.without(r, "anthropic_version") | {"model": "m"}))
    place = {"vertex_project": "p", "vertex_location": "us-east5"}
    client = client_for(server, "vertex_ai/claude-opus-4-6", params=place)
    # Google's own sign-in would ask a metadata server.
    monkeypatch.setattr(clouds, "require_sign_in", lambda *args, **options: None)
    sign_in = "litellm.llms.vertex_ai.vertex_llm_base.VertexBase"
    monkeypatch.setattr(f"{sign_in}._ensure_access_token", lambda *args, **options: ("dummy", "p"))
    monkeypatch.setattr(f"{sign_in}.load_auth", None)

    first, second = (client.complete(TALK, tools=TOOLS).usage for _ in range(2))
    assert (first.cached_tokens, second.cached_tokens) == (0, first.input_tokens)
    assert 0 < second.cost < first.cost
    assert server.paths[0].endswith(":streamRawPredict")


def ollama_lines(*messages, done=True):
    lines = [{"message": {"role": "assistant"} | each, "done": False} for each in messages]
    end = {"done": True, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 20}
    lines += [{"message": {"role": "assistant", "content": ""}} | end] * done
    body = "".join(json.dumps({"model": "fake"} | line) + "\n" for line in lines)
    return Response(200, body, {"Content-Type": "application/x-ndjson"})


@pytest.fixture
def ollama(serve, client_for, monkeypatch):
    def connect(*replies):
        pending = list(replies)
        # litellm also asks the server about the model, at this variable's address.
        server = serve(lambda request: pending.pop(0) if "messages" in request else {})
        monkeypatch.setenv("OLLAMA_API_BASE", url := server.url.removesuffix("/v1"))
        return client_for(server, "ollama_chat/fake", base_url=url)

    return connect


def test_ollamas_own_stream_is_read(ollama):
    asking = [{"tool_calls": [{"function": {"name": "f", "arguments": {"n": n}}}]} for n in (1, 2)]
    said = [{"content": "", "thinking": "Hm."}, {"content": "I "}, {"content": "look."}]
    reply = ollama(ollama_lines(*said, *asking)).complete(HI, tools=TOOLS)
    assert (reply.text, [c.args for c in reply.tool_calls]) == ("I look.", [{"n": 1}, {"n": 2}])
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (100, 20)


def test_half_of_ollamas_stream_is_asked_for_again(ollama):
    client = ollama(ollama_lines({"content": "Wro"}, done=False), ollama_lines({"content": "Hi"}))
    assert client.complete(HI).text == "Hi"


def test_an_error_in_ollamas_stream_is_read(ollama):
    error = '{"error": "error parsing tool call: raw=\'{\'"}\n'
    start = ollama_lines({"content": "", "thinking": "Hm."}, done=False)
    with pytest.raises(MalformedOutput):
        ollama(*[replace(start, body=start.body + error)] * 5).complete(HI, tools=TOOLS)


HIGH, GREEDY = {"reasoning_effort": "high"}, {"temperature": 0}
LOCAL = "http://127.0.0.1:1/v1"


@pytest.mark.parametrize(
    ("model", "role", "params", "sent"),
    [
        ("openai/gpt-5.4", "agent", {}, HIGH),
        ("openai/gpt-5.4", "judge", {}, GREEDY),
        ("openai/gpt-5.4", "agent", {"reasoning_effort": None}, GREEDY),
        ("openai/gpt-5.4", "agent", {"reasoning_effort": "low"}, {"reasoning_effort": "low"}),
        ("openai/gpt-5.4", "agent", GREEDY, GREEDY),
        ("openai/gpt-5.4", "agent", GREEDY | HIGH, HIGH),
        ("openai/gpt-4o", "agent", {}, GREEDY),
        ("anthropic/claude-opus-4-6", "judge", {}, GREEDY),
        ("anthropic/claude-opus-4-7", "judge", {}, {}),
        ("anthropic/claude-haiku-4-5", "agent", {}, HIGH | {"max_tokens": 64000}),
        ("gemini/gemini-3-flash-preview", "judge", {}, {}),
        ("gemini/gemini-2.5-flash", "agent", {}, {}),
        ("openrouter/google/gemini-3-flash-preview", "agent", {}, HIGH),
        ("gemini-3-flash-preview", "agent", {}, {}),
        ("moonshot/kimi-k2.5", "agent", GREEDY, {}),
    ],
)
def test_each_model_is_used_as_its_maker_says(control, model, role, params, sent):
    config = ModelConfig({"m": {"model": model, "base_url": LOCAL, "params": params}})
    assert ModelClient(config.resolve("m", role), control).parameters_at(0) == sent


@pytest.mark.parametrize("model", ["moonshot/kimi-k2.5", "gemini-3-pro", "openai/gpt-4o"])
def test_the_record_has_what_the_server_got(serve, client_for, model):
    server = serve(say("Hello"))
    client = client_for(server, model)
    client.complete(HI)
    got = strict.without(server.requests[0], "model", "messages", "stream", "stream_options")
    assert client.sent_parameters == got


def test_a_refused_effort_is_dropped_unless_the_user_chose_it(serve, client_for):
    refused = refusal("`reasoning_effort` must be one of `none` or `default`")
    server = serve(lambda request: refused if "reasoning_effort" in request else call("f"))
    client = client_for(server, "cerebras/gpt-oss-120b")
    client.complete(HI)
    assert client.sent_parameters == {}
    with pytest.raises(ProviderError, match="must be one of"):
        client_for(server, "cerebras/gpt-oss-120b", params=HIGH).complete(HI)


def test_one_model_in_two_roles_has_two_records_and_one_limit(control):
    config = ModelConfig({"m": {"model": "openai/gpt-5.4", "base_url": LOCAL}})
    agent, judge = map(
        ModelClients(control).of, [config.resolve("m", r) for r in ("agent", "judge")]
    )
    assert (agent.sent_parameters, judge.sent_parameters) == (HIGH, GREEDY)
    assert agent.sender is judge.sender


def test_mistrals_address_is_read_from_its_variable(serve, control, monkeypatch):
    server = serve(say("Hello"))
    monkeypatch.setenv("MISTRAL_API_KEY", "dummy")
    # litellm falls back on the second, so that even a failure stays on this machine.
    monkeypatch.setenv("MISTRAL_API_BASE", server.url)
    monkeypatch.setenv("MISTRAL_AZURE_API_BASE", LOCAL)
    spec = ModelConfig().resolve("mistral/mistral-large-latest", "agent")
    assert ModelClient(spec, control).complete(HI).text == "Hello"


@pytest.mark.parametrize(("rate", "dollars"), [({}, 60 * 2.5), ({"cache_write": 3}, 60 * 3)])
def test_writing_to_the_cache_has_its_own_price(connect, rate, dollars):
    reply = say("Hello")
    reply["usage"]["prompt_tokens_details"] = {"cache_write_tokens": 60}
    _, client = connect(reply, price={"input": 2, "output": 0} | rate)
    assert client.complete(HI).usage.cost == pytest.approx((40 * 2 + dollars) / 1e6)


def test_openrouters_fee_is_not_the_whole_cost_with_a_key_of_ones_own(connect):
    reply = say("Hello")
    reply["usage"] |= {
        "cost": 0.5,
        "is_byok": True,
        "cost_details": {"upstream_inference_cost": 10},
    }
    assert connect(reply)[1].complete(HI).usage.cost == 10.5


def test_only_a_server_that_states_its_cost_needs_no_price_under_a_budget(control):
    control.max_cost = 1
    clients, config = ModelClients(control), ModelConfig()
    assert not clients.of(config.resolve("a/b@https://openrouter.ai/api/v1", "agent")).has_price()
    with pytest.raises(InputError, match="price"):
        clients.of(config.resolve(f"a/b@{LOCAL}", "agent"))


def test_litellms_list_prices_a_write_for_an_hour():
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 1000}
    usage["cache_creation"] = {"ephemeral_1h_input_tokens": 400}
    cost = listed_cost("claude-opus-4-6", WIRES["messages"].usage(usage))
    assert cost == pytest.approx((600 * 6.25 + 400 * 10) / 1e6)
