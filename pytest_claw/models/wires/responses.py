"""OpenAI's Responses."""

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
from pytest_claw.models.wires.events import broken_off

_LOCAL_TOOLS = ("function", "custom", "namespace", "local_shell", "apply_patch")


class Responses(Wire):
    title = "OpenAI Responses"
    route = "/responses"
    counting_route = "/responses/input_tokens"
    history_field = "input"
    allowed_fields = """client_metadata context_management include instructions max_output_tokens
        metadata parallel_tool_calls previous_response_id prompt_cache_key prompt_cache_options
        prompt_cache_retention reasoning safety_identifier store stream_options temperature text
        top_logprobs top_p truncation user"""

    def runs_locally(self, tool: Json) -> bool:
        return tool.get("type") in _LOCAL_TOOLS or (
            tool.get("type") == "tool_search" and tool.get("execution") == "client"
        )

    def read_history(self, request: Json) -> Iterator[HistoryEntry]:
        yield HistoryEntry("system", text_of(request.get("instructions")))
        items = request["input"]
        for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
            if item.get("type", "").endswith("_output"):
                yield HistoryEntry(
                    "tool", text_of(item.get("output")), str(item.get("call_id") or "")
                )
            else:
                yield HistoryEntry(str(item.get("role", "assistant")), text_of(item.get("content")))

    def assemble(self, events: list[Json]) -> Json:
        items = []
        for event in events:
            match event.get("type"):
                case "error":
                    raise classify_embedded(event.get("error") or event)
                case "response.output_item.done":
                    items.append(event["item"])
                case "response.completed" | "response.incomplete" | "response.failed":
                    # Clients act on the items as they come, and some servers do not repeat them.
                    return {**event["response"], **({"output": items} if items else {})}
        raise broken_off()

    def turn(self, reply: Json) -> Turn:
        if error := reply.get("error"):
            raise classify_embedded(error)
        if reply.get("status") not in (None, "completed", "incomplete"):
            raise broken_off()
        items = reply["output"]
        return Turn(
            text_of([item["content"] for item in items if item["type"] == "message"]),
            [_call(item) for item in items if item["type"].endswith("_call")],
            text_of([item.get("summary") for item in items if item["type"] == "reasoning"]),
        )

    def usage(self, reported: Json) -> Json:
        return {
            "prompt_tokens": reported["input_tokens"],
            "completion_tokens": reported["output_tokens"],
            "prompt_tokens_details": reported.get("input_tokens_details"),
            "cost": reported.get("cost"),
        }

    def effort(self, level: str) -> Json:
        return {"reasoning": {"effort": level}}


def _call(item: Json) -> ModelCall:
    """A custom tool takes plain text, and the provider's own kinds of tool have no name."""
    if "input" in item:
        arguments = {"input": item["input"]}
    else:
        arguments = item.get("arguments") or item.get("action") or item.get("operation") or {}
    name = item.get("name") or item["type"].removesuffix("_call")
    return ModelCall(item.get("call_id") or "", name, as_arguments(arguments))
