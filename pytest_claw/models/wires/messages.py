"""Anthropic's Messages."""

from collections import defaultdict
from collections.abc import Iterator

from pytest_claw.models.failures import classify_embedded
from pytest_claw.models.wires.base import (
    HistoryEntry,
    Json,
    ModelCall,
    Turn,
    Wire,
    as_arguments,
    broken_off,
    text_of,
)

_CACHE = ("cache_read_input_tokens", "cache_creation_input_tokens")


class Messages(Wire):
    title = "Anthropic Messages"
    route = "/messages"
    history_field = "messages"
    allowed_fields = """cache_control context_management max_tokens metadata output_config
        output_format stop_sequences system temperature thinking top_k top_p"""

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
        blocks: dict[int, Json] = {}
        pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        usage: Json = {}
        for event in events:
            match event:
                case {"type": "error"}:
                    raise classify_embedded(event.get("error"))
                case {"message": {"usage": dict(counts)}} | {"usage": dict(counts)}:
                    usage |= {key: count for key, count in counts.items() if count is not None}
                case {"type": "content_block_start", "index": index, "content_block": block}:
                    blocks[index] = block
                case {"type": "content_block_delta", "index": index, "delta": delta}:
                    for key in delta.keys() & {"text", "thinking", "partial_json"}:
                        pieces[index, key].append(delta[key])
                case {"type": "message_stop"}:
                    for (index, key), texts in pieces.items():
                        blocks[index][key] = blocks[index].get(key, "") + "".join(texts)
                    return {"content": list(blocks.values()), "usage": usage}
        raise broken_off()

    def turn(self, reply: Json) -> Turn:
        if error := reply.get("error"):
            raise classify_embedded(error)
        blocks = reply["content"]
        calls = [
            ModelCall(b["id"], b["name"], as_arguments(b.get("partial_json") or b.get("input")))
            for b in blocks
            if b["type"] == "tool_use"
        ]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        return Turn(text, calls, "".join(block.get("thinking", "") for block in blocks))

    def usage(self, reported: Json) -> Json:
        # Here `input_tokens` leaves out what was read from the cache or written to it.
        read, written = (reported.get(key) or 0 for key in _CACHE)
        return {
            "prompt_tokens": reported["input_tokens"] + read + written,
            "completion_tokens": reported["output_tokens"],
            "prompt_tokens_details": {"cached_tokens": read, "cache_creation_tokens": written},
            "cost": reported.get("cost"),
        }

    def effort(self, level: str) -> Json:
        return {"output_config": {"effort": level}}
