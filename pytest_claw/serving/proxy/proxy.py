"""Passes one trial's agent requests on to its models, within the trial's limits.

It also decides whether a failed request is the agent's doing, and so graded, or an outage.
"""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeGuard

from pytest_claw.errors import InputError, ProviderError, RunStopped
from pytest_claw.evidence.events import DoubtRaised, ModelBilled, NoteAdded, ParametersSent
from pytest_claw.evidence.records import from_json
from pytest_claw.evidence.trace import StopReason, Usage
from pytest_claw.models import keys
from pytest_claw.models.client import ModelClient
from pytest_claw.models.pricing import UNFINISHED
from pytest_claw.models.providers import target_of
from pytest_claw.models.proxied import call_as_text
from pytest_claw.models.raw import RawResponse, RawTransport, raw_transport
from pytest_claw.models.replies.failures import Failure, Kind
from pytest_claw.models.replies.reply import MODEL_STOPS, ContextOverflow, ModelStop, no_room
from pytest_claw.models.retries import is_about_the_request
from pytest_claw.models.wires import WIRES
from pytest_claw.models.wires.base import SHAPE_ERRORS, Json, Turn, Wire
from pytest_claw.serving.proxy.accepted import AcceptedRequests, ProxiedRequest
from pytest_claw.serving.proxy.outcome import SETTINGS, RequestOutcome, parts_of
from pytest_claw.serving.proxy.transcript import Transcript
from pytest_claw.serving.server import Request, Response
from pytest_claw.trial.runtime import AgentRequests, Stopped, TrialRuntime

MAX_REFUSALS = 8
"""In a row. Claude Code tries four forms of a request before it gives up."""
NOTICEABLE_WAIT = 1.0
"""An agent that hangs up after we held its request for this many seconds is not graded."""

_PROVOKABLE = (400, 403, 404, 405, 415, 422)
"""The statuses that a request can be written to get."""

_Ending = ProviderError | ModelStop | StopReason | None
"""How the trial ends if the agent gets no further: errored, or graded. None after a reply."""


class _AgentHungUp(Exception):
    """The agent hung up while its request was queued, or waited for another attempt."""


class ModelProxy(AgentRequests):
    def __init__(self, runtime: TrialRuntime, transcript: Transcript) -> None:
        assert runtime.model is not None
        self.requests = 0
        self.transcript = transcript
        self._runtime = runtime
        self._main = runtime.model
        self._asked_of_main: set[str] = set()
        """The names under which the agent has reached the model under test."""
        self._changed = threading.Condition()
        self._in_flight = self._refusals = self._latest = 0
        self._accepted: defaultdict[ModelClient, AcceptedRequests] = defaultdict(AcceptedRequests)
        self._ending: _Ending = None
        """That of the agent's latest request."""
        self._unparsed: tuple[ModelClient, Failure] | None = None
        """A tool call that came as text. Some agents read those themselves."""

    def answer(self, wire: Wire, incoming: Request) -> Response:
        try:
            body, removed = wire.restrict(json.loads(incoming.body))
            history = list(wire.read_history(body))
        except SHAPE_ERRORS as error:
            return Response.error(400, f"Not a usable {wire.title} request: {error}"[:500])
        calls = self._runtime.model_calls
        client = self._client_for(body)
        parts = parts_of(body, history, client is not self._main)
        saved = calls.saved_reply("agent", parts)
        if calls.playback.saved:
            body = calls.playback.reworded(body)
            history = list(wire.read_history(body))
            parts = parts_of(body, history, client is not self._main)
        # A shell command can call the model too. Its failures must not error the trial.
        by_agent = self.transcript.hear(history, body.get("tools"))
        has_begun = any(each.latest for each in list(self._accepted.values()))
        if self.transcript.runs_commands and has_begun and not _speaks(client, wire):
            return Response.error(404, f"The model does not speak {wire.title}.")
        transport = self._transport(client, wire)
        prepared = transport.prepare(body)
        request = ProxiedRequest(client, transport, prepared, incoming.headers, history)
        self._record_request(request, str(body.get("model"))[:100], removed)
        arrived, began = time.monotonic(), self._runtime.clock.now()
        with self._turn(by_agent) as number:
            if saved:
                outcome = from_json(RequestOutcome, saved)
                self._runtime.record(ModelBilled("agent", outcome.usage, client.spec.label))
                ending: _Ending = outcome.ending
            else:
                outcome, ending = self._outcome_of(request, incoming, by_agent)
                if not isinstance(ending, ProviderError):
                    outcome = outcome.with_ending(ending, sum(request.billed, Usage()))
                    calls.save_reply("agent", parts, outcome, self._runtime.clock.now() - began)
            self._set_ending(number, ending)
            if by_agent and time.monotonic() - arrived > NOTICEABLE_WAIT and incoming.hung_up():
                # It may have a timeout of its own, or may have left on purpose.
                self._runtime.record(
                    DoubtRaised(
                        f"The agent hung up on {client.spec.label}, which was slow to reply."
                    )
                )
            if outcome.turn:
                if by_agent:
                    self._accepted[client].accept(request)
                    self._watch_for_calls(outcome.turn, request)
                self._record_reply(outcome.turn, by_agent)
        return outcome.response

    def count_tokens(self, wire: Wire, incoming: Request) -> Response:
        """Passes on a request for a count of tokens. It is no turn, and cannot end the trial."""
        try:
            body, _ = wire.restrict(json.loads(incoming.body))
        except SHAPE_ERRORS as error:
            return Response.error(400, f"Not a usable {wire.title} request: {error}"[:500])
        if not _speaks(client := self._client_for(body), wire):
            return Response.error(404, f"The model does not speak {wire.title}.")
        status, content = self._transport(client, wire).count_tokens(body, incoming.headers)
        return Response(status, content, "application/json")

    def claim(self, name: str, args: Json) -> str:
        return self.transcript.claim(name, args)

    def drain(self) -> None:
        runtime = self._runtime
        with self._changed:
            while self._in_flight and not (runtime.outage or runtime.control.stop_reason):
                self._changed.wait(0.1)
        self.transcript.record_kept_calls()
        self._note_models()
        self.blame()

    def blame(self) -> None:
        if isinstance(ending := self._ending, ProviderError):
            self._runtime.outage = self._runtime.outage or ending
        elif isinstance(ending, ModelStop):
            self._runtime.note_model_stop(ending)
            self._runtime.halt(ending.stop_reason)
        elif ending:
            self._runtime.halt(ending)
        elif self._unparsed and not self._runtime.trace.tool_calls:
            client, failure = self._unparsed
            stopped = client.sender.stop_for_parser(failure)
            self._runtime.outage = self._runtime.outage or stopped

    def _watch_for_calls(self, turn: Turn, request: ProxiedRequest) -> None:
        sender = request.client.sender
        sender.has_read_calls |= bool(turn.calls)
        if not self._unparsed and (found := call_as_text(turn, request.body)):
            self._unparsed = request.client, found
        if self._unparsed and self._unparsed[0].sender.has_read_calls:
            self._unparsed = None

    def _client_for(self, body: Json) -> ModelClient:
        return self._runtime.other_models.get(str(body.get("model")), self._main)

    def _note_models(self) -> None:
        """Says where the trial's label may not tell which models did the work."""
        label, names = self._main.spec.label, sorted(self._asked_of_main)
        if self.requests and not names:
            self._add_note(f"`agent_models` sent every request to another model than {label}.")
        elif len(names) > 1 and not self.transcript.runs_commands:
            self._add_note(
                f"{label} answered for each of {', '.join(names[:5])}. To give a name a model "
                "of its own, map it under `agent_models` in claw.yaml."
            )

    def _transport(self, client: ModelClient, wire: Wire) -> RawTransport:
        try:
            if not _speaks(client, wire):
                label = client.spec.label
                raise InputError(f"The agent speaks {wire.title}, and {label} does not.")
            return raw_transport(client, wire)
        except InputError as error:
            self._runtime.control.stop(str(error))
            raise RunStopped(str(error)) from None

    @contextmanager
    def _turn(self, by_agent: bool) -> Iterator[int | None]:
        """Counts a request as a turn while it is in flight, so parallel ones keep to the limit."""
        runtime = self._runtime
        with self._changed:
            limit = runtime.task.limits.turns
            spare = self.requests < limit * MAX_REFUSALS
            if not spare or runtime.trace.turns + self._in_flight >= limit:
                runtime.halt("turn_limit")
                raise Stopped("turn_limit")
            self.requests += 1
            self._in_flight += 1
            if by_agent:
                self._latest = self.requests
            number = self.requests if by_agent else None
        try:
            with runtime.noting_outages(), runtime.clock.paused():
                yield number
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def _outcome_of(
        self, request: ProxiedRequest, incoming: Request, by_agent: bool
    ) -> tuple[RequestOutcome, _Ending]:
        ending: _Ending
        try:
            response, ending = self._ask(request, incoming, by_agent)
        except _AgentHungUp:
            ending = ProviderError(f"The agent gave up waiting for {request.client.spec.label}.")
            return RequestOutcome.error(503, "The connection was closed."), ending
        except ModelStop as stop:
            ending = self._stop_ending(stop, request)
            return RequestOutcome.error(400, str(stop)), ending
        return RequestOutcome.of(response), ending

    def _ask(
        self, request: ProxiedRequest, incoming: Request, by_agent: bool
    ) -> tuple[RawResponse, _Ending]:
        """Sends a request, and finds out whether a rejection was provoked to avoid a low score.

        It was, if the model still takes an earlier request and then rejects this one again.
        """
        accepted = self._accepted[request.client]
        earlier = accepted.latest if by_agent and self._may_provoke(request) else None
        response = self._send(request, incoming, trusted=by_agent and not earlier)
        if not (earlier and _is_provokable(response.outcome)) or _met_a_limit(
            response, request, earlier
        ):
            return response, self._ending_of(response.outcome, request)
        silent = replace(incoming, keep_alive=lambda: None)
        earlier = replace(earlier, billed=request.billed)
        if isinstance(failure := self._send(earlier, silent, trusted=True).outcome, Failure):
            return response, self._ending_of(failure, request)
        response = self._send(request, incoming, trusted=False)  # An outage may just have ended.
        if not _is_provokable(outcome := response.outcome):
            return response, self._ending_of(outcome, request)
        what = "is up, but rejected what the agent wrote"
        self._add_note(request.client.sender.describe(what, outcome))
        return response, "crashed"

    def _may_provoke(self, request: ProxiedRequest) -> bool:
        # After a real failure, an agent may try other forms of its request.
        if not self.transcript.runs_commands or isinstance(self._ending, ProviderError):
            return False
        invented = self.transcript.invents(request.history)
        return invented or not self._accepted[request.client].tests_the_setup(request)

    def _send(self, request: ProxiedRequest, incoming: Request, trusted: bool) -> RawResponse:
        """Returns a reply, or a refusal that the agent may get around by changing its request.

        No status that an untrusted request can provoke is retried, or stops the run.
        """
        runtime, arrived, held_up = self._runtime, time.monotonic(), False

        def attempt(body: Json, timeout: float) -> RawResponse:
            nonlocal held_up
            runtime.check()
            held_up = time.monotonic() - arrived > NOTICEABLE_WAIT
            if held_up and incoming.hung_up():
                raise _AgentHungUp
            try:
                response = request.transport.send(
                    body, timeout, request.headers, incoming.keep_alive
                )
            except Failure as unanswered:
                if unanswered.may_be_billed:
                    self._bill(request, UNFINISHED)
                raise
            self._bill(request, response.usage)
            if isinstance(failure := response.outcome, Failure):
                provoked = not trusted and failure.status in _PROVOKABLE
                if not (provoked or is_about_the_request(failure)):
                    raise failure
            return response

        response = request.client.sender.send(request.body, attempt)
        if held_up and incoming.hung_up():
            raise _AgentHungUp
        return response

    def _bill(self, request: ProxiedRequest, usage: Usage) -> None:
        request.billed.append(usage)
        self._runtime.record(ModelBilled("agent", usage, request.client.spec.label))

    def _ending_of(self, outcome: Turn | Failure, request: ProxiedRequest) -> _Ending:
        if isinstance(outcome, Turn):
            return None
        error = request.client.sender.trial_error("rejected the agent's request", outcome)
        return self._stop_ending(error, request) if isinstance(error, ModelStop) else error

    def _stop_ending(self, stop: ModelStop, request: ProxiedRequest) -> _Ending:
        is_opening = self._accepted[request.client].is_opening(request)
        has_acted = self._runtime.trace.tool_calls or not is_opening
        return no_room(str(stop)) if isinstance(stop, ContextOverflow) and not has_acted else stop

    def _set_ending(self, number: int | None, ending: _Ending) -> None:
        with self._changed:
            if number == self._latest:
                self._ending = ending
                self._refusals = self._refusals + 1 if ending else 0
                if self._refusals >= MAX_REFUSALS:
                    self.blame()

    def _record_request(self, request: ProxiedRequest, asked_for: str, removed: list[str]) -> None:
        if request.client is self._main:
            if not self._asked_of_main:
                names, body = [*SETTINGS, *self._main.spec.params], request.body
                sent = keys.masked({name: body[name] for name in names if name in body})
                self._runtime.record(ParametersSent("agent", sent))
            self._asked_of_main.add(asked_for)
        if removed:
            left_out = ", ".join(sorted(set(removed)))[:300]
            self._add_note(f"Left out of the agent's model requests: {left_out}.")

    def _record_reply(self, turn: Turn, by_agent: bool) -> None:
        """Records a reply before the agent sees it, so that every call it runs is in the trace."""
        self.transcript.add(turn, by_agent)
        self._runtime.check()

    def _add_note(self, note: str) -> None:
        if len(self._runtime.trace.notes) < 10:
            self._runtime.record(NoteAdded(note))


def _speaks(client: ModelClient, wire: Wire) -> bool:
    return any(WIRES[name] is wire for name in target_of(client.spec).protocols)


def _met_a_limit(response: RawResponse, request: ProxiedRequest, earlier: ProxiedRequest) -> bool:
    """True if settings that the model took before, such as `max_tokens`, now leave no room."""
    is_limit = isinstance(response.outcome, Failure) and response.outcome.kind is Kind.SERVER_LIMIT
    return is_limit and request.settings == earlier.settings


def _is_provokable(outcome: Turn | Failure) -> TypeGuard[Failure]:
    """True for a rejection that would error the trial, and that a request can be written to get."""
    if isinstance(outcome, Turn):
        return False
    return outcome.kind not in MODEL_STOPS and outcome.status in _PROVOKABLE
