"""Finds how many requests to keep open at each server, from its throughput and its refusals.

Latency alone would mislead, since one model takes a second for one reply and a minute for the next.
But a server that only queues what it is sent answers no more requests a second than before.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

_FIRST_STEP, _LATER_STEP = 4, 2
_WORTHWHILE_GAIN = 1.2
_DECAY = 0.9
"""Applied after a rise that gained nothing, so that rises kept by chance do not add up."""
_FEWEST_REPLIES = 4
_RESTING_ROUNDS = 4
_SECONDS_AFTER_REFUSAL = 30
_REFUSALS_OF_A_FULL_SERVER = 3
"""In a row. Fewer may be chance, as some providers refuse a share of all requests."""
_SHARE_OF_TIMEOUT = 1 / 3


class _Round(NamedTuple):
    limit: int
    replies_per_second: float


class Level:
    """One server's limit. It rises for as long as that brings more replies. Not thread-safe.

    Throughput is measured in rounds, each of as many replies as the limit. The limit is below
    `least` only for a while after the server has answered fewer requests and refused the rest.
    """

    def __init__(self, least: int, most: int, timeout: float, now: float) -> None:
        self.limit = self._least = self._floor = least
        self._most = self._affordable = most
        self._timeout = timeout
        self._step = _FIRST_STEP
        self._refused_at = -math.inf
        self._open_at_refusals: list[int] = []
        """For each refusal since the last reply, how many other requests were open."""
        self._taken = 0
        """How many requests the server kept open through the last row of refusals."""
        self._before_rise: _Round | None = None
        self._begin(least, now)

    def answered(self, now: float) -> None:
        if slots := self._few_slots():
            self._floor = slots
            self._begin(slots, now)
            return
        may_rise = now >= self._refused_at + _SECONDS_AFTER_REFUSAL
        if may_rise:
            self._floor = self._least
            self._set(self.limit)
        self._replies += 1
        if self._replies < self._wanted or now <= self._began:
            return
        rate, before = self._replies / (now - self._began), self._before_rise
        if before and rate < before.replies_per_second * _WORTHWHILE_GAIN:
            self._step = _LATER_STEP
            self._begin(round(before.limit * _DECAY), now, rounds=_RESTING_ROUNDS)
            return
        step = self._step if may_rise else 1
        # Even if the server queues them all, the last is answered well before its timeout.
        safe = int(rate * self._timeout * _SHARE_OF_TIMEOUT)
        measured = _Round(self.limit, rate)
        self._begin(min(self.limit * step, safe), now)
        if self.limit > measured.limit * _WORTHWHILE_GAIN:
            self._before_rise = measured

    def refused(self, now: float, others_open: int, limit_when_sent: int) -> None:
        """Falls to what the server did accept, but by at most half for one burst of refusals."""
        self._step, self._refused_at = _LATER_STEP, now
        self._open_at_refusals.append(others_open)
        # It was not full, so its limit is of another kind, such as requests a minute.
        if others_open < self._floor:
            self._floor = self._least
        self._begin(min(self.limit, max(others_open, limit_when_sent // 2)), now)

    def afford(self, requests: float) -> None:
        """Keeps the limit to the requests that the rest of the budget covers."""
        self._affordable = int(min(requests, self._most))
        self._set(self.limit)

    def _few_slots(self) -> int | None:
        """How many requests the server has room for, if the refusals before this reply show it."""
        refusals, self._open_at_refusals = self._open_at_refusals, []
        if len(refusals) < _REFUSALS_OF_A_FULL_SERVER:
            return None
        # Under a limit of requests a minute, the number differs from one time to the next.
        before, self._taken = self._taken, min(refusals)
        return before if 0 < before == self._taken < self._least else None

    def _set(self, limit: int) -> None:
        self.limit = max(min(limit, self._affordable), self._floor)

    def _begin(self, limit: int, now: float, rounds: int = 1) -> None:
        self._set(limit)
        self._wanted = max(self.limit, _FEWEST_REPLIES) * rounds
        self._began, self._replies = now, 0
        self._before_rise = None


class RequestQueue:
    """Holds the requests to one server to its `Level`, in the order of arrival. Thread-safe."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.waiting: deque[threading.Event] = deque()
        self._open = 0
        self._lock = threading.Lock()

    def enter(self, check: Callable[[], None]) -> int:
        """Waits for a place, and gives the limit by then. `check` raises once the run has ended."""
        turn = threading.Event()
        with self._lock:
            self.waiting.append(turn)
            self._let_in()
        while not turn.wait(0.25):
            check()
        return self.level.limit

    def leave(self, limit_when_sent: int, *, refused: bool, affordable: float) -> None:
        with self._lock:
            self._open -= 1
            self.level.afford(affordable)
            if refused:
                self.level.refused(time.monotonic(), self._open, limit_when_sent)
            else:
                self.level.answered(time.monotonic())
            self._let_in()

    def _let_in(self) -> None:
        while self.waiting and self._open < self.level.limit:
            self._open += 1
            self.waiting.popleft().set()


class Concurrency:
    """How many trials this process keeps going. It is fixed where `most` is not above `least`."""

    def __init__(self, least: int = 1, most: int = 1) -> None:
        self.least, self.most = least, max(least, most)
        self._queues: dict[Hashable, RequestQueue] = {}

    def queue_for(
        self, server: Hashable, timeout: float, allowed: int | None = None
    ) -> RequestQueue | None:
        """None if the concurrency is fixed. A server is measured from the first call to this."""
        if self.most > self.least and server not in self._queues:
            most = min(self.most, allowed or self.most)
            level = Level(min(self.least, most), most, timeout, time.monotonic())
            self._queues.setdefault(server, RequestQueue(level))
        return self._queues.get(server)

    @property
    def level(self) -> int:
        """That of the server that takes most, unless another is falling behind."""
        queues = list(self._queues.values())
        behind = [q.level.limit for q in queues if len(q.waiting) > q.level.limit]
        return min(behind) if behind else max((q.level.limit for q in queues), default=self.least)
