"""What all trials of a run share: the stop flag, the money spent, and each endpoint's back-off."""

import threading
import time
from collections.abc import Callable
from typing import Any

from pytest_claw.errors import RunStopped

Event = tuple[Any, ...]


class RunControl:
    """One per process. `publish` carries each event to the run's other processes."""

    def __init__(
        self, max_cost: float | None = None, publish: Callable[[Event], None] = lambda event: None
    ) -> None:
        self.max_cost = max_cost
        self.spent = 0.0
        self.stop_reason: str | None = None
        self._publish = publish
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._paused_until: dict[str, float] = {}

    def stop(self, reason: str) -> None:
        self._announce(("stop", reason))

    def spend(self, dollars: float) -> None:
        if dollars:
            self._announce(("spend", dollars))

    def pause(self, endpoint: str, seconds: float) -> None:
        """Holds back every call to one endpoint, in all processes."""
        self._announce(("pause", endpoint, seconds))

    def apply(self, event: Event) -> None:
        """Takes in an event, from this process or another."""
        with self._lock:
            match event:
                case ("stop", reason):
                    self.stop_reason = self.stop_reason or reason
                    self._stopped.set()
                case ("spend", dollars):
                    self.spent += dollars
                case ("pause", endpoint, seconds):
                    earlier = self._paused_until.get(endpoint, 0.0)
                    self._paused_until[endpoint] = max(earlier, time.monotonic() + seconds)

    def check(self) -> None:
        if self.stop_reason is not None:
            raise RunStopped(self.stop_reason)

    def admit(self, endpoint: str) -> None:
        """Returns when a model call may start, or raises RunStopped."""
        while (wait := self._paused_until.get(endpoint, 0.0) - time.monotonic()) > 0:
            self.sleep(wait)
        if self.max_cost is not None and self.spent >= self.max_cost and not self.stop_reason:
            spent = f"${self.spent:.4f} is spent, and --claw-max-cost is ${self.max_cost:g}"
            self.stop(f"{spent}. Name a higher one to go on.")
        self.check()

    def sleep(self, seconds: float) -> None:
        """Waits, but raises RunStopped as soon as the run stops."""
        self._stopped.wait(seconds)
        self.check()

    def _announce(self, event: Event) -> None:
        self.apply(event)
        self._publish(event)
