"""Anthropic's Messages."""

import json
from collections.abc import Iterator

from pytest_claw.models.replies.failures import classify_embedded
from pytest_claw.models.wires.base import (
    HistoryEntry,
    Json,
    ModelCall,
    Turn,
    Wire,
    as_arguments,
    text_of,
)
from pytest_claw.models.wires.events import broken_off, merged


class Messages(Wire):
    title = "Anthropic Messages"
    route = "/messages"
    counting_route = "/messages/count_tokens"
    history_field = "messages"
    allowed_fields = """cache_control compaction context_management max_tokens metadata
        output_config output_format stop_sequences system temperature thinking top_k top_p"""

    def runs_locally(self, tool: Json) -> bool:
        return (tool.get("type") or "custom").startswith(("custom", "bash_", "text_editor_"))

    def read_history(self, request: Json) -> Iterator[HistoryEntry]:
        yield HistoryEntry("system", text_of(request.get("system")))
        for message in request["messages"]:
            content = message["content"]
            for block in content if isinstance(content, list) else [content]:
                if isinstance(block, dict) and block.get("type") == "tool_result":
                    text, failed = text_of(block.get("content")), bool(block.get("is_error"))
                    yield HistoryEntry("tool", text, str(block["tool_use_id"]), failed)
                else:
                    yield HistoryEntry(str(message["role"]), text_of(block))

    def assemble(self, events: list[Json]) -> Json:
        blocks: dict[int, list[Json]] = {}
        reply: Json = {}
        usage: Json = {}
        for event in events:
            match event:
                case {"type": "content_block_delta", "index": index, "delta": delta}:
                    blocks[index].append(delta)
                case {"type": "content_block_start", "index": index, "content_block": block}:
                    blocks[index] = [block]
                case {"type": "error"}:
                    raise classify_embedded(event.get("error"))
                case {"type": "message_start" | "message_delta"}:
                    reply |= event.get("message") or event.get("delta") or {}
                    counts = event.get("usage") or reply.get("usage") or {}
                    usage |= {key: count for key, count in counts.items() if count is not None}
                    reply["usage"] = usage
                case {"type": "message_stop"}:
                    return reply | {"content": [_block(pieces) for pieces in blocks.values()]}
        raise broken_off()

    def turn(self, reply: Json) -> Turn:
        if error := reply.get("error"):
            raise classify_embedded(error)
        blocks = reply["content"]
        calls = [
            ModelCall(b["id"], b["name"], as_arguments(b.get("input")))
            for b in blocks
            if b["type"] == "tool_use"
        ]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        return Turn(text, calls, "".join(block.get("thinking", "") for block in blocks))

    def usage(self, reported: Json) -> Json:
        # The totals leave out a compaction, which is billed too.
        steps = [step for step in reported.get("iterations") or () if step["type"] == "compaction"]
        steps.append(reported)
        read = sum(step.get("cache_read_input_tokens") or 0 for step in steps)
        written = sum(step.get("cache_creation_input_tokens") or 0 for step in steps)
        lasting = [step.get("cache_creation") or {} for step in steps]
        for_an_hour = sum(each.get("ephemeral_1h_input_tokens") or 0 for each in lasting)
        return {
            # Here `input_tokens` leaves out what was read from the cache or written to it.
            "prompt_tokens": sum(step["input_tokens"] for step in steps) + read + written,
            "completion_tokens": sum(step["output_tokens"] for step in steps),
            "prompt_tokens_details": {
                "cached_tokens": read,
                "cache_write_tokens": written,
                "cache_creation_token_details": {
                    "ephemeral_5m_input_tokens": written - for_an_hour,
                    "ephemeral_1h_input_tokens": for_an_hour,
                },
            },
            "cost": reported.get("cost"),
        }

    def effort(self, level: str) -> Json:
        return {"output_config": {"effort": level}}


def _block(pieces: list[Json]) -> Json:
    block = merged(pieces) | {"type": pieces[0]["type"]}
    if written := block.pop("partial_json", None):
        try:
            block["input"] = json.loads(written)
        except (ValueError, RecursionError):
            block["input"] = written  # Cut off. As text, it is not mistaken for no arguments.
    return block
