"""The agent's time limit. By default it counts the agent's own work, and not others' slowness."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pytest_claw.stopwatch import Processes, Stopwatch, Worker


class Clock:
    """Stands still until `start`. With `wall`, it then counts every second, and never pauses."""

    def __init__(
        self,
        limit: float,
        processes: Processes = tuple,
        *,
        wall: bool = False,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self.limit = limit
        self.now = now
        """The time as a wall clock reads it."""
        self._processes = processes
        self.wall = wall
        self._worker: Worker | None = None
        self._lock = threading.Lock()
        self._banked = 0.0
        self._pauses = 0
        self._running: Callable[[], float] | None = None

    def start(self, *, alone: bool) -> None:
        """Call it on the agent's thread. `alone` says that no other trial is in this process."""
        with self._lock:
            self._worker = Worker(alone=alone)
            began = self.now()
            self._running = (lambda: self.now() - began) if self.wall else self._stopwatch()

    def used(self) -> float:
        with self._lock:
            return self._banked + (self._running() if self._running else 0.0)

    def left(self) -> float:
        return self.limit - self.used()

    def charge(self, seconds: float) -> None:
        with self._lock:
            self._banked += seconds

    def charge_wait(self, seconds: float) -> None:
        """For a wait that a saved reply has spared. Only a wall clock would have counted it."""
        if self.wall:
            self.charge(seconds)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For waiting that is not the agent's work, such as a model call."""
        if self.wall:
            yield
            return
        with self._lock:
            if self._running:
                self._banked += self._running()
            self._running = None
            self._pauses += 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                if not self._pauses:
                    self._running = self._stopwatch()

    def _stopwatch(self) -> Callable[[], float]:
        return Stopwatch(self._worker, self._processes).elapsed
