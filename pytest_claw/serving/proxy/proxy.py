"""One trial's model calls: the limits, the budget, and who is to blame for a failure."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeGuard

from pytest_claw.errors import InputError, ProviderError, RunStopped
from pytest_claw.evidence.trace import StopReason
from pytest_claw.models import keys
from pytest_claw.models.failures import Failure, Kind
from pytest_claw.models.reply import ModelStop, no_room
from pytest_claw.serving.proxy.accepted import AcceptedRequests, ProxiedRequest
from pytest_claw.serving.proxy.transcript import Transcript
from pytest_claw.serving.proxy.upstream import Exchange, Upstream, target_of, upstream_of
from pytest_claw.serving.proxy.wires import WIRES
from pytest_claw.serving.proxy.wires.base import MISSHAPEN, Json, Turn, Wire
from pytest_claw.serving.server import Request, Response
from pytest_claw.trial.events import ModelBilled, NoteAdded, ParametersSent
from pytest_claw.trial.runtime import AgentRequests, Stopped, TrialRuntime

MAX_REFUSALS = 8
"""In a row. Claude Code tries four forms of a request before it gives up."""
NOTICEABLE_WAIT = 1.0

_STOPS: dict[Kind, StopReason] = {
    Kind.OVERFLOW: "context_limit",
    Kind.REFUSED: "refused",
    Kind.IMAGES_REFUSED: "refused",
    Kind.MALFORMED: "crashed",
}
_RECORDED = """temperature top_p max_tokens max_completion_tokens max_output_tokens reasoning
reasoning_effort thinking output_config"""
_FORGEABLE = (400, 403, 404, 405, 415, 422)
"""Statuses that a request can be written to get."""

_Setback = ProviderError | StopReason | None


class _GaveUp(Exception):
    """The agent hung up while its request was queued, or waited for another attempt."""


class ModelProxy(AgentRequests):
    def __init__(self, runtime: TrialRuntime, transcript: Transcript) -> None:
        assert runtime.model is not None
        self.requests = 0
        self._runtime = runtime
        self._client = runtime.model
        self.transcript = transcript
        self._changed = threading.Condition()
        self._in_flight = self._refusals = self._latest = 0
        self._charged_until = 0.0
        self._accepted = AcceptedRequests()
        self._setback: _Setback = None
        """What the agent's latest request met with, unless that was a reply."""

    def answer(self, wire: Wire, request: Request) -> Response:
        try:
            body, removed = wire.confine(json.loads(request.body))
            said = list(wire.said(body))
        except MISSHAPEN as error:
            return Response.error(400, f"Not a usable {wire.title} request: {error}"[:500])
        # A command in the sandbox can call the model too. It must not win an errored trial.
        own = self.transcript.hear(said, body.get("tools"))
        if self.transcript.runs_commands and self._accepted.latest and not self._speaks(wire):
            return Response.error(404, f"The model does not speak {wire.title}.")
        upstream = self._upstream(wire)
        asked = ProxiedRequest(upstream, upstream.prepare(body), request.headers, said)
        self._note(asked.body, removed)
        with self._turn(own) as number:
            try:
                exchange, setback = self._ask(asked, request, own)
            except _GaveUp:
                who = self._client.spec.label
                self._settle(number, ProviderError(f"The agent gave up waiting for {who}."))
                return Response.error(503, "The connection was closed.")
            except ModelStop as stop:
                self._settle(number, self._stop(stop.stop_reason, str(stop), asked))
                return Response.error(400, str(stop))
            self._settle(number, setback)
            if isinstance(exchange.outcome, Turn):
                if own:
                    self._accepted.accept(asked)
                self._record(exchange, exchange.outcome, own)
        return exchange.response

    def claim(self, name: str, args: Json) -> str:
        return self.transcript.claim(name, args)

    def drain(self) -> None:
        with self._changed:
            while self._in_flight and not (
                self._runtime.outage or self._runtime.control.stop_reason
            ):
                self._changed.wait(0.1)
        self.blame()

    def blame(self) -> None:
        if isinstance(setback := self._setback, ProviderError):
            self._runtime.outage = self._runtime.outage or setback
        elif setback:
            self._runtime.halt(setback)

    def _speaks(self, wire: Wire) -> bool:
        return any(WIRES[name] is wire for name in target_of(self._client).protocols)

    def _upstream(self, wire: Wire) -> Upstream:
        try:
            if not self._speaks(wire):
                label = self._client.spec.label
                raise InputError(f"The agent speaks {wire.title}, and {label} does not.")
            return upstream_of(self._client, wire)
        except InputError as error:
            self._runtime.control.stop(str(error))
            raise RunStopped(str(error)) from None

    @contextmanager
    def _turn(self, own: bool) -> Iterator[int | None]:
        """Calls in flight count as turns, so that parallel ones cannot overrun the limit."""
        runtime = self._runtime
        with self._changed:
            limit = runtime.task.limits.turns
            spare = self.requests < limit * MAX_REFUSALS
            if not spare or runtime.trace.turns + self._in_flight >= limit:
                runtime.halt("turn_limit")
                raise Stopped("turn_limit")
            self.requests += 1
            self._in_flight += 1
            if own:
                self._latest = self.requests
            number = self.requests if own else None
        try:
            with runtime.noting_outages(), runtime.clock.paused():
                yield number
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def _ask(self, asked: ProxiedRequest, request: Request, own: bool) -> tuple[Exchange, _Setback]:
        """A rejection may be forged. If the model still takes an older request, it is not down."""
        control = self._accepted.latest if own and self._may_be_forged(asked) else None
        exchange = self._relay(asked, request, trusted=own and not control)
        if not (control and _is_rejection(exchange.outcome)):
            return exchange, self._meaning(exchange.outcome, asked)
        unheard = replace(request, keep_alive=lambda: None)
        if isinstance(failure := self._relay(control, unheard, trusted=True).outcome, Failure):
            return exchange, self._meaning(failure, asked)
        exchange = self._relay(asked, request, trusted=False)  # The fault may have passed.
        if not _is_rejection(outcome := exchange.outcome):
            return exchange, self._meaning(outcome, asked)
        self._flag(self._client.say("is up, but rejected what the agent wrote", outcome))
        return exchange, "crashed"

    def _may_be_forged(self, asked: ProxiedRequest) -> bool:
        # An agent that has met a true failure may try other forms of its request.
        if not self.transcript.runs_commands or isinstance(self._setback, ProviderError):
            return False
        return self.transcript.invents(asked.said) or not self._accepted.tests_the_setup(asked)

    def _relay(self, asked: ProxiedRequest, request: Request, trusted: bool) -> Exchange:
        """A reply, or a refusal that the agent may know how to get around."""
        runtime, arrived = self._runtime, time.monotonic()

        def send(timeout: float) -> Exchange:
            runtime.check()
            held_up = time.monotonic() - arrived > NOTICEABLE_WAIT
            if held_up and request.hung_up():
                raise _GaveUp
            exchange = asked.upstream.send(asked.body, asked.headers, timeout, request.keep_alive)
            runtime.control.spend(exchange.usage.cost)
            runtime.record(ModelBilled("agent", exchange.usage))
            if isinstance(exchange.outcome, Failure) and not _is_refusal(exchange.outcome, trusted):
                raise exchange.outcome
            if held_up and request.hung_up():
                raise _GaveUp
            return exchange

        return self._client.relay(send)

    def _record(self, exchange: Exchange, turn: Turn, own: bool) -> None:
        """Before the agent sees the reply, so that it can run nothing that is not on record."""
        with self._changed:
            # Calls that overlap are charged once for the time that they share.
            now = time.monotonic()
            self._runtime.clock.charge(min(exchange.seconds, now - self._charged_until))
            self._charged_until = now
        self.transcript.add(turn, own)
        self._runtime.check()

    def _meaning(self, outcome: Turn | Failure, asked: ProxiedRequest) -> _Setback:
        if isinstance(outcome, Turn):
            return None
        message = self._client.say("rejected the agent's request", outcome)
        if outcome.kind in _STOPS:
            return self._stop(_STOPS[outcome.kind], message, asked)
        return ProviderError(message)

    def _stop(self, reason: StopReason, message: str, asked: ProxiedRequest) -> _Setback:
        has_acted = self._runtime.trace.tool_calls or not self._accepted.is_opening(asked)
        return no_room(message) if reason == "context_limit" and not has_acted else reason

    def _settle(self, number: int | None, setback: _Setback) -> None:
        with self._changed:
            if number == self._latest:
                self._setback = setback
                self._refusals = self._refusals + 1 if setback else 0
                if self._refusals >= MAX_REFUSALS:
                    self.blame()

    def _note(self, body: Json, removed: list[str]) -> None:
        if not self.requests:
            names = [*_RECORDED.split(), *self._client.spec.params]
            sent = keys.masked({name: body[name] for name in names if name in body})
            self._runtime.record(ParametersSent("agent", sent))
        if removed:
            left_out = ", ".join(sorted(set(removed)))[:300]
            self._flag(f"Left out of the agent's model requests: {left_out}.")

    def _flag(self, note: str) -> None:
        if len(self._runtime.trace.notes) < 10:
            self._runtime.record(NoteAdded(note))


def _is_refusal(failure: Failure, trusted: bool) -> bool:
    """True if the fault may lie in the request, so that sending it again would not help."""
    if failure.kind in _STOPS:
        return (failure.kind is Kind.MALFORMED) or failure.status != 500
    return failure.kind is Kind.REJECTED or (not trusted and failure.status in _FORGEABLE)


def _is_rejection(outcome: Turn | Failure) -> TypeGuard[Failure]:
    if isinstance(outcome, Turn):
        return False
    return outcome.kind not in _STOPS and outcome.status in _FORGEABLE
