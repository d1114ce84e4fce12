"""The agent's time limit, which leaves out waiting that is not the agent's doing."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Clock:
    def __init__(self, limit: float) -> None:
        self.limit = limit
        self._lock = threading.Lock()
        self._banked = 0.0
        self._pauses = 0
        self._running_since = time.monotonic()

    def used(self) -> float:
        with self._lock:
            running = 0.0 if self._pauses else time.monotonic() - self._running_since
            return self._banked + running

    def left(self) -> float:
        return self.limit - self.used()

    def charge(self, seconds: float) -> None:
        with self._lock:
            self._banked += seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            if not self._pauses:
                self._banked += time.monotonic() - self._running_since
            self._pauses += 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                self._running_since = time.monotonic()
