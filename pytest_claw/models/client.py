"""Asks a model for a chat completion, and repairs its reply."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_claw.control import RunControl
from pytest_claw.errors import InputError
from pytest_claw.evidence.trace import Message, Usage
from pytest_claw.models import defaults, keys, pricing
from pytest_claw.models.context import weigh_overflow
from pytest_claw.models.providers import needs_litellm, states_cost
from pytest_claw.models.replies.failures import Failure
from pytest_claw.models.replies.reply import ModelStop, Reply, as_written, parse_reply
from pytest_claw.models.sender import Sender
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transports.transport import Transport

_OPTIONAL = ("temperature", "response_format", "stream", "cache_control")
"""The parameters that are left out for a model that refuses them."""
_NOT_RECORDED = ("stream", "cache_control")
"""They do not change what the model writes."""


class ModelClient:
    """Thread-safe. `ModelClients` makes one for each model and role."""

    def __init__(
        self, spec: ModelSpec, control: RunControl, workers: int = 1, time_scale: float = 1.0
    ) -> None:
        self.spec = spec
        self.sender = Sender(spec, control, workers, time_scale)
        self._lock = threading.Lock()
        self._opened: Transport | None = None
        self._refused: set[str] = set()
        self._first_temperature: float | None = None
        self._planned: dict[float, dict[str, Any]] = {}
        self._has_answered = self._streams_usage = self._reports_no_usage = False

    def preflight(self) -> None:
        """Raises InputError for a missing key or an unknown provider. Calls no model."""
        self._transport()

    def has_price(self) -> bool:
        return self.spec.price is not None or self._transport().has_price()

    def supports_vision(self) -> bool | None:
        """None when unknown."""
        if self.spec.vision is not None:
            return self.spec.vision
        return self._transport().supports_vision()

    @property
    def context_tokens(self) -> int | None:
        """None when unknown."""
        return self._transport().listing.get("max_input_tokens")

    @property
    def streams(self) -> bool:
        """False if the user has switched streaming off, or the server has refused it."""
        return bool(self._parameters(0).get("stream"))

    @property
    def sent_parameters(self) -> dict[str, Any]:
        """What the first call asked for, less what litellm left out or the model refused."""
        return self.parameters_at(self._first_temperature or 0)

    def parameters_at(self, temperature: float) -> dict[str, Any]:
        """What a call that asks for this temperature sends, as far as is known by now."""
        parameters = self._parameters(temperature)
        return dict(keys.masked({k: v for k, v in parameters.items() if k not in _NOT_RECORDED}))

    def complete(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[dict[str, Any]] = (),
        temperature: float = 0,
        json_schema: dict[str, Any] | None = None,
    ) -> Reply:
        """Raises a ModelStop where the agent may be the cause, and otherwise an Outage."""
        if self._first_temperature is None:
            self._first_temperature = temperature
        parameters = self._parameters(temperature, json_schema)
        request = parameters | {"messages": list(map(as_written, messages))}
        if tools:
            request["tools"] = list(tools)
        optional: tuple[str, ...] = _OPTIONAL
        # Later on, an error that speaks of reasoning is about the history.
        if not self._has_answered and "reasoning_effort" not in self.spec.params:
            optional += ("reasoning_effort",)
        # A trial that goes on from saved replies has calls that this process has not read.
        self.sender.has_read_calls |= any(message.get("tool_calls") for message in messages)
        reply = self._send(request, optional)
        self.sender.has_read_calls |= bool(reply.tool_calls)
        # Only a success without a parameter shows that it was the cause.
        with self._lock:
            self._refused |= parameters.keys() - request.keys()
            self._has_answered = True
        return reply

    def _send(self, request: dict[str, Any], optional: Sequence[str]) -> Reply:
        """The usage of the reply, or of the ModelStop, includes every attempt that was billed."""
        billed: list[Usage] = []
        try:
            attempt, probe = partial(self._attempt, billed), partial(self._attempt, [])
            reply = self.sender.send(request, attempt, optional, probe)
        except ModelStop as stop:
            stop.usage = sum(billed, Usage()) if billed else stop.usage
            raise
        if reply.usage not in billed:
            billed.append(reply.usage)
        return replace(reply, usage=sum(billed, Usage()))

    def _parameters(
        self, temperature: float, json_schema: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        if temperature not in self._planned:
            self._planned[temperature] = self._plan(temperature)
        wanted: dict[str, Any] = {}
        if json_schema:
            strict = json_schema.get("additionalProperties") is False
            schema = {"name": "reply", "schema": json_schema, "strict": strict}
            wanted["response_format"] = {"type": "json_schema", "json_schema": schema}
        wanted |= self._planned[temperature]
        return {k: v for k, v in wanted.items() if v is not None and k not in self._refused}

    def _plan(self, temperature: float) -> dict[str, Any]:
        spec, transport = self.spec, self._transport()
        wanted = {"stream": True} | defaults.sampling(spec, transport.listing, temperature)
        if defaults.asks_for_caching(spec):
            wanted["cache_control"] = defaults.CACHE_MARK
        wanted = {k: v for k, v in (wanted | spec.params).items() if v is not None}
        # The user's own effort is always asked for, so that a refusal is an error.
        effort = {name: spec.params[name] for name in spec.params.keys() & {"reasoning_effort"}}
        return dict.fromkeys(spec.params) | transport.accepted(wanted) | effort

    def _attempt(self, billed: list[Usage], request: dict[str, Any], timeout: float) -> Reply:
        """Asks again without a stream if that may give the usage that a known price needs."""
        reply = self._ask(billed, request, timeout)
        if not request.get("stream") or self._reports_no_usage:
            return reply
        self._streams_usage |= bool(reply.usage.input_tokens)
        if reply.usage.input_tokens or not (reply.usage.unpriced and self.has_price()):
            return reply
        with suppress(Failure):
            whole = self._ask(billed, request | {"stream": False}, timeout)
            if whole.usage.input_tokens:
                with self._lock:
                    self._refused |= set() if self._streams_usage else {"stream"}
                billed[-1] += whole.usage  # The stream was billed too, at about as much.
                return replace(whole, usage=billed[-1])
        self._reports_no_usage = not self._streams_usage
        return reply

    def _ask(self, billed: list[Usage], request: dict[str, Any], timeout: float) -> Reply:
        transport, usage = self._transport(), Usage()
        started = time.monotonic()
        try:
            body, listed_cost, left_out = transport.send(request, timeout)
            with self._lock:
                self._refused |= left_out & request.keys()
            seconds = time.monotonic() - started
            reported = body.get("usage") if isinstance(body, dict) else None
            usage = pricing.measure(reported, self.spec.price, listed_cost)
            if usage.input_tokens or usage.cost:
                billed.append(usage)
            return parse_reply(body, request["messages"], usage, seconds, request.get("tools", ()))
        except Failure as failure:
            failure.usage = usage
            weigh_overflow(failure, request, self.context_tokens)
            if failure.may_be_billed:
                billed.append(pricing.UNFINISHED)
            if not _has_images(request["messages"]):
                failure.rule_out_images()
            raise

    def _transport(self) -> Transport:
        with self._lock:
            self._opened = self._opened or _open(self.spec)
            return self._opened


class ModelClients:
    """Keeps one checked client for each model and role. All of them share `control`'s budget."""

    def __init__(self, control: RunControl, workers: int = 1, time_scale: float = 1.0) -> None:
        self._control = control
        self._workers = workers
        self._time_scale = time_scale
        self._clients: dict[tuple[ModelSpec, str | None, keys.Role], ModelClient] = {}
        self._senders: dict[tuple[ModelSpec, str | None], Sender] = {}
        self._lock = threading.Lock()

    def of(self, spec: ModelSpec) -> ModelClient:
        """Raises InputError for a model that cannot be called, or not within the budget."""
        identity = (spec, spec.key_variable(), spec.role)
        with self._lock:
            if identity not in self._clients:
                client = ModelClient(spec, self._control, self._workers, self._time_scale)
                client.preflight()
                if self._control.max_cost is not None and not (
                    client.has_price() or states_cost(spec)
                ):
                    raise InputError(
                        f"--claw-max-cost cannot hold: the price of {spec.label} is unknown. "
                        "Give the model an alias with a `price` in claw.yaml."
                    )
                # One model in two roles shares its limits, unless the roles have different keys.
                client.sender = self._senders.setdefault(identity[:2], client.sender)
                self._clients[identity] = client
            return self._clients[identity]


def _open(spec: ModelSpec) -> Transport:
    # Imported here, so that a run loads only the libraries of the transport that it uses.
    if needs_litellm(spec):
        from pytest_claw.models.transports.via_litellm import LitellmTransport

        return LitellmTransport(spec)
    from pytest_claw.models.transports.via_requests import RequestsTransport

    return RequestsTransport(spec)


def _has_images(messages: Sequence[Message]) -> bool:
    lists = (message["content"] for message in messages if isinstance(message.get("content"), list))
    return any(part.get("type") == "image_url" for parts in lists for part in parts)
