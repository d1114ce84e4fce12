"""What all trials of a run share: the stop flag, the money spent, back-off and outages."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pytest_claw.concurrency import Concurrency
from pytest_claw.errors import RunStopped

_MOMENT = 0.02


class Stop(NamedTuple):
    """Ends the run now: no further model call is made."""

    reason: str
    shared_service: str = ""
    """The real server whose instances were found to share their state, if that is the reason."""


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


class Answered(NamedTuple):
    """An endpoint has answered in this run, so its address, model and key are right."""

    endpoint: str


class Hold(NamedTuple):
    """An endpoint is down, or is back. No trial starts while one is down."""

    endpoint: str
    label: str
    held: bool


class AsksToStart(NamedTuple):
    """Under a budget, a trial waits for the controller's `MayStart`."""

    nodeid: str


class MayStart(NamedTuple):
    nodeid: str


class LevelChanged(NamedTuple):
    """How many trials at once the sender's servers take now."""

    trials: int


Event = (
    Stop | Halt | Spend | Pause | Started | Answered | Hold | AsksToStart | MayStart | LevelChanged
)
"""What all processes of a run may need to know. `ControllerChannel.receive` routes each kind."""


class RunControl:
    """One per process. `publish` carries each event to the run's other processes."""

    def __init__(
        self, max_cost: float | None = None, publish: Callable[[Event], None] = lambda event: None
    ) -> None:
        self.max_cost = max_cost
        self.spent = 0.0
        self.concurrency = Concurrency()
        self.stop_reason: str | None = None
        self.halt_reason: str | None = None
        self.shared_services: set[str] = set()
        self.answered: set[str] = set()
        self.holds: dict[str, Hold] = {}
        """The endpoints that are down."""
        self._publish = publish
        self._stopped = threading.Event()
        self._changed = threading.Condition()
        self._held_since: dict[str, float] = {}
        self._seconds_held: defaultdict[str, float] = defaultdict(float)
        self._asked: str | None = None
        self._allowed: str | None = None
        self._paused_until: dict[str, float] = {}

    @property
    def over_budget(self) -> bool:
        return self.max_cost is not None and self.spent >= self.max_cost

    def stop(self, reason: str, shared_service: str = "") -> None:
        self.announce(Stop(reason, shared_service))

    def spend(self, dollars: float) -> None:
        if dollars:
            self.announce(Spend(dollars))

    def pause(self, endpoint: str, seconds: float) -> None:
        """Holds back every call to one endpoint, in all processes."""
        self.announce(Pause(endpoint, seconds))

    def apply(self, event: Event) -> None:
        """Takes in an event, from this process or another."""
        with self._changed:
            match event:
                case Stop(reason, shared_service):
                    self.shared_services.update(filter(None, [shared_service]))
                    self.stop_reason = self.stop_reason or reason
                    self._stopped.set()
                case Halt(reason):
                    self.halt_reason = reason
                case Spend(dollars):
                    self.spent += dollars
                case Pause(endpoint, seconds):
                    earlier = self._paused_until.get(endpoint, 0.0)
                    self._paused_until[endpoint] = max(earlier, time.monotonic() + seconds)
                case Answered(endpoint):
                    self.answered.add(endpoint)
                case Hold(endpoint, _, True):
                    self.holds[endpoint] = event
                    self._held_since.setdefault(endpoint, time.monotonic())
                case Hold(endpoint) if self.holds.pop(endpoint, None):
                    began = self._held_since.pop(endpoint)
                    self._seconds_held[endpoint] += time.monotonic() - began
                case MayStart(nodeid):
                    self._allowed = nodeid
            self._changed.notify_all()

    def time_without_holds(self, endpoints: Iterable[str]) -> float:
        """A monotonic clock that stands still while one of these endpoints is down."""
        with self._changed:
            now = time.monotonic()
            held = (self._seconds_held[e] + now - self._held_since.get(e, now) for e in endpoints)
            return now - max(held, default=0.0)

    def check(self) -> None:
        if self.stop_reason is not None:
            raise RunStopped(self.stop_reason)

    def may_start(self, nodeid: str) -> bool:
        """Whether a trial may start now. Waits a moment before it says no."""
        if self.max_cost is not None and self._asked != nodeid:
            self._asked, self._allowed = nodeid, None
            self._publish(AsksToStart(nodeid))

        def is_allowed() -> bool:
            covered = self.max_cost is None or self._allowed == nodeid
            return covered and not (self.holds or self.stop_reason)

        with self._changed:
            return self._changed.wait_for(is_allowed, _MOMENT)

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
