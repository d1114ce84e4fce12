"""Who serves a model: whether litellm is needed, and where a raw request can be sent."""

import os
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

from pytest_claw.errors import InputError
from pytest_claw.models.spec import ModelSpec

_ALL_PROTOCOLS = ("chat", "responses", "messages")
# litellm translates between protocols, so it does not tell which ones a provider itself speaks.
_NOT_ONLY_CHAT = {
    "anthropic": ("messages",),
    "openai": ("responses", "chat"),
    "openrouter": _ALL_PROTOCOLS,
    "xai": ("chat", "responses"),
}
# For these, litellm gives out no address, or that of another API.
_ADDRESSES = {
    "deepseek": "https://api.deepseek.com/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "openrouter": "https://openrouter.ai/api/v1",
}


class Target(NamedTuple):
    spec: ModelSpec
    """With the provider's own name for the model, its address and its key."""
    protocols: tuple[str, ...]
    """The best first. A user's own server may speak any."""


def needs_litellm(spec: ModelSpec) -> bool:
    """False for an OpenAI-compatible server that the user named by its address."""
    if spec.direct:
        return False
    from pytest_claw.models.transports import litellm_lookup

    return not spec.url or litellm_lookup.is_provider(spec.model.partition("/")[0])


def states_cost(spec: ModelSpec) -> bool:
    """True for OpenRouter, whose every reply says what it cost."""
    host = urlsplit(spec.url or "").hostname or ""
    return spec.model.startswith("openrouter/") or f".{host}".endswith(".openrouter.ai")


def target_of(spec: ModelSpec) -> Target:
    """Where to send a request that litellm does not translate."""
    if not needs_litellm(spec):
        return Target(spec, _ALL_PROTOCOLS)
    from pytest_claw.models.transports import litellm_lookup

    provider, name, address = litellm_lookup.locate(spec.model)
    usual = _ADDRESSES.get(provider, address)
    if usual is None:
        raise InputError(
            f"An agent's own requests cannot be passed on to {spec.label}. Use a provider with "
            "OpenAI's or Anthropic's API, or NAME@URL for a server with the agent's protocol."
        )
    prefix = provider.upper()
    # litellm reads these too, so the provider's key may have been set for that server.
    url = spec.url or os.getenv(f"{prefix}_API_BASE") or os.getenv(f"{prefix}_BASE_URL") or usual
    if provider == "anthropic":
        url = url.rstrip("/").removesuffix("/messages").removesuffix("/v1") + "/v1"
    key_env = spec.key_variable() if spec.url else spec.key_env or f"{prefix}_API_KEY"
    protocols = _NOT_ONLY_CHAT.get(provider, ("chat",))
    return Target(replace(spec, model=name, url=url, key_env=key_env), protocols)
