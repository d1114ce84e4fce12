"""The retry rules: which failed requests are sent again, how often, and after what wait."""

import math
import os
import random
import re
from collections.abc import Collection
from dataclasses import dataclass

from pytest_claw.errors import InputError
from pytest_claw.models.replies.failures import Failure, Kind
from pytest_claw.models.replies.reply import MODEL_STOPS
from pytest_claw.models.spec import ModelSpec

_MAX_RETRY_AFTER = 900.0
_MAX_TIMEOUTS = 3
"""A request that timed out is slow to repeat, and may have been billed."""
_NOT_THERE = (Kind.FORBIDDEN, Kind.NO_SUCH_MODEL, Kind.WRONG_ADDRESS)
_GARBLED = (Kind.MALFORMED, Kind.CALL_AS_TEXT)
_MAX_GARBLED = 3
"""A reply that cannot be parsed is often a matter of chance, and each one is billed."""
# Both in multiples of the first wait, which is one second by default.
_LONGEST_WAIT = 60
_TOTAL_RATE_LIMIT_WAIT = 900
_NAMED_IN_REFUSALS = {
    "temperature": "temperature",
    "stream": r"\bstream",
    "cache_control": r"cache.?(control|point)|prompt caching",
    "reasoning_effort": "reasoning|thinking|effort",
}

# Its own generator, so that a retry does not disturb a seeded `random` in the user's tests.
_jitter = random.Random()


@dataclass(frozen=True)
class RetryPolicy:
    timeout: float
    attempts: int
    backoff: float

    @classmethod
    def of(cls, spec: ModelSpec, time_scale: float) -> "RetryPolicy":
        timeout = spec.timeout or _setting("CLAW_REQUEST_TIMEOUT", 300, least=0.001)
        return cls(
            timeout=timeout * time_scale,
            attempts=int(spec.attempts or _setting("CLAW_ATTEMPTS", 5, least=1)),
            backoff=_setting("CLAW_BACKOFF", 1, least=0),
        )


def is_about_the_request(failure: Failure) -> bool:
    """True if the server objects to what was sent, so that only another request can succeed."""
    # A server whose memory is shared between requests also overflows under load, with a 500.
    if (failure.kind, failure.status) == (Kind.OVERFLOW, 500):
        return False
    if failure.kind in _GARBLED:
        return False
    return failure.kind in (Kind.REJECTED, Kind.SERVER_LIMIT, *MODEL_STOPS)


def is_silence(failure: Failure) -> bool:
    """True for what a server that is down, or the gateway before it, gives every request."""
    return failure.kind in (Kind.TRANSIENT, Kind.TIMEOUT, *_NOT_THERE)


def is_final(failure: Failure, has_answered: bool, retries: "Retries") -> bool:
    """True if sending the same request again cannot help."""
    # A provider's own check of keys can fail for a moment.
    if failure.kind is Kind.DEAD_KEY and failure.status == 401:
        return retries.one_left or (retries.made > 0 and not has_answered)
    # Once the model has answered, its name and key are right, and the server may be restarting.
    if failure.kind in _NOT_THERE:
        return not has_answered
    if failure.kind is Kind.RATE_LIMIT:
        return (failure.retry_after or 0) > _MAX_RETRY_AFTER
    return failure.kind is Kind.DEAD_KEY or is_about_the_request(failure)


def refused_parameter(failure: Failure, optional: Collection[str]) -> str | None:
    """The parameter to try again without. Servers refuse a schema in too many ways to list."""
    rejected = failure.kind is Kind.REJECTED
    unable = failure.status == 500 and re.search("cannot use|support", failure.detail, re.I)
    for name, words in _NAMED_IN_REFUSALS.items():
        if name in optional and (rejected or unable) and re.search(words, failure.detail, re.I):
            return name
    crashed = failure.status == 500 and re.search("schema|response_format|grammar", failure.detail)
    return "response_format" if "response_format" in optional and (rejected or crashed) else None


class Retries:
    """Decides whether and when to retry one call.

    Rate limits count against a total waiting time, not against the attempts.
    """

    def __init__(self, policy: RetryPolicy) -> None:
        self._policy = policy
        self._failures = self._timeouts = self._rate_limits = self._garbled = 0
        self._waited = 0.0

    @property
    def made(self) -> int:
        return self._failures + self._rate_limits

    @property
    def one_left(self) -> bool:
        """Whether another failure may end the call."""
        return self._failures + 1 >= self._policy.attempts or self._timeouts + 1 >= _MAX_TIMEOUTS

    def wait_after(self, failure: Failure) -> float | None:
        """Seconds until the next attempt, or None to give up."""
        policy = self._policy
        if failure.kind is Kind.RATE_LIMIT:
            self._rate_limits += 1
            waited_enough = self._waited >= _TOTAL_RATE_LIMIT_WAIT * policy.backoff
            if waited_enough and self._rate_limits >= policy.attempts:
                return None
            wait = max(failure.retry_after or 0, self._backoff(self._rate_limits))
            self._waited += wait
            return wait
        self._failures += 1
        self._timeouts += failure.kind is Kind.TIMEOUT
        self._garbled += failure.kind in _GARBLED
        repeats = self._timeouts >= _MAX_TIMEOUTS or self._garbled >= _MAX_GARBLED
        if self._failures >= policy.attempts or repeats:
            return None
        return max(min(failure.retry_after or 0, _MAX_RETRY_AFTER), self._backoff(self._failures))

    def pause_after(self, failure: Failure) -> float:
        """How long a rate limit pauses all calls. It stays short while only one call backs off."""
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
