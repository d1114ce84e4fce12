"""Gemini's own protocol. Only litellm speaks it for us, so only its streams are read here."""

from pytest_claw.models.replies.failures import classify_embedded
from pytest_claw.models.wires.events import Json, broken_off, merged


def assemble(events: list[Json]) -> Json:
    """The reply that a stream amounts to. Raises Failure if it is not whole."""
    reply = merged(events)
    if error := reply.get("error"):
        raise classify_embedded(error)
    # Each event has the counts so far.
    counts = [event["usageMetadata"] for event in events if "usageMetadata" in event]
    reply["usageMetadata"] = counts[-1] if counts else {}
    if reply.get("promptFeedback", {}).get("blockReason"):
        return reply
    candidate = merged(reply.get("candidates", ()))
    if "finishReason" not in candidate:
        raise broken_off()
    if content := candidate.get("content"):
        content["parts"] = _whole_parts(content.get("parts", []))
    return reply | {"candidates": [candidate]}


def _whole_parts(parts: list[Json]) -> list[Json]:
    groups: list[list[Json]] = []
    for part in parts:
        last = groups[-1][-1] if groups else {}
        goes_on = "text" in last and "text" in part and "thoughtSignature" not in last
        if goes_on and last.get("thought") == part.get("thought"):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [merged(group) for group in groups]
