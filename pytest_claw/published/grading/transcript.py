"""Our trace and audit log, in the shapes that a published grader takes."""

import hashlib
import mimetypes
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import Call, Message, TraceRecord
from pytest_claw.models.replies.markup import split_reasoning
from pytest_claw.models.replies.reply import SILENCE
from pytest_claw.published.declarations import Declaration
from pytest_claw.published.definition import PublishedTask

Fields = dict[str, Any]

USER_MARKER = "[user_agent]\n"
"""Graders end a dialogue's clarification phase at the last message that starts with this."""

_INVALID_ARGUMENTS = 422


def messages_of(trace: TraceRecord, opening: list[Fields]) -> list[Fields]:
    """Converts the messages, less the harness's own. `opening` is the first one's blocks."""
    calls = {call.id: call for call in trace.tool_calls}
    replies = [exchange.reply for exchange in trace.rounds if exchange.reply is not None]
    converted: list[Fields] = [{"role": "user", "content": opening}]
    cut_off = False
    for message in trace.messages:
        last = converted[-1]
        if message["role"] == "assistant":
            # A reply that hit the output limit, and its continuation, are one answer.
            start = _text(converted.pop()["content"]) if cut_off else ""
            converted.append(_assistant(message, start, calls))
        elif message["role"] == "tool":
            if last["role"] == "assistant" or last["content"][0]["type"] != "tool_result":
                converted.append(last := {"role": "user", "content": []})
            last["content"].append(_result(message, calls))
        elif last["role"] == "assistant" and replies[:1] == [message["content"]]:
            said = USER_MARKER + replies.pop(0).removeprefix(USER_MARKER)
            converted.append({"role": "user", "content": [_block(said)]})
        cut_off = message["role"] == "user" and converted[-1]["role"] == "assistant"
    return converted


def ending_in(text: str, messages: list[Fields]) -> list[Fields]:
    """The messages up to the agent's reply `text`, which not every agent's trace has yet."""
    if messages[-1]["role"] == "assistant":
        return messages
    return [*messages, {"role": "assistant", "content": [_block(text)]}]


def _assistant(message: Message, start: str, calls: dict[str, Call]) -> Fields:
    text = _text(message.get("content"))
    text = start + ("" if text == SILENCE else text)
    text = text and split_reasoning(text)[1]  # Runs of 0.2.0 have it in the content.
    blocks = [_block(text)] if text else []
    for request in message.get("tool_calls") or ():
        call = calls.get(request["id"])
        name, args = (call.tool, call.args) if call else (request["function"]["name"], {})
        blocks.append({"type": "tool_use", "id": request["id"], "name": name, "input": args})
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    return {
        "role": "assistant",
        "content": blocks,
        "reasoning_content": reasoning if isinstance(reasoning, str) else None,
    }


def _result(message: Message, calls: dict[str, Call]) -> Fields:
    call = calls.get(message["tool_call_id"])
    return {
        "type": "tool_result",
        "tool_use_id": message["tool_call_id"],
        "content": [_block(_text(message["content"]))],
        "is_error": call is not None and not call.ok,
    }


def _block(text: str) -> Fields:
    # A model can emit half a surrogate pair, which pydantic refuses.
    return {"type": "text", "text": text.encode(errors="replace").decode()}


def _text(content: str | list[Fields] | None) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part["type"] == "text")
    return content or ""


def opening_of(
    task: PublishedTask, attached: Mapping[str, bytes]
) -> tuple[list[Fields], list[Fields]]:
    """The first message's blocks, and an event for each attachment."""
    blocks, events = [_block(task.prompt)], []
    for name, content in attached.items():
        mime_type = mimetypes.guess_type(name)[0] or "text/plain"
        kind = mime_type.partition("/")[0]
        modality = kind if kind in ("image", "audio", "video") else "document"
        if modality == "document":
            text = content.decode(errors="replace").strip()
            blocks.append(_block(f"[attached document: {name.rpartition('/')[2]}]\n{text}"))
        events.append(
            {
                "modality": modality,
                "source_path": name,
                "mime_type": mime_type,
                "size_bytes": len(content),
                "sha256": hashlib.sha256(content).hexdigest(),
            }
        )
    return blocks, events


def dispatches_of(
    trace: TraceRecord, declarations: Sequence[Declaration], system_tools: Collection[str]
) -> Iterator[Fields]:
    urls = {tool: each.url(tool) for each in declarations for tool in each.routes}
    for call in trace.tool_calls:
        # In the published sandbox, a missing file is a status of 200 with an error in the body.
        refused = call.tool in system_tools and 400 <= call.status < _INVALID_ARGUMENTS
        yield {
            "tool_use_id": call.id,
            "tool_name": call.tool,
            "endpoint_url": urls.get(call.tool, ""),
            "request_body": call.args,
            "response_status": 200 if refused and "raw_arguments" not in call.args else call.status,
            "response_body": call.response,
            "latency_ms": call.seconds * 1000,
        }


def audit_of(audit: AuditLog, declarations: Sequence[Declaration]) -> dict[str, Fields]:
    """Each service's own log, with the attempts that met an injected fault in their places."""
    data = {}
    for service in filter(lambda each: each.audit, declarations):
        data[service.name] = state = dict(audit.states[service.name])
        logged, merged = iter(state.get("calls", [])), []
        for call in filter(lambda call: call.tool in service.routes, audit.calls):
            if call.injected:
                merged.append(_attempt(call, service))
            elif call.ok and (entry := next(logged, None)):
                merged.append(entry)
        if merged:
            state["calls"] = [*merged, *logged]
    return data


def _attempt(call: Call, service: Declaration) -> Fields:
    return {
        "endpoint": service.routes[call.tool].path,
        "request_body": call.args,
        "response_body": call.response,
        "timestamp": "",
    }
