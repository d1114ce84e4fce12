"""The provider's side of the proxy: one request, in the agent's protocol, with the real key."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from pytest_claw.errors import InputError
from pytest_claw.evidence.trace import Usage
from pytest_claw.models import pricing
from pytest_claw.models.client import ModelClient
from pytest_claw.models.failures import Failure, Kind, classify
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.via_requests import RequestsTransport
from pytest_claw.serving.proxy.wires.base import MISSHAPEN, Json, Turn, Wire
from pytest_claw.serving.server import Response

_ANY = ("chat", "responses", "messages")
_PROVIDERS = {
    "anthropic": ("https://api.anthropic.com/v1", ("messages",)),
    "deepseek": ("https://api.deepseek.com/v1", ("chat",)),
    "gemini": ("https://generativelanguage.googleapis.com/v1beta/openai", ("chat",)),
    "groq": ("https://api.groq.com/openai/v1", ("chat",)),
    "mistral": ("https://api.mistral.ai/v1", ("chat",)),
    "openai": ("https://api.openai.com/v1", ("responses", "chat")),
    "openrouter": ("https://openrouter.ai/api/v1", _ANY),
    "xai": ("https://api.x.ai/v1", ("chat", "responses")),
}
_PASSED_HEADERS = ("anthropic-version", "anthropic-beta")


class Target(NamedTuple):
    spec: ModelSpec
    """With the provider's own name for the model, its address and its key."""
    protocols: tuple[str, ...]
    """Those that it may speak, the best first. Of a user's own server, that is not known."""


@dataclass(frozen=True)
class Exchange:
    response: Response
    outcome: Turn | Failure
    usage: Usage
    seconds: float


@lru_cache(maxsize=64)
def target_of(client: ModelClient) -> Target:
    spec = client.spec
    if spec.direct:
        return Target(spec, _ANY)
    from pytest_claw.models import via_litellm

    if spec.url and not via_litellm.is_provider(spec.model.partition("/")[0]):
        return Target(spec, _ANY)
    provider, name = via_litellm.split_name(spec.model)
    if provider not in _PROVIDERS:
        raise InputError(
            f"An agent's own requests cannot be passed on to {spec.label}. Use a model of "
            f"{', '.join(_PROVIDERS)}, or NAME@URL for a server that speaks the agent's protocol."
        )
    usual, protocols = _PROVIDERS[provider]
    prefix = provider.upper()
    # litellm reads these too, so the provider's key may have been set for that server.
    url = spec.url or os.getenv(f"{prefix}_API_BASE") or os.getenv(f"{prefix}_BASE_URL") or usual
    if provider == "anthropic":
        url = url.rstrip("/").removesuffix("/messages").removesuffix("/v1") + "/v1"
    key_env = spec.key_variable() if spec.url else spec.key_env or f"{prefix}_API_KEY"
    return Target(replace(spec, model=name, url=url, key_env=key_env), protocols)


class Upstream:
    def __init__(self, client: ModelClient, wire: Wire) -> None:
        self._client = client
        self._wire = wire
        self._spec = spec = target_of(client).spec
        self._transport = RequestsTransport(spec, wire.route)
        key = spec.key()
        self._key_header = {"x-api-key": key} if key and wire.route == "/messages" else {}

    def prepare(self, request: Json) -> Json:
        """With our model, whichever the agent asked for, and the alias's `params`."""
        params = dict(self._spec.params)
        params.pop("extra_headers", None)
        params |= params.pop("extra_body", {})
        if level := params.pop("reasoning_effort", None):
            for key, value in self._wire.effort(level).items():
                own = request.get(key)
                params[key] = own | value if isinstance(own, dict) else value
        prepared = request | params | {"model": self._spec.model}
        return {key: value for key, value in prepared.items() if value is not None}

    def send(
        self,
        request: Json,
        headers: Mapping[str, str],
        timeout: float,
        on_events: Callable[[], None],
    ) -> Exchange:
        """Raises Failure only if there is no response at all."""
        passed = {n: headers[n] for n in _PASSED_HEADERS if _is_plain(headers.get(n, ""))}
        started = time.monotonic()
        status, content, received = self._transport.post(
            request, timeout, passed | self._key_header, on_events
        )
        seconds = time.monotonic() - started
        outcome, usage = self._read(status, content, received)
        if isinstance(outcome, Failure) and status < 300:
            # What came before the error may hold tool calls, which are on no record.
            refusal = Response.error(400, self._spec.redact(outcome.detail))
            return Exchange(refusal, outcome, usage, seconds)
        if isinstance(outcome, Failure):
            content = self._spec.redact(content.decode("utf-8", "replace")).encode()
        kind = received.get("content-type", "application/json")
        return Exchange(Response(status, content, kind), outcome, usage, seconds)

    def _read(
        self, status: int, content: bytes, headers: Mapping[str, str]
    ) -> tuple[Turn | Failure, Usage]:
        if status >= 300:
            failure = classify(status, content.decode("utf-8", "replace"), headers)
            if failure.kind is Kind.WRONG_ADDRESS:
                failure.detail = f"the agent needs {self._wire.title}: {failure.detail}"
            return failure, Usage()
        usage = Usage()
        try:
            reply = self._wire.decode(content)
            usage = self._measure(reply.get("usage"))
            return self._wire.turn(reply), usage
        except Failure as failure:
            return failure, usage
        except MISSHAPEN:
            return Failure(Kind.TRANSIENT, f"the reply is not {self._wire.title}"), usage

    def _measure(self, reported: Json | None) -> Usage:
        spec, listed = self._client.spec, None
        try:
            counts = self._wire.usage(reported or {})
            if counts and spec.price is None and self._client.has_price():
                from pytest_claw.models.via_litellm import listed_cost

                listed = listed_cost(spec.model, counts)
        except MISSHAPEN:
            counts = {}
        return pricing.measure(counts, spec.price, listed)


upstream_of = lru_cache(maxsize=64)(Upstream)
"""One for each model and protocol, so that trials share its connections."""


def _is_plain(value: str) -> bool:
    return bool(value) and value.isascii() and value.isprintable()
