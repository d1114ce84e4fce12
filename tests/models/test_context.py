"""Servers that are set up smaller than their model, on both transports."""

import json

import pytest

from pytest_claw.errors import ProviderError, RunStopped
from pytest_claw.models.context import TruncationCheck
from pytest_claw.models.replies.reply import ContextOverflow
from tests.support.fake_model import call, fail, say, turn

NGINX = fail(413, "<html><title>413 Request Entity Too Large</title><center>nginx</center></html>")
WORDINGS = [
    "'max_tokens' or 'max_completion_tokens' is too large: {1}. This model's maximum context "
    "length is 32768 tokens and your request has {0} input tokens ({1} > 32768 - {0}).",
    "This model's maximum context length is 32768 tokens. However, you requested 40000 tokens "
    "({0} in the messages, {1} in the completion).",
    "input length and `max_tokens` exceed context limit: {0} + {1} > 32768",
]


def words(count):
    return [{"role": "user", "content": "tea " * count}]


def no_room_for_output(prompt, wording=WORDINGS[0]):
    return fail(400, {"error": {"message": wording.format(prompt, 40000 - prompt)}})


def counting(count):
    """A server that reports `count(tokens)` for a prompt of so many tokens."""

    def script(request):
        tokens = len(json.dumps(request.get("messages") or request["input"]).split())
        counted = count(tokens)
        usage = counted and {"prompt_tokens": counted, "completion_tokens": 1}
        return say("Hello") | {"usage": usage}

    return script


@pytest.mark.parametrize("wording", WORDINGS)
def test_too_large_a_max_tokens_is_an_overflow_only_near_the_context(connect, wording):
    _, client = connect(no_room_for_output(2900, wording), no_room_for_output(30000, wording))
    with pytest.raises(ProviderError, match=r"2900.*lower `max_tokens`"):
        client.complete(words(1))
    with pytest.raises(ContextOverflow) as overflow:
        client.complete(words(1))
    assert not overflow.value.in_doubt


def test_a_gateways_413_is_an_outage_unless_the_conversation_may_fill_a_context(connect):
    _, client = connect(NGINX)
    with pytest.raises(ProviderError, match=r"Entity Too Large.*client_max_body_size"):
        client.complete(words(2900))
    with pytest.raises(ContextOverflow) as overflow:
        client.complete(words(250_000))
    assert overflow.value.in_doubt


def test_a_413_is_weighed_against_the_models_listed_context(serve, client_for):
    with pytest.raises(ProviderError, match="client_max_body_size"):
        client_for(serve(NGINX), "openai/gpt-4.1").complete(words(250_000))
    with pytest.raises(ContextOverflow) as overflow:
        client_for(serve(NGINX), "openai/gpt-4o").complete(words(250_000))
    assert not overflow.value.in_doubt


def test_only_the_providers_own_413_asks_for_fewer_pictures(connect):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    _, client = connect(fail(413, {"error": {"type": "request_too_large"}}), NGINX)
    for expected in (ContextOverflow, ProviderError):
        with pytest.raises(expected):
            client.complete([{"role": "user", "content": [picture]}])


def test_a_server_that_cuts_prompts_stops_the_run(connect, control):
    _, client = connect(counting(lambda tokens: tokens if tokens < 4096 else 2050))
    client.complete(words(4000))
    with pytest.raises(RunStopped):
        client.complete(words(4200))
    assert "to 2,050 tokens" in control.stop_reason
    assert "OLLAMA_CONTEXT_LENGTH" in control.stop_reason


@pytest.mark.parametrize("left", [32768, 16386, 1500], ids=["all", "half", "the last messages"])
def test_filling_a_large_context_is_the_agents_doing_however_it_is_cut(connect, control, left):
    _, client = connect(counting(lambda tokens: tokens if tokens < 32768 else left))
    with pytest.raises(ContextOverflow, match="silently cuts"):
        client.complete(words(60_000))
    assert control.stop_reason is None


def dropping_old_messages(request):
    """As Ollama does. Dense text fills its context long before the count looks low."""
    sizes = [len(message["content"]) // 3 for message in request["messages"]]
    while 1500 + sum(sizes) > 4096:
        sizes.pop(0)
    return say("Hello") | {"usage": {"prompt_tokens": 1500 + sum(sizes), "completion_tokens": 1}}


def test_the_first_message_that_is_dropped_stops_the_run(connect):
    server, client = connect(dropping_old_messages)
    messages = words(600)
    for _ in range(3):
        messages = [*messages, client.complete(messages).message, *words(600)]
    assert len(server.requests) == 3
    with pytest.raises(RunStopped, match="OLLAMA_CONTEXT_LENGTH"):
        client.complete(messages)


def test_a_count_that_falls_with_the_reasoning_of_earlier_turns_is_no_alarm(connect):
    server, client = connect(counting(lambda tokens: tokens + (3000 if tokens < 2100 else 0)))
    first = client.complete(words(2000))
    assert client.complete([*words(2000), first.message, *words(200)]).text == "Hello"
    assert len(server.requests) == 3


def test_a_probe_that_fails_does_not_clear_the_server(connect):
    cut = counting(lambda tokens: 2050)({"messages": words(1)})
    _, client = connect(cut, fail(503), cut)
    with pytest.raises(RunStopped):
        client.complete(words(5000)), client.complete(words(5000))


@pytest.mark.parametrize(
    "asked",
    [
        {"messages": [*words(9000), {"role": "assistant", "content": [{"type": "compaction"}]}]},
        {"input": [*words(9000), {"type": "compaction", "encrypted_content": "abc"}]},
    ],
)
def test_a_history_that_the_agent_had_compacted_was_not_cut(asked):
    assert not TruncationCheck().was_cut(asked, 2050, lambda probe: 2050)


@pytest.mark.parametrize(
    ("count", "requests"),
    [(lambda n: None, 4), (lambda n: n, 4), (lambda n: 12, 4), (lambda n: n - 7000, 5)],
    ids=["no_usage", "all", "nearly_all_cached", "only_uncached"],
)
def test_a_low_count_alone_is_no_alarm(connect, count, requests):
    server, client = connect(counting(count))
    for size in range(9000, 9400, 100):
        assert client.complete(words(size)).text == "Hello"
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("failure", "status", "said"),
    [
        (NGINX, "errored", "nginx"),
        (no_room_for_output(2900), "errored", "2900 input tokens"),
        (no_room_for_output(30000), "failed", "30000 input tokens"),
    ],
)
def test_the_servers_message_is_saved(project, failure, status, said):
    project.task()
    model = project.model(lambda request: failure if turn(request) else call("shelf_look"))
    result = project.run(model.option, "--claw-trials=1").result()
    assert (result["status"], said in json.dumps(result)) == (status, True)
