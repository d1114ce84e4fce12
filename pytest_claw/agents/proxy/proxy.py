"""One trial's model calls: the limits, the budget, and who is to blame for a failure."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_claw.agents.proxy.transcript import Transcript
from pytest_claw.agents.proxy.upstream import Exchange, Upstream, target_of, upstream_of
from pytest_claw.agents.proxy.wires import WIRES
from pytest_claw.agents.proxy.wires.base import MISSHAPEN, Json, Turn, Wire
from pytest_claw.agents.serving.server import Request, Response
from pytest_claw.agents.workbench import Stopped, Workbench
from pytest_claw.errors import InputError, ProviderError, RunStopped
from pytest_claw.evidence.trace import StopReason
from pytest_claw.models import keys
from pytest_claw.models.failures import Failure, Kind
from pytest_claw.models.reply import ModelStop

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


class _GaveUp(Exception):
    """The agent hung up while its request was queued, or waited for another attempt."""


class ModelProxy:
    def __init__(self, bench: Workbench, transcript: Transcript) -> None:
        assert bench.model is not None
        self.requests = 0
        self._bench = bench
        self._client = bench.model
        self.transcript = transcript
        self._changed = threading.Condition()
        self._in_flight = self._refusals = self._latest = 0
        self._charged_until = 0.0
        self._setback: ProviderError | StopReason | None = None
        """What the agent's latest request met with, unless that was a reply."""

    def answer(self, wire: Wire, request: Request) -> Response:
        try:
            body, removed = wire.confine(json.loads(request.body))
            said = list(wire.said(body))
        except MISSHAPEN as error:
            return Response.error(400, f"Not a usable {wire.title} request: {error}"[:500])
        # A command in the sandbox can call the model too. It must not win an errored trial.
        own = self.transcript.hear(said, body.get("tools"))
        if not own and not self._speaks(wire):
            return Response.error(404, f"The model does not speak {wire.title}.")
        upstream = self._upstream(wire)
        body = upstream.prepare(body)
        self._note(body, removed)
        with self._turn(own) as number:
            try:
                exchange = self._relay(upstream, body, request, own)
            except _GaveUp:
                who = self._client.spec.label
                self._settle(number, ProviderError(f"The agent gave up waiting for {who}."))
                return Response.error(503, "The connection was closed.")
            except ModelStop as stop:
                self._settle(number, stop.stop_reason)
                return Response.error(400, str(stop))
            if isinstance(exchange.outcome, Turn):
                self._settle(number, None)
                self._record(exchange, exchange.outcome, own)
            else:
                self._settle(number, self._meaning(exchange.outcome))
        return exchange.response

    def drain(self) -> None:
        """Waits for the calls that an ended agent left behind, which may cost money or fail."""
        with self._changed:
            while self._in_flight and not (self._bench.outage or self._bench.control.stop_reason):
                self._changed.wait(0.1)
        self.blame()

    def blame(self) -> None:
        """If the agent never got past a failure, then that failure is why it ended."""
        if isinstance(setback := self._setback, ProviderError):
            self._bench.outage = self._bench.outage or setback
        elif setback:
            self._bench.halt(setback)

    def _speaks(self, wire: Wire) -> bool:
        return any(WIRES[name] is wire for name in target_of(self._client).protocols)

    def _upstream(self, wire: Wire) -> Upstream:
        try:
            if not self._speaks(wire):
                label = self._client.spec.label
                raise InputError(f"The agent speaks {wire.title}, and {label} does not.")
            return upstream_of(self._client, wire)
        except InputError as error:
            self._bench.control.stop(str(error))
            raise RunStopped(str(error)) from None

    @contextmanager
    def _turn(self, own: bool) -> Iterator[int | None]:
        """Calls in flight count as turns, so that parallel ones cannot overrun the limit."""
        bench = self._bench
        with self._changed:
            limit = bench.task.limits.turns
            spare = self.requests < limit * MAX_REFUSALS
            if not spare or bench.trace.turns + self._in_flight >= limit:
                bench.halt("turn_limit")
                raise Stopped("turn_limit")
            self.requests += 1
            self._in_flight += 1
            if own:
                self._latest = self.requests
            number = self.requests if own else None
        try:
            with bench.watching(), bench.clock.paused():
                yield number
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def _relay(self, upstream: Upstream, body: Json, request: Request, own: bool) -> Exchange:
        """A reply, or a refusal that the agent may know how to get around."""
        bench, arrived = self._bench, time.monotonic()

        def send(timeout: float) -> Exchange:
            bench.check()
            held_up = time.monotonic() - arrived > NOTICEABLE_WAIT
            if held_up and request.hung_up():
                raise _GaveUp
            exchange = upstream.send(body, request.headers, timeout)
            bench.control.spend(exchange.usage.cost)
            with self._changed:
                bench.trace.usage += exchange.usage
            if isinstance(exchange.outcome, Failure) and not _is_refusal(exchange.outcome, own):
                raise exchange.outcome
            if held_up and request.hung_up():
                raise _GaveUp
            return exchange

        return self._client.relay(send, bench.time_scale)

    def _record(self, exchange: Exchange, turn: Turn, own: bool) -> None:
        """Before the agent sees the reply, so that it can run nothing that is not on record."""
        with self._changed:
            self._bench.trace.turns += 1
            # Calls that overlap are charged once for the time that they share.
            now = time.monotonic()
            self._bench.clock.charge(min(exchange.seconds, now - self._charged_until))
            self._charged_until = now
        self.transcript.add(turn, own)
        self._bench.check()

    def _meaning(self, failure: Failure) -> ProviderError | StopReason:
        if failure.kind in _STOPS:
            return _STOPS[failure.kind]
        return ProviderError(self._client.say("rejected the agent's request", failure))

    def _settle(self, number: int | None, setback: ProviderError | StopReason | None) -> None:
        with self._changed:
            if number == self._latest:
                self._setback = setback
                self._refusals = self._refusals + 1 if setback else 0
                if self._refusals >= MAX_REFUSALS:
                    self.blame()

    def _note(self, body: Json, removed: list[str]) -> None:
        trace = self._bench.trace
        if not self.requests:
            names = [*_RECORDED.split(), *self._client.spec.params]
            sent = keys.masked({name: body[name] for name in names if name in body})
            trace.parameters["agent"] = trace.parameters.get("agent", {}) | sent
        note = f"Left out of the agent's model requests: {', '.join(sorted(set(removed)))[:300]}."
        if removed and note not in trace.notes and len(trace.notes) < 10:
            trace.notes.append(note)


def _is_refusal(failure: Failure, own: bool) -> bool:
    """True if the fault may lie in the request, so that sending it again would not help."""
    if failure.kind in _STOPS:
        return (failure.kind is Kind.MALFORMED) or failure.status != 500
    return failure.kind is Kind.REJECTED or (not own and failure.status in (400, 403, 404))
