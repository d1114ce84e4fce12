"""Tries one model for `claw doctor`, with each kind of request that a run makes."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from pytest_claw.agents.pictures import sight_test
from pytest_claw.control import RunControl
from pytest_claw.errors import ClawError, RunStopped
from pytest_claw.evidence.trace import Message
from pytest_claw.grading.judge import VERDICT_SCHEMA
from pytest_claw.grading.verdicts import parse_verdict
from pytest_claw.models.client import ModelClient
from pytest_claw.models.context import CONTEXT_SETTINGS, SMALLEST_CONTEXT
from pytest_claw.models.replies.reply import ContextOverflow, ImagesRefused
from pytest_claw.models.sender import PARSER_SETTINGS
from pytest_claw.models.spec import ModelSpec
from pytest_claw.toolspec import ToolSpec

Status = Literal["ok", "absent", "weak", "FAIL"]
"""`absent` is for what only some tasks or commands need, and `weak` for the model's own miss."""

LONG_PROMPT_TOKENS = 12_000
"""Above the contexts that servers have by default, and still only cents."""

_LOCKER = ToolSpec(
    "locker_code",
    "Look up the code that opens a locker.",
    {"type": "object", "properties": {"locker": {"type": "integer"}}, "required": ["locker"]},
)
_GREETING: Message = {"role": "user", "content": "Reply with the word OK."}
_QUESTION: Message = {"role": "user", "content": "Look up the code of locker 7, and tell me it."}
_TEMPLATE = "Give the server a template with tools, such as llama.cpp's --chat-template-file."
_LARGER_CONTEXT = f"Give its server a larger context: {CONTEXT_SETTINGS}."


class Check(NamedTuple):
    status: Status
    subject: str
    detail: str


def check_model(spec: ModelSpec) -> Iterator[Check]:
    """The first check is of the key and the address. Without those, no other is made."""
    first = _run(spec, spec.short_name, _answers)
    if first.status == "FAIL":
        whole = replace(spec, params=spec.params | {"stream": False}, attempts=1)
        if _run(whole, spec.short_name, _answers).status == "ok":
            advice = "It answers without streaming: set `params: {stream: false}` in claw.yaml."
            first = first._replace(detail=f"{first.detail} {advice}")
    yield first
    if first.status == "ok":
        for subject, check in _CHECKS.items():
            yield _run(spec, f"{spec.short_name}: {subject}", check)


def _run(
    spec: ModelSpec, subject: str, check: Callable[[ModelClient], tuple[Status, str]]
) -> Check:
    try:
        # A client of its own, since a failure may stop all that share its control.
        client = ModelClient(spec, RunControl())
        client.preflight()
        status, detail = check(client)
    except ClawError as error:
        return Check("FAIL", subject, str(error))
    return Check(status, subject, detail)


def _answers(client: ModelClient) -> tuple[Status, str]:
    reply = client.complete([_GREETING])
    price = "unknown" if reply.usage.unpriced else "known"
    return "ok", f"answered in {reply.seconds:.1f}s; price {price}"


def _streaming(client: ModelClient) -> tuple[Status, str]:
    reply = client.complete([_GREETING])
    if not client.streams:
        return "absent", "is refused or off, so each whole reply must come within `timeout`"
    if not reply.usage.input_tokens:
        return "absent", "reports no tokens, so costs are unknown. Try `params: {stream: false}`."
    return "ok", "is accepted, and reports its tokens"


def _tool_call(client: ModelClient) -> tuple[Status, str]:
    try:
        reply = client.complete([_QUESTION], tools=[_LOCKER.schema])
    except RunStopped:
        raise
    except ClawError as error:
        return "FAIL", f"{error} A server of your own may need {PARSER_SETTINGS}."
    if any(call.name == _LOCKER.name for call in reply.tool_calls):
        return "ok", "called the tool"
    if _same_count(reply.usage.input_tokens, client.complete([_QUESTION]).usage.input_tokens):
        return "FAIL", f"The server's chat template drops the tools. {_TEMPLATE}"
    return "weak", f"did not call the tool, and said {reply.text[:80]!r}"


def _tool_result(client: ModelClient) -> tuple[Status, str]:
    """Uses the model's own call where it makes one, since some providers sign their calls."""
    tools = [_LOCKER.schema]
    asking = client.complete([_QUESTION], tools=tools).message
    if not asking.get("tool_calls"):
        return "absent", "not tried, since there was no call"
    code = str(1000 + secrets.randbelow(9000))
    results = [
        {"role": "tool", "tool_call_id": call["id"], "content": f'{{"code": {code}}}'}
        for call in asking["tool_calls"]
    ]
    reply = client.complete([_QUESTION, asking, *results], tools=tools)
    if code in reply.text:
        return "ok", "read the tool's result"
    longer = [result | {"content": "No code. " * 20} for result in results]
    counted = client.complete([_QUESTION, asking, *longer], tools=tools).usage.input_tokens
    if _same_count(reply.usage.input_tokens, counted):
        return "FAIL", f"The server's chat template drops tools' results. {_TEMPLATE}"
    return "weak", f"did not pass the result on, and said {reply.text[:80]!r}"


def _same_count(one: int, other: int) -> bool:
    return one == other > 0


def _long_prompt(client: ModelClient) -> tuple[Status, str]:
    # The code is new and comes first, so no cache can explain a low count.
    code = str(1000 + secrets.randbelow(9000))
    text = f"The code is {code}.\n{' and so on' * (LONG_PROMPT_TOKENS // 3)}\nWhat is the code?"
    try:
        reply = client.complete([{"role": "user", "content": text}])
    except ContextOverflow as overflow:
        return "FAIL", f"{overflow} {_LARGER_CONTEXT}"
    counted = reply.usage.input_tokens
    if SMALLEST_CONTEXT <= counted < 0.9 * LONG_PROMPT_TOKENS:
        return "FAIL", f"The server silently cuts prompts to {counted:,} tokens. {_LARGER_CONTEXT}"
    if code in reply.text or counted >= SMALLEST_CONTEXT:
        return "ok", f"read {LONG_PROMPT_TOKENS:,} tokens; long tasks need far more"
    return "weak", f"forgot how the prompt began, so it may have been cut. {_LARGER_CONTEXT}"


def _picture(client: ModelClient) -> tuple[Status, str]:
    if client.supports_vision() is False:
        return "absent", "takes no pictures, so tasks that need vision are skipped"
    advice = "Give it `vision: false` in claw.yaml, which skips tasks that need vision."
    try:
        reply = client.complete(sight_test("Which colour is this picture? Answer in English."))
    except ImagesRefused:
        return "absent", f"refuses pictures. {advice}"
    if "blue" in reply.text.lower():
        return "ok", "saw the picture"
    return "weak", f"did not see that a picture is blue, and said {reply.text[:80]!r}. {advice}"


def _judge(client: ModelClient) -> tuple[Status, str]:
    question = 'Is 2 + 2 = 4? Answer in JSON, with "reasoning" and a "score": 1 for yes, 0 for no.'
    reply = client.complete([{"role": "user", "content": question}], json_schema=VERDICT_SCHEMA)
    try:
        parse_verdict(reply.text)
    except ValueError as error:
        return "weak", f"gave no verdict: {error}. Name another model with --claw-judge."
    return "ok", "gave a verdict in the judge's format"


_CHECKS = {
    "streaming": _streaming,
    "tool call": _tool_call,
    "tool result": _tool_result,
    "long prompt": _long_prompt,
    "picture": _picture,
    "judge": _judge,
}
