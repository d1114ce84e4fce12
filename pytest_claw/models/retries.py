"""How often, and after what wait, a failed request is made again."""

import math
import os
import random
from dataclasses import dataclass

from pytest_claw.errors import InputError
from pytest_claw.models.failures import Failure, Kind
from pytest_claw.models.spec import ModelSpec

MAX_RETRY_AFTER = 900.0
_MAX_TIMEOUTS = 3
"""A request that timed out is slow to repeat, and may have been billed."""
_LONGEST_WAIT = 60
_PATIENCE = 900
"""Like the longest wait, in multiples of the base wait."""

# Its own generator, so that a retry does not disturb a seeded `random` in the user's tests.
_jitter = random.Random()


@dataclass(frozen=True)
class RetryPolicy:
    timeout: float
    attempts: int
    backoff: float

    @classmethod
    def of(cls, spec: ModelSpec, time_scale: float = 1.0) -> "RetryPolicy":
        timeout = spec.timeout or _setting("CLAW_REQUEST_TIMEOUT", 300, least=0.001)
        return cls(
            timeout=timeout * time_scale,
            attempts=int(spec.attempts or _setting("CLAW_ATTEMPTS", 5, least=1)),
            backoff=_setting("CLAW_BACKOFF", 1, least=0),
        )


class Retries:
    """The failures of one call. Rate limits use up its patience, and not its attempts."""

    def __init__(self, policy: RetryPolicy) -> None:
        self._policy = policy
        self._failures = self._timeouts = self._rate_limits = 0
        self._waited = 0.0

    @property
    def made(self) -> int:
        return self._failures + self._rate_limits

    def wait_after(self, failure: Failure) -> float | None:
        """Seconds until the next attempt, or None to give up."""
        policy = self._policy
        if failure.kind is Kind.RATE_LIMIT:
            self._rate_limits += 1
            out_of_patience = self._waited >= _PATIENCE * policy.backoff
            if out_of_patience and self._rate_limits >= policy.attempts:
                return None
            wait = max(failure.retry_after or 0, self._backoff(self._rate_limits))
            self._waited += wait
            return wait
        self._failures += 1
        self._timeouts += failure.kind is Kind.TIMEOUT
        if self._failures >= policy.attempts or self._timeouts >= _MAX_TIMEOUTS:
            return None
        return max(min(failure.retry_after or 0, MAX_RETRY_AFTER), self._backoff(self._failures))

    def pause_after(self, failure: Failure) -> float:
        """How long a rate limit holds back everyone. One unlucky call must not idle them all."""
        return failure.retry_after or self._backoff(min(self._rate_limits, 3))

    def _backoff(self, count: int) -> float:
        doubled = min(2.0 ** min(count - 1, 10), _LONGEST_WAIT)
        return self._policy.backoff * doubled * _jitter.uniform(0.75, 1.25)


def _setting(variable: str, default: float, least: float) -> float:
    text = os.environ.get(variable, "").strip()
    try:
        value = float(text or default)
    except ValueError:
        value = math.nan
    if not least <= value <= 86400:
        raise InputError(f"{variable} must be a number from {least:g} to 86400, but is {text!r}.")
    return value
