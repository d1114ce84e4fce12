"""The one path of every model request: admission, the attempt, its cost, and retries.

The built-in loop, the judge, the simulated user and the release stages arrive here through
`client.py`, and an agent's own requests through `raw.py`.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, Protocol, TypeVar

from pytest_claw.control import Answered, RunControl
from pytest_claw.errors import ClawError, ProviderError, RunStopped
from pytest_claw.evidence.trace import Usage
from pytest_claw.models.admission import Admission
from pytest_claw.models.context import (
    CONTEXT_SETTINGS,
    TruncationCheck,
    has_working_context,
    limit_advice,
)
from pytest_claw.models.outage import OutageHold, probe_like
from pytest_claw.models.replies.failures import Failure, Kind
from pytest_claw.models.replies.reply import (
    MODEL_STOPS,
    ContextOverflow,
    ModelStop,
    whole_characters,
)
from pytest_claw.models.retries import (
    Retries,
    RetryPolicy,
    is_final,
    is_silence,
    refused_parameter,
)
from pytest_claw.models.spec import ModelSpec

PARSER_SETTINGS = (
    "--enable-auto-tool-choice and --tool-call-parser for vLLM, --tool-call-parser for SGLang, "
    "--jinja for llama.cpp, a template with tools for Ollama"
)
_MAX_OUTAGES = 3
"""For one call, since a request can itself be what brings the server down."""


class _Billed(Protocol):
    @property
    def usage(self) -> Usage: ...


Answer = TypeVar("Answer", bound=_Billed)


class Sender:
    """Sends the requests of all trials in this process to one model. Thread-safe."""

    def __init__(
        self, spec: ModelSpec, control: RunControl, workers: int, time_scale: float
    ) -> None:
        self._spec = spec
        self._control = control
        self._admission = Admission(spec, control, workers)
        self._policy = RetryPolicy.of(spec, time_scale)
        self._hold = OutageHold(spec, control, self._policy)
        self._has_answered = False
        self._truncation = TruncationCheck()
        self.has_read_calls = False
        """True once a tool call has been read, so that a later unreadable one is the model's."""

    def send(
        self,
        request: dict[str, Any],
        attempt: Callable[[dict[str, Any], float], Answer],
        optional: Collection[str] = (),
        probe_attempt: Callable[[dict[str, Any], float], Answer] | None = None,
    ) -> Answer:
        """Tries until there is an answer, or raises a ModelStop or an Outage.

        `attempt` gets the request and a timeout. It sends the request once, or raises Failure.
        An `optional` parameter that the server refuses is deleted from `request`.
        `probe_attempt` stands in for `attempt` where we only ask whether the server is up.
        """
        if self._spec.offline:
            raise ProviderError(
                f"The recording has no reply of {self._spec.label} to this request, and a replay "
                "calls no model. Record the run anew."
            )
        probe = partial(self._probe, request, probe_attempt or attempt)
        retries, outages, ended = Retries(self._policy), 0, self._hold.ended

        def was_down(failure: Failure) -> bool:
            may_hold = is_silence(failure) and retries.one_left and outages < _MAX_OUTAGES
            return (
                may_hold and self._is_known and self._hold.wait_if_down(probe, ended, self.describe)
            )

        while True:
            self._hold.wait()
            outcome = self._send_once(request, attempt)
            if not isinstance(outcome, Failure):
                self._require_cost(outcome.usage)
                self._require_whole_prompt(request, attempt, outcome.usage.input_tokens)
                return outcome
            if parameter := refused_parameter(outcome, request.keys() & optional):
                del request[parameter]
                continue
            # Right after the last attempt and right before it: the server may go down in between.
            if not (retries.made and was_down(outcome)):
                self._wait_or_give_up(outcome, retries, probe)
                if not was_down(outcome):
                    continue
            retries, outages, ended = Retries(self._policy), outages + 1, self._hold.ended

    def describe(self, what: str, failure: Failure) -> str:
        """A sentence about a failure, with any key hidden."""
        text = " ".join(whole_characters(self._spec.redact(str(failure))).split())[:400]
        printable = "".join(filter(str.isprintable, text))
        return f"{self._spec.label} {what} ({printable}).{limit_advice(failure)}"

    def stop_for_parser(self, failure: Failure) -> RunStopped:
        """Stops the run for a server that passes its model's tool calls on as text."""
        what = self.describe("has a server that does not parse tool calls", failure)
        return self._stop_run(f"{what} Switch its parser on: {PARSER_SETTINGS}.")

    @property
    def _is_known(self) -> bool:
        """Whether the server has answered any process of the run."""
        return self._spec.endpoint in self._control.answered

    def _probe(
        self, request: dict[str, Any], attempt: Callable[[dict[str, Any], float], Answer]
    ) -> Failure | None:
        """None if the server is up, which a rejection shows as well as a reply."""
        outcome = self._send_once(probe_like(request), attempt, in_turn=False)
        return outcome if isinstance(outcome, Failure) and is_silence(outcome) else None

    def _send_once(
        self,
        request: dict[str, Any],
        attempt: Callable[[dict[str, Any], float], Answer],
        *,
        in_turn: bool = True,
    ) -> Answer | Failure:
        with self._admission.request(self._policy.timeout, in_turn=in_turn) as admitted:
            try:
                outcome: Answer | Failure = attempt(request, self._policy.timeout)
            except Failure as failure:
                # Returned, so that no traceback chains the unredacted failure.
                outcome = admitted.failure = failure
            unknown = isinstance(outcome, Failure) and outcome.may_be_billed
            self._admission.spend(outcome.usage, unknown=unknown)
        if not (isinstance(outcome, Failure) or self._has_answered):
            self._has_answered = True
            self._control.announce(Answered(self._spec.endpoint))
        return outcome

    def _require_whole_prompt(
        self,
        request: dict[str, Any],
        attempt: Callable[[dict[str, Any], float], Answer],
        counted: int,
    ) -> None:
        def count(probe: dict[str, Any]) -> int:
            return self._send_once(probe, attempt).usage.input_tokens

        if not self._truncation.was_cut(request, counted, count):
            return
        what = f"{self._spec.label} silently cuts prompts to {counted:,} tokens."
        if has_working_context(request, counted, count):
            raise ContextOverflow(what)
        raise self._stop_run(f"{what} Give its server a larger context: {CONTEXT_SETTINGS}.")

    def _stop_run(self, message: str) -> RunStopped:
        self._control.stop(message)
        return RunStopped(message)

    def _require_cost(self, usage: Usage) -> None:
        if usage.unpriced and self._control.max_cost is not None:
            self._control.stop(
                f"--claw-max-cost cannot hold: {self._spec.label} reported no usage. "
                "Go on with --claw-max-cost=none."
            )

    def _wait_or_give_up(
        self, failure: Failure, retries: Retries, probe: Callable[[], Failure | None]
    ) -> None:
        if is_final(failure, self._is_known, retries):
            raise self._final_error(failure)
        wait = retries.wait_after(failure)
        if wait is None:
            if failure.kind is Kind.CALL_AS_TEXT and not self.has_read_calls:
                raise self.stop_for_parser(failure)
            times = f"{retries.made} times" if retries.made > 1 else "once"
            if is_silence(failure) and not self._is_known and probe() and not self._is_known:
                what = self.describe(f"failed {times}", failure)
                self._control.stop(reason := f"{what} It has never answered. Is it running?")
                raise ProviderError(reason)
            raise self.trial_error(f"failed {times}", failure)
        if failure.kind is Kind.RATE_LIMIT:
            self._control.pause(self._spec.endpoint, retries.pause_after(failure))
        self._control.sleep(wait)

    def _final_error(self, failure: Failure) -> ClawError:
        """Stops the whole run if every other trial would fail in the same way."""
        match failure.kind:
            case Kind.DEAD_KEY | Kind.FORBIDDEN:
                what, advice = "refused the key or the account", self._spec.key_advice()
            case Kind.NO_SUCH_MODEL | Kind.WRONG_ADDRESS:
                what = "was not found"
                advice = "Check the model's name and its address, which often ends in /v1."
            case Kind.RATE_LIMIT:
                what = f"is rate limited for {(failure.retry_after or 0) / 60:.0f} minutes"
                advice = "Resume the run after that."
            case _:
                return self.trial_error("rejected the request", failure)
        return self._stop_run(f"{self.describe(what, failure)} {advice}")

    def trial_error(self, what: str, failure: Failure) -> ProviderError | ModelStop:
        """A ModelStop, which is graded, if the agent may be the cause. Otherwise an outage."""
        if failure.kind not in MODEL_STOPS:
            return ProviderError(self.describe(what, failure))
        stop = MODEL_STOPS[failure.kind](self.describe("cannot go on", failure))
        stop.usage, stop.in_doubt = failure.usage, failure.in_doubt
        return stop
