"""Events between a run's processes: plans, starts, spending, back-off and the stop flag.

They travel on a channel of xdist's own connection, so remote workers need no shared disk for them.
"""

import math
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pytest

from pytest_claw.plugin import options

if TYPE_CHECKING:
    from pytest_claw.plugin.announcement import Announcement
    from pytest_claw.plugin.controller import Controller
    from pytest_claw.plugin.hosts import Hosts
    from pytest_claw.remote.file_server import RunFileServer

Event = tuple[Any, ...]
Listener = Callable[[Event], None]
LOCAL = "local"


def is_remote(spec: Any) -> bool:
    """Whether xdist's worker has a folder of its own, and so may have no view of ours."""
    return bool(not spec.popen or spec.chdir or spec.via)


def _honour_tx(config: pytest.Config) -> None:
    """Beside -n, or without --dist, xdist ignores --tx without a word and runs all trials here."""
    if getattr(config.known_args_namespace, "tx", None) and options.any_given(config):
        if config.option.numprocesses:
            raise pytest.UsageError("-n would replace --tx. For local workers, add --tx='4*popen'.")
        if config.option.dist == "no":
            config.option.dist = "load"


class Hub:
    """The controller's end. It stays idle until a process announces trials."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.names: dict[str, str] = {}
        """Each worker as messages name it."""
        self.first: Announcement | None = None
        self.admitted: set[str] = set()
        self.started: dict[str, str] = {}
        """The worker of each trial that has started, by node id."""
        self.spent = 0.0
        self.budget = math.inf
        self.collection_failed = False
        self.skipped_paths: list[str] = []
        self.stop_reason: str | None = None
        self.on_spend: Callable[[float], None] = lambda dollars: None
        self.depot: RunFileServer | None = None
        self._controller: Controller | None = None
        self._hosts: Hosts | None = None
        self._workers = 1
        self._plans: dict[str, tuple[str, bytes]] = {}
        self._listeners: dict[str, Listener] = {}
        self._known_spent: defaultdict[str, float] = defaultdict(float)
        self._slots: dict[str, int] = {}
        self._lock = threading.RLock()
        _honour_tx(config)

    def connect(self, worker: str, listener: Listener) -> None:
        with self._lock:
            self._listeners[worker] = listener
            self._tell_spending()
            if self.stop_reason:
                listener(("stop", self.stop_reason))

    def receive(self, event: Event, sender: str = "") -> None:
        with self._lock:
            match event:
                case ("plan", plan):
                    self._plans[sender] = plan
                    return
                case ("started", nodeid):
                    self.started[nodeid] = sender
                    return
                case ("spend", dollars):
                    self.spent += dollars
                    self._known_spent[sender] += dollars
                    self.on_spend(dollars)
                    self._tell_spending()
                    return
                case ("stop", reason):
                    self.stop_reason = self.stop_reason or reason
            for worker in self._listeners.keys() - {sender}:
                self._tell(worker, event)

    def admit(self, worker: str, announcement: "Announcement") -> None:
        """The run folder is made only once all the first workers agree."""
        from pytest_claw.plugin.controller import Controller

        self.first = self.first or announcement
        self.admitted.add(worker)
        if self._controller is None and len(self.admitted) >= self._workers:
            self._controller = Controller(self.config, self, self.first)

    def _admit_local(self, worker: str) -> None:
        if worker not in self._plans:
            return
        from pytest_claw.plugin.announcement import Announcement

        announcement = Announcement(*self._plans.pop(worker))
        if self.first and (problem := next(announcement.against_peer(self.first), None)):
            raise pytest.UsageError(f"{self.names[worker]} cannot join: {problem}")
        self.admit(worker, announcement)

    def _tell_spending(self) -> None:
        # Workers need the total only to stop. Passing on each call would cost calls x workers.
        if self.spent >= self.budget:
            for worker in self._listeners:
                if (unknown := self.spent - self._known_spent[worker]) > 0:
                    self._known_spent[worker] = self.spent
                    self._tell(worker, ("spend", unknown))

    def _tell(self, worker: str, event: Event) -> None:
        with suppress(OSError):  # That worker has gone.
            self._listeners[worker](event)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if not self.config.pluginmanager.hasplugin("dsession"):
            return
        from execnet import XSpec

        from pytest_claw.plugin.xdist_internals import parse_tx_spec_config

        # Each worker keeps at least one trial in flight, so more workers would break the limit.
        specs = parse_tx_spec_config(self.config)[: options.value(self.config, "concurrency")]
        self.config.option.tx, self._workers = specs, len(specs)
        if any(is_remote(XSpec(spec)) for spec in specs):
            from pytest_claw.plugin.hosts import Hosts

            self._hosts = Hosts(session, self)
            self.config.pluginmanager.register(self._hosts, "claw-hosts")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.collection_failed |= report.failed
        if report.skipped:
            self.skipped_paths.append(report.fspath)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        from pytest_claw.plugin.launch import Launch

        worker = node.gateway.id
        taken = set(self._slots.values())
        self._slots[worker] = next(slot for slot in range(len(taken) + 1) if slot not in taken)
        channel = node.gateway.newchannel()
        remote = is_remote(node.gateway.spec)
        if self._hosts and remote:
            self.connect(worker, self._hosts.connect(node, channel))
        else:
            self.names[worker] = f"Worker {worker}"
            channel.setcallback(lambda event: self.receive(event, worker))
            self.connect(worker, channel.send)
        node.workerinput["claw"] = {
            "channel": channel,
            "remote": remote,
            "slot": self._slots[worker],
            "options": options.for_workers(self.config),
            **Launch.of(self.config).to_json(),
        }

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: Any, ids: list[str]) -> None:
        self._admit_local(node.gateway.id)
        if self.first is None or ids != list(self.first.keys):
            return
        # xdist keeps each worker's list. Equal strings take one place, and not one per worker.
        ids[:] = self.first.keys
        # By default a worker is sent a quarter of its share at once, however long those trials are.
        scheduler = self.config.pluginmanager.getplugin("dsession").sched
        if getattr(scheduler, "maxschedchunk", 0) is None:
            scheduler.maxschedchunk = 1

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._slots.pop(node.gateway.id, None)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._admit_local(LOCAL)
        result = yield
        ran_no_trials = self._controller is None and not self.config.option.collectonly
        if ran_no_trials and options.value(self.config, "fail_under") is not None:
            raise pytest.UsageError("--claw-fail-under: no trial ran, so there is nothing to gate.")
        return result


class Link:
    """The end in a process that runs trials."""

    def __init__(self, config: pytest.Config, listener: Listener) -> None:
        self.busy = False
        self.send: Listener
        given = getattr(config, "workerinput", None)
        self.workers: int = given["workercount"] if given else 1
        self.slot: int = given["claw"]["slot"] if given else 0
        self.remote: bool = given["claw"]["remote"] if given else False
        self._listener = listener
        if not given:
            hub = config.pluginmanager.getplugin("claw-hub")
            assert isinstance(hub, Hub)
            hub.connect(LOCAL, listener)
            self.send = lambda event: hub.receive(event, LOCAL)
            return
        self._channel = given["claw"]["channel"]
        self.send = self._tell
        if self.remote:
            from pytest_claw.plugin.line import Line

            self._line = Line(self._channel, options.host_timeout(config), self._hear, _end_orphan)
            self._line.start()
            self._line.listen()
        else:
            self._channel.setcallback(self._hear, endmarker=None)

    def announce(self, announcement: "Announcement") -> None:
        """A remote worker waits to be admitted: xdist may hand out trials before it has checked."""
        self.busy = True
        plan = (announcement.facts, announcement.packed_keys)
        if not self.remote:
            self.send(("plan", plan))
        elif not self.ask("join", plan, []):
            _end_orphan()

    def withdraw(self, problems: list[str]) -> None:
        """The controller says which host has them, and goes on if the run has begun."""
        self.busy = True
        self.ask("join", None, [text.encode(errors="replace").decode() for text in problems])
        _end_orphan()

    def ask(self, name: str, *arguments: Any) -> Any:
        return self._line.ask(name, *arguments)

    def _tell(self, event: Event) -> None:
        with suppress(OSError):  # `_hear` deals with a controller that has gone.
            self._channel.send(event)

    def _hear(self, event: Event | None) -> None:
        if event is not None:
            self._listener(event)
        elif self.busy:
            _end_orphan()


def _end_orphan() -> None:
    """A worker without a controller must not go on paying, or race a resume."""
    os._exit(1)
