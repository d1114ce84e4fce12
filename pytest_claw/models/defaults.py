"""What a request holds unless the user says otherwise: temperature, effort and cache marks."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_claw.evidence.trace import Message
from pytest_claw.models.spec import ModelSpec

AGENT_EFFORT = "high"
"""As in the configuration files that were published with Claw-Eval."""
CACHE_MARK = {"type": "ephemeral"}

_DECIDE_EFFORT = {"reasoning", "thinking", "temperature", "top_p", "top_k"}
"""A model that reasons may refuse the last three, and the user's choice comes first."""
_NO_TEMPERATURE = re.compile(r"gemini-[3-9]", re.I)
"""For a model that is not looked up. Below its own temperature, Gemini loops without an error."""


def sampling(spec: ModelSpec, listing: Mapping[str, Any], temperature: float) -> dict[str, Any]:
    """A reasoning effort or a temperature. `listing` is litellm's entry for the model, if any.

    A model that reasons keeps its maker's temperature: makers refuse another, or warn against it.
    """
    given = spec.params | spec.params.get("extra_body", {})
    chosen = {name for name, value in given.items() if value is not None}
    if given.get("reasoning_effort") == "none":
        return {"temperature": temperature}
    if chosen & {"reasoning_effort", "reasoning", "thinking"}:
        return {}
    if listing.get("supports_reasoning"):
        if spec.role == "agent" and "reasoning_effort" not in given and not chosen & _DECIDE_EFFORT:
            return {"reasoning_effort": AGENT_EFFORT}
        if listing.get("default_reasoning_effort") != "none" and not _is_claude(spec):
            return {}
    if listing.get("supports_sampling_params") is False or _NO_TEMPERATURE.search(spec.model):
        return {}
    return {"temperature": temperature}


def asks_for_caching(spec: ModelSpec) -> bool:
    """Other models cache unasked. A judge's prompts differ, so it would only pay for writing."""
    return _is_claude(spec) and spec.role != "judge"


def cache_points(messages: Sequence[Message]) -> list[int]:
    """The messages to mark: the system prompt, the end of the last request, and that of this one.

    Anthropic looks only 20 blocks back from a mark, and one turn's calls and pictures can be more.
    """
    roles = [message["role"] for message in messages]
    replies = [index for index, role in enumerate(roles) if role == "assistant" and index]
    points = {len(roles) - 1, *(index - 1 for index in replies[-1:])}
    return sorted(points | {0} if roles[0] == "system" else points)


def describe(parameters: Mapping[str, Any]) -> str:
    """The effort and the temperature among a request's parameters, in words."""
    fields = {**parameters, **parameters.get("extra_body", {})}
    effort = fields.get("reasoning_effort") or fields.get("reasoning") or fields.get("thinking")
    if isinstance(effort, dict):
        effort = effort.get("effort") or " ".join(map(str, effort.values()))
    temperature = fields.get("temperature", "the model's own")
    return f"effort {effort or 'not set'}, temperature {temperature}"


def _is_claude(spec: ModelSpec) -> bool:
    return "claude" in spec.model.lower()
