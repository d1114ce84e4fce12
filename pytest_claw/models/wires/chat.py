"""OpenAI's Chat Completions."""

from collections.abc import Iterator

from pytest_claw.models.failures import classify_embedded
from pytest_claw.models.reply import first_choice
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

_TEXTS = ("content", "refusal", "reasoning_content", "reasoning")


class Chat(Wire):
    title = "OpenAI Chat Completions"
    route = "/chat/completions"
    history_field = "messages"
    allowed_fields = """chat_template_kwargs frequency_penalty logit_bias logprobs
        max_completion_tokens max_tokens metadata min_p parallel_tool_calls presence_penalty
        prompt_cache_key prompt_cache_retention reasoning reasoning_effort repetition_penalty
        response_format safety_identifier seed stop store stream_options temperature thinking top_k
        top_logprobs top_p user verbosity"""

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
        for event in events:
            if error := event.get("error"):
                raise classify_embedded(error)
        choices = [choice for event in events for choice in event.get("choices") or ()]
        deltas = [choice.get("delta") or {} for choice in choices]
        reasons = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
        if not choices or not (reasons or {"type": "done"} in events):
            raise broken_off()
        message: Json = {key: "".join(text_of(d.get(key)) for d in deltas) for key in _TEXTS}
        message["tool_calls"] = _calls([part for d in deltas for part in d.get("tool_calls") or ()])
        usage = next((event["usage"] for event in reversed(events) if event.get("usage")), None)
        choice = {"message": message, "finish_reason": reasons[-1] if reasons else None}
        return {"choices": [choice], "usage": usage}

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


def _calls(parts: list[Json]) -> list[Json]:
    """Some servers give every call the index 0, so a new id also starts a new call."""
    calls: list[Json] = []
    current: dict[int | None, Json] = {}
    for part in parts:
        call = current.get(part.get("index"))
        if call is None or (call["id"] and part.get("id") not in (None, "", call["id"])):
            call = current[part.get("index")] = {"id": "", "name": "", "pieces": []}
            calls.append(call)
        function = part.get("function") or {}
        call["id"] = call["id"] or part.get("id")
        call["name"] = function.get("name") or call["name"]
        call["pieces"].append(as_arguments(function.get("arguments") or ""))
    return [
        {"id": call["id"], "function": {"name": call["name"], "arguments": "".join(call["pieces"])}}
        for call in calls
    ]
