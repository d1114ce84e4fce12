"""What all trials of a run share: the stop flag, the money spent, and each endpoint's back-off."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from pytest_claw.errors import RunStopped


class Stop(NamedTuple):
    """Ends the run now: no further model call is made."""

    reason: str


class Halt(NamedTuple):
    """Starts no more trials, as after `-x`. Those that are running finish."""

    reason: str


class Spend(NamedTuple):
    dollars: float


class Pause(NamedTuple):
    endpoint: str
    seconds: float


class Started(NamedTuple):
    nodeid: str


Event = Stop | Halt | Spend | Pause | Started
"""What all processes of a run may need to know. `ControllerChannel.receive` routes each kind."""


class RunControl:
    """One per process. `publish` carries each event to the run's other processes."""

    def __init__(
        self, max_cost: float | None = None, publish: Callable[[Event], None] = lambda event: None
    ) -> None:
        self.max_cost = max_cost
        self.spent = 0.0
        self.stop_reason: str | None = None
        self.halt_reason: str | None = None
        self._publish = publish
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._paused_until: dict[str, float] = {}

    @property
    def over_budget(self) -> bool:
        return self.max_cost is not None and self.spent >= self.max_cost

    def stop(self, reason: str) -> None:
        self.announce(Stop(reason))

    def spend(self, dollars: float) -> None:
        if dollars:
            self.announce(Spend(dollars))

    def pause(self, endpoint: str, seconds: float) -> None:
        """Holds back every call to one endpoint, in all processes."""
        self.announce(Pause(endpoint, seconds))

    def apply(self, event: Event) -> None:
        """Takes in an event, from this process or another."""
        with self._lock:
            match event:
                case Stop(reason):
                    self.stop_reason = self.stop_reason or reason
                    self._stopped.set()
                case Halt(reason):
                    self.halt_reason = reason
                case Spend(dollars):
                    self.spent += dollars
                case Pause(endpoint, seconds):
                    earlier = self._paused_until.get(endpoint, 0.0)
                    self._paused_until[endpoint] = max(earlier, time.monotonic() + seconds)

    def check(self) -> None:
        if self.stop_reason is not None:
            raise RunStopped(self.stop_reason)

    def may_start(self, nodeid: str) -> bool:
        """Whether a trial may start now. Waits a moment before it says no."""
        return self.stop_reason is None

    def admit(self, endpoint: str) -> None:
        """Returns when a model call may start, or raises RunStopped."""
        while (wait := self._paused_until.get(endpoint, 0.0) - time.monotonic()) > 0:
            self.sleep(wait)
        if self.over_budget and not self.stop_reason:
            spent = f"${self.spent:.4f} is spent, and --claw-max-cost is ${self.max_cost:g}"
            self.stop(f"{spent}. Name a higher one to go on.")
        self.check()

    def sleep(self, seconds: float) -> None:
        """Waits, but raises RunStopped as soon as the run stops."""
        self._stopped.wait(seconds)
        self.check()

    def announce(self, event: Event) -> None:
        self.apply(event)
        self._publish(event)
