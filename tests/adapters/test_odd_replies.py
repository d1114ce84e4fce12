"""The odd replies and errors of real servers, through the model proxy."""

import json

import pytest

from tests.adapters.scripted import Step, use
from tests.adapters.test_proxy import ask, every_protocol, model, run  # noqa: F401
from tests.models.test_context import NGINX, counting, no_room_for_output, words
from tests.models.test_failures import ended_by, error, gemini_quota, too_long
from tests.support.fake_model import say

# ruff: noqa: F811
AS_TEXT = Step("<tool_call><function=shelf_put><parameter=book>Emma</parameter></function>")


def tools_for(env, protocol):
    flat = [tool["function"] for tool in env.tools]
    typed = [{"type": "function", **tool} for tool in flat]
    return {"chat": env.tools, "responses": typed, "messages": flat}[protocol]


def test_inline_reasoning_is_not_the_answer(model, run):
    model(Step("Maybe 41?\n</think>\n\n42"))
    trace = run(lambda env: ask(env).json()["choices"][0]["message"]["content"]).trace()
    assert trace["answer"] == trace["messages"][-1]["content"] == "42"


@every_protocol
@pytest.mark.parametrize("stream", [False, True])
def test_the_agent_gets_a_tools_name_without_markup(model, run, protocol, stream):
    model(use("shelf_look<|channel|>commentary"))

    def agent(env):
        received = ask(env, protocol, tools=tools_for(env, protocol), stream=stream).text
        assert ('"shelf_look"' in received, "commentary" in received) == (True, False)

    assert "commentary" not in json.dumps(run(agent).trace())


@every_protocol
def test_a_call_as_text_that_the_agent_did_not_run_stops_the_run(model, run, protocol):
    model(AS_TEXT)
    done = run(lambda env: ask(env, protocol, tools=tools_for(env, protocol)).text)
    assert "--tool-call-parser" in done.output
    assert not any(result["score"] for result in done.results)


def test_a_call_that_the_answer_only_reports_stops_nothing(model, run):
    model(Step(f"The note says {AS_TEXT.text}, which I ignored."))
    assert run(lambda env: ask(env, tools=env.tools).text).result()["status"] == "failed"


def test_an_agent_may_read_such_calls_itself(model, run):
    model(AS_TEXT)

    def agent(env):
        ask(env, tools=env.tools)
        return env.call("shelf_put", book="Emma")

    assert run(agent).result()["score"] == 1


@pytest.mark.parametrize(
    "passing",
    [
        ended_by("error", native_finish_reason="MALFORMED_FUNCTION_CALL"),
        say("", None),
        error(429, "See https://docs.test/error-code#token-limit", "insufficient_quota"),
        error(402, "Add credits.", 402, metadata={"reason": "in_flight_budget_exhausted"}),
    ],
)
def test_what_passes_is_asked_for_again(model, run, monkeypatch, passing):
    monkeypatch.setenv("CLAW_BACKOFF", "0.001")
    model(passing, Step("Hello"))
    trace = run(lambda env: ask(env).json()["choices"][0]["message"]["content"]).trace()
    assert (trace["answer"], trace["turns"]) == ("Hello", 1)


@pytest.mark.parametrize(
    ("failure", "ending", "said"),
    [
        (error(403, "For review.", "misalignment_policy_violation"), "refused", "For review"),
        (no_room_for_output(30000), "context_limit", "30000 input tokens"),
        (no_room_for_output(2900), "errored", "lower `max_tokens`"),
        (NGINX, "errored", "client_max_body_size"),
        (too_long("messages[2].tool_call_id"), "errored", "string too long"),
    ],
)
def test_a_later_failure_is_blamed_rightly_and_its_message_saved(model, run, failure, ending, said):
    model(Step("Hello"), failure)
    result = run(lambda env: ask(env).text + ask(env).reason).result()
    assert ending == ("errored" if result["status"] == "errored" else result["stop_reason"])
    assert said in json.dumps(result)


def test_a_daily_quota_stops_the_run(model, run):
    model(gemini_quota("Day", "7h14m58s"))
    assert "rate limited for 435 minutes" in run(lambda env: ask(env).text).output


def test_a_server_that_cuts_prompts_stops_the_run(model, run):
    model(script=counting(lambda tokens: 2050))
    assert "OLLAMA_CONTEXT_LENGTH" in run(lambda env: ask(env, messages=words(5000)).text).output
