"""The one path of every model request: admission, the attempt, its cost, and retries.

The built-in loop, the judge, the simulated user and the release stages arrive here through
`client.py`, and an agent's own requests through `raw.py`.
"""

from collections.abc import Callable, Collection
from typing import Any, Protocol, TypeVar

from pytest_claw.control import RunControl
from pytest_claw.errors import ClawError, ProviderError, RunStopped
from pytest_claw.evidence.trace import Usage
from pytest_claw.models.admission import Admission
from pytest_claw.models.failures import Failure, Kind
from pytest_claw.models.reply import MODEL_STOPS, whole_characters
from pytest_claw.models.retries import Retries, RetryPolicy, is_final, refused_parameter
from pytest_claw.models.spec import ModelSpec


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
        self._has_answered = False

    def send(
        self,
        request: dict[str, Any],
        attempt: Callable[[dict[str, Any], float], Answer],
        optional: Collection[str] = (),
    ) -> Answer:
        """Tries until there is an answer, or raises a ModelStop or an Outage.

        `attempt` gets the request and a timeout. It sends the request once, or raises Failure.
        An `optional` parameter that the server refuses is deleted from `request`.
        """
        retries = Retries(self._policy)
        while True:
            with self._admission.request():
                try:
                    outcome: Answer | Failure = attempt(request, self._policy.timeout)
                except Failure as failure:
                    # Handled below, so that no traceback chains the unredacted failure.
                    outcome = failure
                self._control.spend(outcome.usage.cost)
            if not isinstance(outcome, Failure):
                self._has_answered = True
                self._require_cost(outcome.usage)
                return outcome
            if parameter := refused_parameter(outcome, request.keys() & optional):
                del request[parameter]
            else:
                self._wait_or_give_up(outcome, retries)

    def describe(self, what: str, failure: Failure) -> str:
        """A sentence about a failure, with any key hidden."""
        text = " ".join(whole_characters(self._spec.redact(str(failure))).split())[:400]
        return f"{self._spec.label} {what} ({''.join(filter(str.isprintable, text))})."

    def _require_cost(self, usage: Usage) -> None:
        if usage.unpriced and self._control.max_cost is not None:
            self._control.stop(
                f"--claw-max-cost cannot hold: {self._spec.label} reported no usage. "
                "Go on with --claw-max-cost=none."
            )

    def _wait_or_give_up(self, failure: Failure, retries: Retries) -> None:
        if is_final(failure, self._has_answered):
            raise self._final_error(failure)
        wait = retries.wait_after(failure)
        if wait is None:
            times = f"{retries.made} times" if retries.made > 1 else "once"
            raise self._trial_error(f"failed {times}", failure)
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
                return self._trial_error("rejected the request", failure)
        message = f"{self.describe(what, failure)} {advice}"
        self._control.stop(message)
        return RunStopped(message)

    def _trial_error(self, what: str, failure: Failure) -> ClawError:
        """A ModelStop, which is graded, if the agent may be the cause. Otherwise an outage."""
        if failure.kind not in MODEL_STOPS:
            return ProviderError(self.describe(what, failure))
        stop = MODEL_STOPS[failure.kind](self.describe("cannot go on", failure))
        stop.usage = failure.usage
        return stop
