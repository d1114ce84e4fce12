"""Who gets the blame for a failed call, on both transports."""

import socket
import threading
import time
import traceback
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from pytest_claw.control import RunControl
from pytest_claw.errors import InputError, Outage, ProviderError, RunStopped
from pytest_claw.models.client import ModelClient
from pytest_claw.models.replies.failures import Kind, classify
from pytest_claw.models.replies.reply import (
    ContentRefused,
    ContextOverflow,
    ImagesRefused,
    MalformedOutput,
)
from tests.support.fake_model import completion, events, fail, say, stall

HI = [{"role": "user", "content": "Hi"}]
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


def error(status, message, code=None, headers=None, **more):
    return fail(status, {"error": {"message": message, "code": code, **more}}, headers)


def too_long(field):
    words = f"Invalid '{field}': string too long. Expected a string with maximum length 40."
    return error(400, words, "string_above_max_length", param=field)


def gemini_quota(period, wait):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
    words = f"You exceeded your current quota.\nPlease retry in {wait}."
    return fail(429, [{"error": {"code": 429, "message": words, "details": details}}])


@pytest.mark.parametrize(
    "reply",
    [
        error(401, "Who are you?"),
        error(402, "Pay up."),
        error(403, "Not for you."),
        error(429, "Something new.", "insufficient_quota"),
        error(400, "Your credit balance is too low to access the API."),
        error(404, "The model `fake` does not exist.", "model_not_found"),
        error(400, "fake is not a valid model ID"),
        error(429, "Daily limit.", headers={"Retry-After": 7200}),
        error(429, "You have reached your API usage limits.", type="rate_limit_error"),
        error(429, "Your prepayment credits are depleted.", 429),
        gemini_quota("Day", "7h14m58s"),
        gemini_quota("Day", "21.5s"),
        fail(404, "<html>Not Found</html>"),
        {"error": {"code": 402, "message": "Pay up."}},
    ],
)
def test_a_dead_key_or_unknown_model_stops_the_run(connect, control, reply):
    server, client = connect(reply)
    for _ in range(2):
        with pytest.raises(RunStopped) as stopped:
            client.complete(HI)
    assert control.stop_reason == str(stopped.value)
    assert control.stop_reason.startswith("m ")
    assert len(server.requests) == 1 + ("HTTP 401" in control.stop_reason)


def test_a_key_that_dies_mid_trial_stops_the_run(connect):
    server, client = connect(say("Hello"), error(401, "Revoked."))
    client.complete(HI)
    with pytest.raises(RunStopped, match="Revoked"):
        client.complete(HI)
    assert len(server.requests) == 1 + 5


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_server_that_has_answered_may_just_be_restarting(connect, status):
    _, client = connect(say("One"), fail(status), say("Two"))
    assert [client.complete(HI).text for _ in range(2)] == ["One", "Two"]


def test_retry_after_is_obeyed_and_not_counted_as_the_agents_time(connect):
    times = []

    def script(request):
        times.append(time.monotonic())
        return say("Hello") if len(times) > 1 else fail(429, headers={"Retry-After": "0.3"})

    _, client = connect(script)
    reply = client.complete(HI)
    assert times[1] - times[0] >= 0.3
    assert reply.seconds <= time.monotonic() - times[0] - 0.3


def test_the_wait_may_be_a_date_or_in_the_message():
    assert classify(429, "Quota exceeded. Please retry in 36.5s.").retry_after == 36.5
    assert classify(429, "Please try again in 7m12.5s.").retry_after == 432.5
    assert classify(429, "Please try again in 20ms.").retry_after == 0.02
    date = formatdate(time.time() + 100, usegmt=True)
    assert 50 < classify(429, "", {"Retry-After": date}).retry_after <= 100
    assert classify(429, "", {"Retry-After": "soon"}).retry_after is None


def test_endless_503_errors_after_exactly_the_attempts(connect, control):
    server, client = connect(fail(503), attempts=4)
    with pytest.raises(ProviderError, match=r"m failed 4 times \(HTTP 503: Scripted"):
        client.complete(HI)
    assert len(server.requests) == 4 + 1  # The last asks whether the server is up at all.
    assert "It has never answered" in control.stop_reason


def test_by_default_endless_503_takes_under_twenty_seconds(connect, control, monkeypatch):
    monkeypatch.delenv("CLAW_BACKOFF")
    waits = []
    monkeypatch.setattr(control, "sleep", waits.append)
    with pytest.raises(ProviderError):
        connect(fail(503))[1].complete(HI)
    assert 11 < sum(waits) < 19


def test_rate_limits_do_not_use_up_attempts(connect):
    # Gemini's wording for a limit per minute, which is OpenAI's for an empty account.
    limited = error(429, "You exceeded your current quota, please check your plan and billing.")
    _, client = connect(*[limited] * 5, say("Hello"), attempts=2)
    assert client.complete(HI).text == "Hello"


@pytest.mark.parametrize(
    "limited",
    [
        error(402, "Add credits.", 402, metadata={"reason": "in_flight_budget_exhausted"}),
        error(402, "Not now.", headers={"Retry-After": "0.01"}),
        error(429, "See https://docs.test/error-code#token-limit", "insufficient_quota"),
        gemini_quota("Minute", "0.01s"),
        events([{"error": {"code": "rate_limit_exceeded", "message": "Try again in 11ms."}}]),
        events([{"error": {"type": "rate_limit_error", "message": "Reduce the prompt length."}}]),
        events([{"error": {"code": "429", "message": "Slow down."}}]),
    ],
)
def test_a_limit_that_passes_is_waited_out_whatever_it_is_called(connect, limited):
    _, client = connect(limited, limited, say("Hello"), attempts=1)
    assert client.complete(HI).text == "Hello"


@pytest.mark.parametrize("field", ["messages[2].tool_calls[0].id", "input[4].call_id"])
def test_a_call_id_that_is_too_long_is_no_overflow(connect, field):
    with pytest.raises(ProviderError, match="string too long"):
        connect(too_long(field))[1].complete(HI)


def test_an_accounts_allowance_is_no_overflow_within_a_stream_either(connect):
    words = "Request too large for gpt-5.4 on tokens per min (TPM): Limit 30000, Requested 31000."
    stream = events([{"error": {"code": "rate_limit_exceeded", "message": words}}])
    with pytest.raises(ProviderError, match="tokens per min"):
        connect(stream)[1].complete(HI)


def test_a_response_that_failed_on_a_rate_limit_uses_up_no_attempt(serve, client_for):
    limit = {"code": "rate_limit_exceeded", "message": "Please try again in 11ms."}
    failed = {"id": "r", "status": "failed", "error": limit, "output": []}
    server = serve(events([{"type": "response.failed", "response": failed}]), error(401, "Enough."))
    with pytest.raises(RunStopped, match="Enough"):
        client_for(server, "openai/responses/gpt-5.4", attempts=1).complete(HI)


def ended_by(reason, **more):
    reply = completion({"content": None}, reason)
    reply["choices"][0] |= more
    return reply


@pytest.mark.parametrize(
    "garbled",
    [
        error(400, "Adjust your prompt.", "tool_use_failed"),
        error(500, "Failed to parse tool call arguments as JSON"),
        ended_by("function_call_filter: MALFORMED_FUNCTION_CALL"),
        ended_by("error", native_finish_reason="MALFORMED_FUNCTION_CALL"),
        ended_by("stop", native_finish_reason="UNEXPECTED_TOOL_CALL"),
        ended_by("malformed_tool_use"),
        ended_by("tool_calls"),
    ],
)
def test_a_reply_that_the_server_could_not_parse_is_asked_for_three_times(connect, garbled):
    server, client = connect(garbled, garbled, say("Hello"), garbled)
    assert client.complete(HI).text == "Hello"
    with pytest.raises(MalformedOutput):
        client.complete(HI)
    assert len(server.requests) == 6


def test_every_billed_attempt_counts_toward_the_trial(connect, control):
    garbled = ended_by("malformed_tool_use")
    _, client = connect(garbled, fail(503), say("Hi"), garbled, price={"input": 1e4, "output": 0})
    assert client.complete(HI).usage.cost == 2
    with pytest.raises(MalformedOutput) as stop:
        client.complete(HI)
    assert (stop.value.usage.cost, control.spent) == (3, 5)


@pytest.mark.parametrize("reason", ["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"])
def test_so_is_geminis_own(serve, client_for, reason):
    usage = {"promptTokenCount": 9, "totalTokenCount": 9}
    server = serve({"candidates": [{"finishReason": reason, "index": 0}], "usageMetadata": usage})
    with pytest.raises(MalformedOutput, match=reason):
        client_for(server, "gemini/fake").complete(HI)
    assert len(server.requests) == 3


def test_endless_rate_limits_end_in_an_error(connect, monkeypatch):
    monkeypatch.setenv("CLAW_BACKOFF", "0.00001")
    server, client = connect(fail(429))
    with pytest.raises(ProviderError, match="HTTP 429"):
        client.complete(HI)
    assert len(server.requests) > 15


def test_an_endpoint_backs_off_as_a_whole_and_apart_from_others(serve, client_for, control):
    paused = threading.Event()
    control._publish = lambda event: paused.set()
    limited = serve(fail(429, headers={"Retry-After": 600}))
    stopped = []

    def ask():
        with pytest.raises(RunStopped):
            client_for(limited).complete(HI)
        stopped.append(True)

    first, second = threading.Thread(target=ask), threading.Thread(target=ask)
    first.start()
    assert paused.wait(30)
    second.start()
    assert client_for(serve(say("Hello"))).complete(HI).text == "Hello"
    control.stop("Ctrl-C")
    first.join(), second.join()
    assert (len(limited.requests), stopped) == (1, [True, True])


def test_a_stall_is_retried_and_then_an_error(connect, control):
    def script(request):
        return stall() if request["messages"] == HI and len(server.requests) > 1 else say("Up")

    server, client = connect(script, timeout=60, attempts=2)
    client.complete(HI)
    with pytest.raises(ProviderError, match=r"failed 2 times \(no reply within 0.3 s"):
        ModelClient(client.spec, RunControl(), time_scale=0.005).complete(HI)
    assert len(server.requests) > 1


@pytest.mark.parametrize("model", ["fake", "openai/fake"])
def test_a_reply_that_trickles_for_ever_times_out(client_for, model):
    def trickle():
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
            while not done.wait(0.02):
                try:
                    connection.sendall(b" ")
                except ConnectionError:
                    return

    done = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, daemon=True).start()
        server = SimpleNamespace(url=f"http://127.0.0.1:{listener.getsockname()[1]}/v1")
        with pytest.raises(ProviderError, match="no reply within"):
            client_for(server, model, timeout=0.3, attempts=1).complete(HI)
        done.set()


@pytest.mark.parametrize("model", ["fake", "openai/fake"])
def test_a_server_that_is_down_is_an_outage(client_for, model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = SimpleNamespace(url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        with pytest.raises(ProviderError, match=r"failed 2 times .*onnect"):
            client_for(server, model, attempts=2).complete(HI)


@pytest.mark.parametrize(
    ("reply", "stop"),
    [
        (error(400, "Zu viel Text.", "context_length_exceeded"), ContextOverflow),
        (error(413, "The input exceeds the context window."), ContextOverflow),
        (error(403, "Stopped for review.", "misalignment_policy_violation"), ContentRefused),
        (error(400, "This was flagged.", "cyber_policy"), ContentRefused),
        ({"error": {"message": "This was flagged.", "code": "bio_policy"}}, ContentRefused),
        (too_long("messages[3].content"), ContextOverflow),
        (error(400, "Try again.", "content_policy_violation"), ContentRefused),
        (completion({"content": None}, "content_filter"), ContentRefused),
        ({"error": {"message": "Too much.", "code": "context_length_exceeded"}}, ContextOverflow),
    ],
)
def test_what_the_agent_can_cause_is_no_outage_and_is_not_retried(connect, reply, stop):
    server, client = connect(reply)
    with pytest.raises(stop) as stopped:
        client.complete(HI)
    assert not isinstance(stopped.value, Outage)
    assert len(server.requests) == 1


def test_an_overflow_under_load_is_retried_before_it_is_believed(connect):
    full = error(500, "Context size has been exceeded.")
    _, client = connect(full, say("Hello"), full)
    assert client.complete(HI).text == "Hello"
    with pytest.raises(ContextOverflow):
        client.complete(HI)


def test_a_refusal_still_counts_toward_the_cost(connect, control):
    _, client = connect(completion({}, "content_filter"), price={"input": 1e4, "output": 0})
    with pytest.raises(ContentRefused) as refused:
        client.complete(HI)
    assert refused.value.usage.cost == control.spent == 1


def test_images_are_blamed_only_when_there_are_some(connect):
    _, client = connect(error(400, "image input is not supported"))
    with pytest.raises(ImagesRefused):
        client.complete([{"role": "user", "content": [PICTURE]}])
    with pytest.raises(ProviderError):
        client.complete(HI)


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, "prompt is too long: 210000 tokens > 200000 maximum", Kind.OVERFLOW),
        (400, "This model's maximum context length is 8192 tokens.", Kind.OVERFLOW),
        (400, "The input token count (9) exceeds the maximum number of tokens", Kind.OVERFLOW),
        (400, {"error": {"type": "exceed_context_size_error"}}, Kind.OVERFLOW),
        (400, "Invalid 'messages': array too long. Expected an array", Kind.OVERFLOW),
        (400, "Invalid 'tools': array too long. Expected an array", Kind.REJECTED),
        (400, "At most 4 image(s) may be provided in one request.", Kind.OVERFLOW),
        (400, [{"error": {"message": "API key not valid."}}], Kind.DEAD_KEY),
        (400, "This model's maximum prompt length is 131072", Kind.OVERFLOW),
        (429, "Quota exceeded for 'Requests per day per user'", Kind.DEAD_KEY),
        (429, "Limit on requests per day. Please try again in 8.64s.", Kind.RATE_LIMIT),
        (500, "Failed to parse input at pos 23: maximum context length", Kind.MALFORMED),
        (400, "Failed to parse tool call: in-flight requests", Kind.MALFORMED),
        (403, "Your input was flagged for violence", Kind.REFUSED),
        (500, "error parsing tool call: raw='insufficient_quota'", Kind.MALFORMED),
        # Outages whose words resemble an agent's doing.
        (500, "context deadline exceeded", Kind.TRANSIENT),
        (500, "Max retries exceeded: context canceled", Kind.TRANSIENT),
        (500, "<html>Our content policy. Request too large?</html>", Kind.TRANSIENT),
        (503, "No replica for this maximum context length", Kind.TRANSIENT),
        (429, "Rate limit reached. Reduce the length of the prompt.", Kind.RATE_LIMIT),
        (413, "Request too large for model `m` on tokens per minute (TPM)", Kind.REJECTED),
        (429, "Request too large for m on tokens per min (TPM): Limit 30000", Kind.REJECTED),
        # An agent's words, quoted back.
        (400, {"error": {"message": "Bad.", "failed_generation": "no credits"}}, Kind.REJECTED),
        (400, "[{'msg': 'Field required', 'input': 'invalid api key'}]", Kind.REJECTED),
    ],
)
def test_wording(status, body, kind):
    assert classify(status, body).kind is kind


def test_an_unknown_400_errors_the_trial_at_once(connect, control):
    server, client = connect(error(400, "Unknown parameter: 'colour'."))
    with pytest.raises(ProviderError, match=r"rejected the request .*colour"):
        client.complete(HI)
    assert (len(server.requests), control.stop_reason) == (1, None)


@pytest.mark.parametrize(
    "reply",
    [
        say("") | {"choices": []},
        say("") | {"choices": [{"index": 0, "finish_reason": "stop"}]},
        {"error": {"message": "Upstream went away."}},
        {"error": {"message": "Upstream went away.", "code": 502}},
        fail(200, "<html>Gateway</html>", {"Content-Type": "text/html"}),
        fail(200, ""),
        fail(200, '{"choices": [{"message": {"content": "Hal'),
        say("Half an ans", "error"),
        say("", None),
    ],
)
def test_a_200_without_an_answer_is_retried_and_then_an_error(connect, reply):
    server, client = connect(reply, attempts=2)
    with pytest.raises(ProviderError, match="failed 2 times"):
        client.complete(HI)
    assert [request["messages"] for request in server.requests].count(HI) == 2


def test_no_message_or_traceback_shows_the_key_or_a_control_character(connect, monkeypatch):
    monkeypatch.setenv("MINE", secret := "sk-very-secret")
    _, client = connect(error(500, f"Bad \x1b[2J \ud800 {secret}"), key_env="MINE")
    with pytest.raises(ProviderError, match="hidden") as failed:
        client.complete(HI)
    assert secret not in "".join(traceback.format_exception(failed.value))
    assert str(failed.value).isprintable()


@pytest.mark.parametrize("value", ["many", "0", "nan"])
def test_a_bad_setting_names_its_variable(serve, client_for, monkeypatch, value):
    monkeypatch.setenv("CLAW_ATTEMPTS", value)
    with pytest.raises(InputError, match="CLAW_ATTEMPTS must be a number"):
        client_for(serve(say("")))
