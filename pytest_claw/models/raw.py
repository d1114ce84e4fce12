"""Sends a request that an agent wrote, in the agent's own protocol and with the real key."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from pytest_claw.evidence.trace import Usage
from pytest_claw.models import pricing
from pytest_claw.models.client import ModelClient
from pytest_claw.models.context import weigh_overflow
from pytest_claw.models.providers import target_of
from pytest_claw.models.proxied import without_markup
from pytest_claw.models.replies.failures import Failure, Kind, classify
from pytest_claw.models.transports.via_requests import RequestsTransport
from pytest_claw.models.wires.base import SHAPE_ERRORS, Json, Turn, Wire, error_body

_PASSED_HEADERS = ("anthropic-version", "anthropic-beta")
_COUNTING_SECONDS = 30


@dataclass(frozen=True)
class RawResponse:
    """A provider's response as the agent may see it, and what we read from it."""

    status: int
    content: bytes
    content_type: str
    outcome: Turn | Failure
    usage: Usage


class RawTransport:
    """One model in one protocol. Its `send` is one attempt, to be made through `Sender.send`."""

    def __init__(self, client: ModelClient, wire: Wire) -> None:
        self._client = client
        self._wire = wire
        self._spec = spec = target_of(client.spec).spec
        self._transport = RequestsTransport(spec, wire.route)
        key = spec.key()
        self._counter = wire.counting_route and RequestsTransport(spec, wire.counting_route)
        self._key_header = {"x-api-key": key} if key and wire.route == "/messages" else {}

    def prepare(self, request: Json) -> Json:
        """The request with our model, whichever the agent asked for, and the alias's `params`."""
        params = dict(self._spec.params)
        params.pop("extra_headers", None)
        params.pop("stream", None)  # The agent reads the reply, so it decides.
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
        timeout: float,
        headers: Mapping[str, str],
        on_events: Callable[[], None],
    ) -> RawResponse:
        """Raises Failure only if there is no response at all."""
        status, content, received = self._transport.post(
            request, timeout, self._headers(headers), on_events
        )
        outcome, usage = self._read(status, content, received)
        content_type = received.get("content-type", "application/json")
        if isinstance(outcome, Failure):
            outcome.usage = usage
            weigh_overflow(outcome, request, self._client.context_tokens)
            if outcome.status == 500:
                outcome.rule_out_images()
            if status < 300:
                # What came before the error may hold tool calls, which are in no trace.
                status, content = 400, error_body(self._spec.redact(outcome.detail))
                content_type = "application/json"
            content = self._spec.redact(content.decode("utf-8", "replace")).encode()
        else:
            outcome, content = without_markup(outcome, content, request)
        return RawResponse(status, content, content_type, outcome, usage)

    def count_tokens(self, request: Json, headers: Mapping[str, str]) -> tuple[int, bytes]:
        """The provider's status and count. It is free and optional, so it is asked for once."""
        assert self._counter
        body = request | {"model": self._spec.model}
        try:
            status, content, _ = self._counter.post(body, _COUNTING_SECONDS, self._headers(headers))
        except Failure as failure:
            status, content = 503, error_body(failure.detail)
        return status, self._spec.redact(content.decode("utf-8", "replace")).encode()

    def _headers(self, agents: Mapping[str, str]) -> dict[str, str]:
        passed = {name: agents[name] for name in _PASSED_HEADERS if _is_plain(agents.get(name, ""))}
        return passed | self._key_header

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
            if failure.may_be_billed and not usage.input_tokens:
                return failure, pricing.UNFINISHED
            # An error that reports no tokens counts like an error status, not as an unknown cost.
            return failure, usage if usage.input_tokens or usage.cost else Usage()
        except SHAPE_ERRORS:
            return Failure(Kind.TRANSIENT, f"the reply is not {self._wire.title}"), usage

    def _measure(self, reported: Json | None) -> Usage:
        try:
            return usage_of(self._client, self._wire.usage(reported or {}))
        except SHAPE_ERRORS:
            return usage_of(self._client, {})


def usage_of(client: ModelClient, counts: Json) -> Usage:
    """The tokens and cost for `counts`, which are in the chat-completions format."""
    spec, listed = client.spec, None
    if counts and spec.price is None and client.has_price():
        from pytest_claw.models.transports.litellm_lookup import listed_cost

        listed = listed_cost(spec.model, counts)
    return pricing.measure(counts, spec.price, listed)


raw_transport = lru_cache(maxsize=64)(RawTransport)
"""One for each model and protocol, so that trials share its connections."""


def _is_plain(value: str) -> bool:
    return bool(value) and value.isascii() and value.isprintable()
