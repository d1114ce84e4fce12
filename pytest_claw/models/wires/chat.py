"""OpenAI's Chat Completions."""

import json
from collections.abc import Iterator
from typing import Any

from pytest_claw.models.replies.failures import classify_embedded
from pytest_claw.models.replies.reply import first_choice
from pytest_claw.models.wires.base import (
    HistoryEntry,
    Json,
    ModelCall,
    Turn,
    Wire,
    as_arguments,
    text_of,
)
from pytest_claw.models.wires.events import DONE, broken_off, merged

_TEXTS = ("content", "refusal", "reasoning_content", "reasoning")


class Chat(Wire):
    title = "OpenAI Chat Completions"
    route = "/chat/completions"
    history_field = "messages"
    allowed_fields = """chat_template_kwargs frequency_penalty logit_bias logprobs
        max_completion_tokens max_tokens metadata min_p parallel_tool_calls presence_penalty
        prompt_cache_key prompt_cache_options prompt_cache_retention reasoning reasoning_effort
        repetition_penalty response_format safety_identifier seed stop store stream_options
        temperature thinking top_k top_logprobs top_p user verbosity"""

    def restrict(self, request: Json) -> tuple[Json, list[str]]:
        kept, removed = super().restrict(request)
        if kept.get("stream"):
            # A stream reports its tokens only when asked, and the budget needs them.
            kept["stream_options"] = {**(kept.get("stream_options") or {}), "include_usage": True}
        return kept, removed

    def runs_locally(self, tool: Json) -> bool:
        return tool.get("type") in ("function", "custom")

    def read_history(self, request: Json) -> Iterator[HistoryEntry]:
        for message in request["messages"]:
            call_id = str(message.get("tool_call_id") or "")
            yield HistoryEntry(str(message["role"]), text_of(message.get("content")), call_id)

    def assemble(self, events: list[Json]) -> Json:
        reply = merged(events)
        if error := reply.get("error"):
            raise classify_embedded(error)
        choice = merged(reply.get("choices") or ())
        # Moonshot and Groq have places of their own for the usage.
        usage = reply.get("usage") or choice.get("usage") or reply.get("x_groq", {}).get("usage")
        # A gateway may also send [DONE] when its own source has broken off.
        if not choice or not (choice.get("finish_reason") or (usage and DONE in events)):
            raise broken_off()
        message = choice.pop("delta", None) or choice.get("message") or {}
        if isinstance(message.get("tool_calls"), list):
            message["tool_calls"] = _calls(message["tool_calls"])
        for name in message.keys() & {"reasoning_details", "thinking_blocks"}:
            message[name] = _thoughts(message[name])
        choices = [choice | {"message": message}]
        return reply | {"object": "chat.completion", "choices": choices, "usage": usage}

    def turn(self, reply: Json) -> Turn:
        message = first_choice(reply)["message"]
        content, refusal, *reasoning = (text_of(message.get(key)) for key in _TEXTS)
        calls = []
        for call in message.get("tool_calls") or ():
            tool = call.get("function") or call["custom"]
            arguments = tool.get("arguments") if "function" in call else {"input": tool["input"]}
            calls.append(ModelCall(call.get("id") or "", tool["name"], as_arguments(arguments)))
        return Turn(content or refusal, calls, reasoning[0] or reasoning[1])

    def usage(self, reported: Json) -> Json:
        return reported

    def effort(self, level: str) -> Json:
        return {"reasoning_effort": level}


def _calls(parts: list[Any]) -> list[Json]:
    calls: list[list[Json]] = []
    current: dict[int | None, list[Json]] = {}
    for part in parts:
        if isinstance(part, dict):
            index = part.pop("index", None)
            if index not in current or _starts_a_call(part, current[index]):
                current[index] = []
                calls.append(current[index])
            current[index].append(part)
    return [merged(call) for call in calls]


def _starts_a_call(part: Json, earlier: list[Json]) -> bool:
    """Servers may give all calls one index, with or without an id, or each piece a new id."""
    known = earlier[0].get("id")
    match part:
        case {"id": new, "function": {"name": name}} if name and new and known and new != known:
            return True
        case {"function": {"name": str(name), "arguments": str(text)}} if name and text[:1] == "{":
            try:
                return isinstance(json.loads(merged(earlier)["function"]["arguments"]), dict)
            except (ValueError, KeyError):
                return False
    return False


def _thoughts(parts: list[Json]) -> list[Json]:
    """A block of reasoning comes in pieces, and ends with its signature. It goes back whole."""
    blocks: list[list[Json]] = []
    for part in parts:
        last = blocks[-1][-1] if blocks else None
        ended = last is None or last.get("signature") or last.get("data")
        if ended or any(last.get(key) != part.get(key) for key in ("type", "index") if last):
            blocks.append([])
        blocks[-1].append(part)
    return [merged(block) if len(block) > 1 else block[0] for block in blocks]
