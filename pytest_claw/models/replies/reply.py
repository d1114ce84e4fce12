"""A model's reply, repaired so that it can be acted on, saved and sent back to any server."""

import itertools
import json
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from pytest_claw.errors import ClawError, ProviderError
from pytest_claw.evidence.trace import Message, StopReason, Usage
from pytest_claw.files import MAX_DEPTH
from pytest_claw.models.replies import markup
from pytest_claw.models.replies.failures import Failure, Kind, classify_embedded

SILENCE = "(no reply)"
"""Stands in the history for a turn without text or calls: strict servers reject empty messages."""
INLINE_REASONING = "inline_reasoning"
"""The field of a saved message that holds what stood before its content, with the tags."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "reasoning_items")
_SIGNED = ("thinking_blocks", "extra_content", "provider_specific_fields")
_SERVER_GAVE_UP = ("error", "abort", "insufficient_system_resource", "network_error")
_SERVER_COULD_NOT_PARSE = re.compile("malformed|unexpected_tool_call|too_many_tool_calls", re.I)


class ModelStop(ClawError):
    """The model cannot go on, and the agent may be the cause. The trial is graded, not errored."""

    stop_reason: ClassVar[StopReason]
    usage = Usage()
    """What the refused call cost, where the server said so."""
    in_doubt = False
    """True if nothing can show whether the agent was the cause."""


class ContextOverflow(ModelStop):
    """The conversation has outgrown the model, in tokens, bytes or images."""

    stop_reason = "context_limit"


def no_room(overflow: str) -> ProviderError:
    """The error for an overflow before the model's first reply, when there is nothing to grade."""
    return ProviderError(
        f"The prompt and the tools alone overflow the model's context: {overflow} "
        "Give the server a larger context window, or lower `max_tokens`."
    )


class ContentRefused(ModelStop):
    """The provider's content policy blocked the request or the reply."""

    stop_reason = "refused"


class ImagesRefused(ContentRefused):
    """The model takes no images, or not this one. The call may succeed without them."""


class MalformedOutput(ModelStop):
    """The server could not parse what its own model wrote."""

    stop_reason = "crashed"


MODEL_STOPS: dict[Kind, type[ModelStop]] = {
    Kind.OVERFLOW: ContextOverflow,
    Kind.REFUSED: ContentRefused,
    Kind.IMAGES_REFUSED: ImagesRefused,
    Kind.MALFORMED: MalformedOutput,
    Kind.CALL_AS_TEXT: MalformedOutput,
}
"""The failures that the agent may have caused."""


@dataclass(frozen=True)
class SavedStop:
    """A ModelStop as a trial's journal keeps it."""

    stop: str
    message: str
    usage: Usage
    in_doubt: bool = False

    @staticmethod
    def of(stop: ModelStop) -> "SavedStop":
        return SavedStop(type(stop).__name__, str(stop), stop.usage, stop.in_doubt)

    def restored(self) -> ModelStop:
        stop = {kind.__name__: kind for kind in MODEL_STOPS.values()}[self.stop](self.message)
        stop.usage, stop.in_doubt = self.usage, self.in_doubt
        return stop


@dataclass(frozen=True)
class ToolRequest:
    id: str
    name: str
    """As the model wrote it, less any markup. It is replayed with odd characters replaced."""
    args: dict[str, Any] | None
    """None when the arguments are not a usable JSON object. The tool must then not run."""
    raw_arguments: str


@dataclass(frozen=True)
class Reply:
    text: str
    """What the model said, without its reasoning."""
    message: Message
    tool_calls: list[ToolRequest]
    finish_reason: str
    usage: Usage
    seconds: float


def parse_reply(
    body: Any, history: Sequence[Message], usage: Usage, seconds: float, tools: Sequence[Any] = ()
) -> Reply:
    """Raises Failure if `body` holds no message of the model's. `tools` are the request's."""
    choice = first_choice(body)
    received = choice["message"]
    content = _text_of(received.get("content")) or _text_of(received.get("refusal"))
    finish_reason, names = _text_of(choice.get("finish_reason")), tool_names(tools)
    reasoning, text = markup.split_reasoning(content)
    if finish_reason == "length" and not reasoning and _template_opens_reasoning(history):
        reasoning, text = content, ""
    written = _written_calls(received)
    if not written:
        text, written = _calls_in_text(text, names, finish_reason)
    if not (written or text.strip()):
        thoughts = "".join(_text_of(received.get(name)) for name in _REASONING[:2]) + reasoning
        written = _calls_in_text(markup.closing_call(thoughts), names, finish_reason)[1]
    message: Message = {"role": "assistant", "content": text if text.strip() else None}
    message |= _opaque_fields(received, _REASONING + _SIGNED)
    message |= {INLINE_REASONING: reasoning} if reasoning.strip() else {}

    requests = []
    if written:
        message["tool_calls"] = []
        for call, call_id in zip(written, _unique_ids(written, history), strict=True):
            request, replay = _repair_call(call, call_id, names)
            requests.append(request)
            message["tool_calls"].append(replay)
    elif message["content"] is None:
        message["content"] = SILENCE

    if finish_reason == "length" and requests and not requests[-1].raw_arguments.strip():
        # Cut off before its arguments began, which is not the same as having none.
        requests[-1] = replace(requests[-1], args=None)
    finish_reason = finish_reason or ("tool_calls" if requests else "stop")
    if finish_reason == "content_filter" and not requests:
        raise Failure(Kind.REFUSED, "the provider's content filter stopped the reply")
    return Reply(text, message, requests, finish_reason, usage, seconds)


def as_written(message: Message) -> Message:
    """A saved message with its inline reasoning back in place, where some models need it."""
    if INLINE_REASONING not in message:
        return message
    sent, said = dict(message), message["content"]
    sent["content"] = sent.pop(INLINE_REASONING) + ("" if said in (None, SILENCE) else said)
    return sent


def tool_names(tools: Sequence[Any]) -> set[str]:
    """The names in a request's `tools`, in any protocol."""
    declared = (tool.get("function") or tool for tool in tools)
    return {str(tool["name"]) for tool in declared if isinstance(tool, dict) and "name" in tool}


def first_choice(body: Any) -> dict[str, Any]:
    """Raises Failure if the body holds an error, or no message."""
    match body:
        case {"choices": [dict(choice), *_]} | {"candidates": [dict(choice), *_]} if (
            reason := _parse_failure(choice)
        ):
            raise Failure(Kind.MALFORMED, f"the server could not parse the reply ({reason})")
        case {"choices": [{"error": error}, *_]} if error:
            raise classify_embedded(error)
        case {"choices": [{"finish_reason": reason}, *_]} if reason in _SERVER_GAVE_UP:
            raise Failure(Kind.TRANSIENT, f"the server broke off its reply ({reason})")
        case {"choices": [{"message": dict(message)} as choice, *_]} if message:
            if not (choice.get("finish_reason") or _has_output(message)):
                raise Failure(Kind.TRANSIENT, "the reply is empty, and has no finish reason")
            return dict(choice)
        case {"choices": [{"finish_reason": "content_filter"} as choice, *_]}:
            return {**choice, "message": {}}
        case {"error": error} if error:
            raise classify_embedded(error)
    raise Failure(Kind.TRANSIENT, "the reply holds no message")


def _parse_failure(choice: dict[str, Any]) -> str | None:
    """The finish reason that says so, if the server lost the model's tool call."""
    message = choice["message"] if isinstance(choice.get("message"), dict) else {}
    if _written_calls(message):
        return None
    if choice.get("finish_reason") == "tool_calls" and not _has_output(message):
        return "tool_calls, but there are none"
    # Routers and litellm put a reason of their own in its place.
    moved = choice.get("provider_specific_fields")
    reasons = [choice.get(key) for key in ("finish_reason", "finishReason", "native_finish_reason")]
    reasons += [moved.get("native_finish_reason")] if isinstance(moved, dict) else []
    return next((r for r in map(_text_of, reasons) if _SERVER_COULD_NOT_PARSE.search(r)), None)


def _has_output(message: dict[str, Any]) -> bool:
    said = _text_of(message.get("content")) + _text_of(message.get("refusal"))
    return bool(said.strip() or _written_calls(message))


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        content = "".join(part for part in parts if isinstance(part, str))
    return whole_characters(content) if isinstance(content, str) else ""


def whole_characters(text: str) -> str:
    """Replaces halves of surrogate pairs, which servers reject and UTF-8 cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _template_opens_reasoning(history: Sequence[Message]) -> bool:
    said = (_text_of(each.get("content")) for each in history if each["role"] == "assistant")
    return any(map(markup.unopened_reasoning, said))


def _calls_in_text(
    text: str, tools: Collection[str], finish_reason: str
) -> tuple[str, list[dict[str, Any]]]:
    try:
        return markup.split_calls(text, tools)
    except markup.UnreadableCall as call:
        if finish_reason == "length":
            return text, []
        raise Failure(Kind.CALL_AS_TEXT, f"a tool call came as text: {call}") from None


def _opaque_fields(source: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """Reasoning and its signatures, which the next request must return unaltered."""
    kept = {}
    for name in names:
        if source.get(name):
            try:
                kept[name] = _plain(source[name])
            except ValueError:
                continue
    return kept


def _written_calls(message: dict[str, Any]) -> list[dict[str, Any]]:
    written = message.get("tool_calls")
    if not written and message.get("function_call"):
        written = {"function": message["function_call"]}
    if not isinstance(written, list):
        written = [written]
    return [call for call in written if isinstance(call, dict) and call]


def _unique_ids(written: list[dict[str, Any]], history: Sequence[Message]) -> Iterator[str]:
    taken = {call.get("id") for message in history for call in message.get("tool_calls") or ()}
    # Nine letters and digits: the one form that every provider accepts.
    spare = (f"call{number:05d}" for number in itertools.count(len(taken)))
    for call in written:
        call_id = call.get("id")
        while not (isinstance(call_id, str) and _is_id(call_id)) or call_id in taken:
            call_id = next(spare)
        taken.add(call_id)
        yield call_id


def _is_id(text: str) -> bool:
    return text.isascii() and text.isprintable() and bool(text.strip())


def _repair_call(
    call: dict[str, Any], call_id: str, tools: Collection[str]
) -> tuple[ToolRequest, dict[str, Any]]:
    function = call["function"] if isinstance(call.get("function"), dict) else call
    name = markup.known_name(_text_of(function.get("name")), tools)
    raw = _raw_arguments(function.get("arguments"))
    args = _parse_arguments(raw)
    replayed = {
        "name": re.sub(r"[^A-Za-z0-9_-]", "_", name[:64]) or "unnamed",
        "arguments": json.dumps(args or {}, ensure_ascii=False),
    }
    replay = {"id": call_id, "type": "function", "function": replayed}
    return ToolRequest(call_id, name, args, raw), replay | _opaque_fields(call, _SIGNED)


def _raw_arguments(arguments: Any) -> str:
    """Some servers send an object where the format has text."""
    if arguments is None:
        return ""
    try:
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    except RecursionError:
        return "(nested too deeply)"
    return whole_characters(text)


def _parse_arguments(raw: str) -> dict[str, Any] | None:
    try:
        args = _plain(json.loads(raw)) if raw.strip() else {}
    except (ValueError, RecursionError):
        return None
    return args if isinstance(args, dict) else None


def _plain(value: Any, depth: int = 0) -> Any:
    """`value` as any JSON parser would take it, or a ValueError."""
    if depth > MAX_DEPTH or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError("not plain JSON")
    if isinstance(value, dict):
        return {whole_characters(key): _plain(entry, depth + 1) for key, entry in value.items()}
    if isinstance(value, list):
        return [_plain(entry, depth + 1) for entry in value]
    return whole_characters(value) if isinstance(value, str) else value
