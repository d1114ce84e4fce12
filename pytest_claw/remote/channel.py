"""The two ends of the channel that carries plans, starts, spending, back-off and the stop flag.

It is part of xdist's own connection, so remote workers need no shared disk for it.
"""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from pytest_claw.control import (
    Answered,
    AsksToStart,
    Event,
    Halt,
    Hold,
    LevelChanged,
    Pause,
    RunControl,
    Spend,
    Started,
    Stop,
)
from pytest_claw.errors import InputError
from pytest_claw.evaluation.budget import Budget
from pytest_claw.remote.messages import Join, Message, decode, encode

if TYPE_CHECKING:
    from pytest_claw.remote.admission import WorkerPlan
    from pytest_claw.remote.file_server import RunFileServer

Listener = Callable[[Event], None]
LOCAL = "local"
"""The worker's name in a run without xdist."""


class ControllerChannel:
    """Admits workers, keeps the run's totals, and passes each event on to the other workers."""

    def __init__(self, open_run: "Callable[[WorkerPlan], None]") -> None:
        self.expected_workers = 1
        self.has_remote_workers = False
        self.names: dict[str, str] = {}
        """Each worker as messages name it."""
        self.own_plan: WorkerPlan | None = None
        """What the controller collected itself, to check remote workers against."""
        self.first_plan: WorkerPlan | None = None
        self.admitted: set[str] = set()
        self.started: dict[str, str] = {}
        """The worker of each trial that has started, by node id."""
        self.levels: dict[str, int] = {}
        """Each worker's concurrency, unless it is fixed."""
        self.totals = RunControl()
        self.budget = Budget(self.totals)
        self.is_out_of_money = False
        """True once a trial was not started for want of it."""
        self.on_spend: Callable[[float], None] = lambda dollars: None
        self.on_hold: Callable[[Hold], None] = lambda hold: None
        self.file_server: RunFileServer | None = None
        self._open_run = open_run
        self._joining: dict[str, Join] = {}
        self._listeners: dict[str, Listener] = {}
        self._known_spent: defaultdict[str, float] = defaultdict(float)
        self._lock = threading.RLock()

    def connect(self, worker: str, listener: Listener) -> None:
        with self._lock:
            self._listeners[worker] = listener
            self._tell_spending(worker)
            if self.totals.stop_reason:
                listener(Stop(self.totals.stop_reason))
            for endpoint in self.totals.answered:
                listener(Answered(endpoint))
            for hold in self.totals.holds.values():
                listener(hold)

    def lose(self, worker: str) -> None:
        """Forgets a dead worker's claims. If a server is still down, the others will say so."""
        with self.changing_budget() as budget:
            budget.note_lost(worker)
            self.levels.pop(worker, None)
            for hold in list(self.totals.holds.values()):
                self.receive(hold._replace(held=False))

    @contextmanager
    def changing_budget(self) -> Iterator[Budget]:
        """Afterwards, answers the workers that need wait no longer."""
        with self._lock:
            yield self.budget
            for worker, answer in self.budget.answers():
                if isinstance(answer, Stop):
                    # Only that worker, since another may still have a trial that has begun.
                    self.is_out_of_money |= not self.totals.stop_reason
                    self.totals.apply(answer)
                self._tell(worker, answer)

    def receive(self, message: Message, sender: str = "") -> None:
        with self._lock:
            match message:
                case Join():
                    self._joining[sender] = message
                case Started(nodeid):
                    self.started[nodeid] = sender
                case LevelChanged(trials):
                    self.levels[sender] = trials
                case Spend(dollars):
                    self.totals.apply(message)
                    self._known_spent[sender] += dollars
                    self.on_spend(dollars)
                    self._tell_spending(sender)
                    with self.changing_budget() as budget:
                        budget.note_call(dollars)
                case AsksToStart(nodeid):
                    self._tell_spending(sender)
                    with self.changing_budget() as budget:
                        budget.waiting[sender] = nodeid
                case Stop() | Halt() | Pause() | Answered() | Hold():
                    self.totals.apply(message)
                    for worker in self._listeners.keys() - {sender}:
                        self._tell(worker, message)
                    if isinstance(message, Hold):
                        self.on_hold(message)

    def admit(self, worker: str, plan: "WorkerPlan") -> None:
        """Opens the run once all of the first workers have been admitted, and so agree."""
        self.first_plan = self.first_plan or plan
        self.admitted.add(worker)
        if len(self.admitted) == self.expected_workers:
            self._open_run(self.first_plan)

    def admit_local(self, worker: str) -> None:
        """Admits a worker on this machine, if it has sent a plan."""
        if worker not in self._joining:
            return
        from pytest_claw.remote.admission import WorkerPlan

        plan = WorkerPlan(*self._joining.pop(worker))
        if self.first_plan and (problem := next(plan.against_peer(self.first_plan), None)):
            raise InputError(f"{self.names[worker]} cannot join: {problem}")
        self.admit(worker, plan)

    def _tell_spending(self, active: str) -> None:
        """Tells all workers only at the limit, since that would cost calls x workers."""
        for worker in self._listeners if self.totals.max_cost is not None else ():
            unknown = self.totals.spent - self._known_spent[worker]
            if unknown > 0 and (worker == active or self.totals.over_budget):
                self._known_spent[worker] = self.totals.spent
                self._tell(worker, Spend(unknown))

    def _tell(self, worker: str, event: Event) -> None:
        with suppress(OSError):  # That worker has gone.
            self._listeners[worker](event)


class WorkerChannel:
    """The end in a process that runs trials. Call one of the `connect` methods first."""

    def __init__(self) -> None:
        self.busy = False
        self.remote = False
        self._controller: ControllerChannel | None = None

    def connect_in_process(self, controller: ControllerChannel, listener: Listener) -> None:
        self._controller = controller
        controller.connect(LOCAL, listener)

    def connect(self, channel: Any, listener: Listener, timeout: float | None) -> None:
        """`channel` is execnet's. Only a remote worker has a `timeout`."""
        self._channel, self._listener, self.remote = channel, listener, timeout is not None
        if timeout is None:
            channel.setcallback(lambda sent: self._hear(sent and decode(sent)), endmarker=None)
            return
        from pytest_claw.remote.connection import RemoteConnection

        self.connection = RemoteConnection(channel, timeout, self._hear, _end_orphan)
        self.connection.start()
        self.connection.listen()

    def send(self, message: Message) -> None:
        if self._controller:
            self._controller.receive(message, LOCAL)
        else:
            with suppress(OSError):  # `_hear` deals with a controller that has gone.
                self._channel.send(encode(message))

    def join(self, plan: "WorkerPlan") -> None:
        """A remote worker waits to be admitted, or xdist could hand it trials before the check."""
        self.busy = True
        if not self.remote:
            self.send(Join(plan.facts, plan.packed_keys))
        elif not self.connection.ask("join", (plan.facts, plan.packed_keys), []):
            _end_orphan()

    def withdraw(self, problems: list[str]) -> None:
        """Ends a remote worker. The controller shows its problems under the host's name."""
        self.busy = True
        texts = [text.encode(errors="replace").decode() for text in problems]
        self.connection.ask("join", None, texts)
        _end_orphan()

    def _hear(self, message: Message | None) -> None:
        if isinstance(message, Event):
            self._listener(message)
        elif message is None and self.busy:
            _end_orphan()


def _end_orphan() -> None:
    """Exits at once: a worker without a controller must not go on paying, or race a resume."""
    os._exit(1)
