"""A model's replies in the three protocols, streamed or not, as the providers write them.

Every reply uses 100 input and 20 output tokens.
"""

import itertools
import json
from dataclasses import dataclass, field

from tests.support.fake_model import Response, completion

_numbers = itertools.count(1)


@dataclass(frozen=True)
class Step:
    """One reply. Each call is a tool's name with its arguments, or with plain text."""

    text: str = ""
    calls: list = field(default_factory=list)


def use(name, /, **args):
    return Step(calls=[(name, args)])


def playing(*steps):
    """A script for one trial: a Step or an HTTP failure for each request, the last one for ever."""
    remaining = list(steps)

    def script(request):
        step = remaining.pop(0) if len(remaining) > 1 else remaining[0]
        return reply(request, step) if isinstance(step, Step) else step

    return script


def protocol_of(request):
    return "responses" if "input" in request else "messages" if "system" in request else "chat"


def reply(request, step, piece=7):
    whole, events = WRITERS[protocol_of(request)](step, piece)
    if not request.get("stream"):
        return whole
    return Response(200, as_stream(events), {"Content-Type": "text/event-stream"})


def as_stream(events):
    def block(event):
        if event == "[DONE]":
            return "data: [DONE]\n\n"
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n"

    return "".join(map(block, events))


def _pieces(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


def _chat(step, piece):
    deltas = [{"role": "assistant"}, *({"content": text} for text in _pieces(step.text, piece))]
    calls = []
    for index, (name, args) in enumerate(step.calls):
        call = {"id": f"call_{next(_numbers)}", "type": "function"}
        calls.append(call | {"function": {"name": name, "arguments": json.dumps(args)}})
        parts = [call | {"function": {"name": name, "arguments": ""}}]
        parts += [{"function": {"arguments": text}} for text in _pieces(json.dumps(args), piece)]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    reason = "tool_calls" if calls else "stop"
    message = {"content": step.text or None} | ({"tool_calls": calls} if calls else {})
    whole = completion(message, reason)
    chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "fake"}
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": reason}]
    events = [chunk | {"choices": [{"index": 0, **choice}]} for choice in choices]
    return whole, [*events, chunk | {"choices": [], "usage": whole["usage"]}, "[DONE]"]


def _messages(step, piece):
    blocks = [{"type": "text", "text": step.text}] if step.text else []
    for name, args in step.calls:
        call_id = f"toolu_{next(_numbers)}"
        blocks.append({"type": "tool_use", "id": call_id, "name": name, "input": args})
    usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 1}
    start = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "model": "fake"}
    events = [{"type": "message_start", "message": start | {"content": [], "usage": usage}}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, kind, key, text = {"text": ""}, "text_delta", "text", block["text"]
        else:
            empty, kind, key = {"input": {}}, "input_json_delta", "partial_json"
            text = json.dumps(block["input"])
        at = {"index": index}
        events.append(at | {"type": "content_block_start", "content_block": block | empty})
        for part in _pieces(text, piece):
            events.append(at | {"type": "content_block_delta", "delta": {"type": kind, key: part}})
        events.append(at | {"type": "content_block_stop"})
    end = {"stop_reason": "tool_use" if step.calls else "end_turn", "stop_sequence": None}
    events.append({"type": "message_delta", "delta": end, "usage": {"output_tokens": 20}})
    whole = start | end | {"content": blocks, "usage": usage | {"output_tokens": 20}}
    return whole, [*events, {"type": "message_stop"}]


def _responses(step, piece):
    text = {"type": "output_text", "text": step.text, "annotations": []}
    items = [{"type": "message", "role": "assistant", "content": [text]}] if step.text else []
    for full_name, args in step.calls:
        namespace, _, name = full_name.rpartition(".")
        item = {"call_id": f"call_{next(_numbers)}", "name": name}
        item |= {"namespace": namespace} if namespace else {}
        if isinstance(args, str):
            items.append(item | {"type": "custom_tool_call", "input": args})
        else:
            items.append(item | {"type": "function_call", "arguments": json.dumps(args)})
    items = [item | {"id": f"item_{next(_numbers)}", "status": "completed"} for item in items]
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    usage["input_tokens_details"] = {"cached_tokens": 40}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    start = {"id": f"resp_{next(_numbers)}", "object": "response", "model": "fake", "created_at": 1}
    events = [{"type": "response.created", "response": start | {"output": []}}]
    for index, item in enumerate(items):
        for stage in ("added", "done"):
            kind = f"response.output_item.{stage}"
            events.append({"type": kind, "output_index": index, "item": item})
    whole = start | {"status": "completed", "output": items, "usage": usage}
    return whole, [*events, {"type": "response.completed", "response": whole}]


WRITERS = {"chat": _chat, "messages": _messages, "responses": _responses}
