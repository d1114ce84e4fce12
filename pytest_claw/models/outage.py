"""Holds a model's requests while its server is down, and probes it until it is back."""

import threading
from collections.abc import Callable
from itertools import count
from typing import Any

from pytest_claw.control import Hold, RunControl
from pytest_claw.errors import RunStopped
from pytest_claw.models.replies.failures import Failure, Kind
from pytest_claw.models.retries import RetryPolicy
from pytest_claw.models.spec import ModelSpec

# Both in multiples of the first wait, which is one second by default.
_PATIENCE = 900
_LONGEST_WAIT = 20
_QUESTION = "Reply with OK."
_PROBE_HISTORIES = {
    "messages": [{"role": "user", "content": _QUESTION}],
    "input": [{"role": "user", "content": _QUESTION}],
    "contents": [{"role": "user", "parts": [{"text": _QUESTION}]}],
}
_TRIAL_CONTENT = (
    *("system", "instructions", "systemInstruction", "response_format", "text"),
    *("tools", "tool_choice", "toolConfig", "parallel_tool_calls"),
)


def probe_like(request: dict[str, Any]) -> dict[str, Any]:
    """A tiny request in the same protocol, with none of a trial's content that could fail it."""
    kept = (name for name in request if name not in _TRIAL_CONTENT)
    return {name: _PROBE_HISTORIES.get(name, request[name]) for name in kept}


class OutageHold:
    """One for each model in each process. One thread probes, and the others wait for it."""

    def __init__(self, spec: ModelSpec, control: RunControl, policy: RetryPolicy) -> None:
        self.ended = 0
        """The number of outages that were waited out."""
        self._spec = spec
        self._control = control
        self._policy = policy
        self._probing = threading.Lock()
        self._checks = 0
        self._holding = False

    def wait(self) -> None:
        """Returns once no outage is known."""
        if self._holding:
            with self._probing:
                pass

    def wait_if_down(
        self, probe: Callable[[], Failure | None], ended: int, describe: Callable[..., str]
    ) -> bool:
        """Returns when the server answers. True if it was down since there were `ended` outages.

        `probe` gives a failure while the server is down. After too long, this stops the run.
        """
        checks = self._checks
        with self._probing:
            # A check that began during this wait holds for us too, or hundreds would take turns.
            if self.ended != ended or self._checks != checks:
                return self.ended > ended
            self._checks += 1
            if probe():
                try:
                    failure = self._probe_until_back(probe)
                    if failure:
                        minutes = f"{_PATIENCE * self._policy.backoff / 60:.2g} minutes"
                        what = describe(f"has not answered for {minutes}", failure)
                        self._control.stop(reason := f"{what} Resume the run when it is back.")
                        raise RunStopped(reason)
                finally:
                    self._set_holding(False)
                self.ended += 1
            return self.ended > ended

    def _probe_until_back(self, probe: Callable[[], Failure | None]) -> Failure | None:
        """The last failure, if the server does not come back."""
        policy, waited, failure = self._policy, 0.0, None
        for number in count():
            # Said each time, since another process may have ended the hold, as when it died.
            self._set_holding(True)
            steps = min(2**number, _LONGEST_WAIT)
            self._control.sleep(steps * policy.backoff)
            if (failure := probe()) is None:
                break
            waited += steps
            if failure.kind is Kind.TIMEOUT:
                waited += policy.timeout / (policy.backoff or 1)
            if waited >= _PATIENCE:
                break
        return failure

    def _set_holding(self, held: bool) -> None:
        self._holding = held
        self._control.announce(Hold(self._spec.endpoint, self._spec.label, held))
