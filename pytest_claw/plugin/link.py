"""Events between a run's processes: plans, starts, spending, back-off and the stop flag.

They travel on a channel of xdist's own connection, so remote workers need no shared disk for them.
"""

import os
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pytest

from pytest_claw.plugin import options

if TYPE_CHECKING:
    from pytest_claw.plugin.controller import Controller

Event = tuple[Any, ...]
Listener = Callable[[Event], None]
LOCAL = "local"


class Hub:
    """The controller's end. It stays idle until a process announces trials."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.plans: dict[str, str] = {}
        self.started: dict[str, str] = {}
        """The worker of each trial that has started, by node id."""
        self.spent = 0.0
        self.collection_failed = False
        self.skipped_paths: list[str] = []
        self.stop_reason: str | None = None
        self.on_spend: Callable[[float], None] = lambda dollars: None
        self._controller: Controller | None = None
        self._listeners: dict[str, Listener] = {}
        self._slots: dict[str, int] = {}
        self._lock = threading.RLock()

    def connect(self, worker: str, listener: Listener) -> None:
        with self._lock:
            self._listeners[worker] = listener
            if self.spent:
                listener(("spend", self.spent))
            if self.stop_reason:
                listener(("stop", self.stop_reason))

    def receive(self, event: Event, sender: str = "") -> None:
        with self._lock:
            match event:
                case ("plan", plan):
                    self.plans[sender] = plan
                    return
                case ("started", nodeid):
                    self.started[nodeid] = sender
                    return
                case ("spend", dollars):
                    self.spent += dollars
                    self.on_spend(dollars)
                case ("stop", reason):
                    self.stop_reason = self.stop_reason or reason
            for worker, listener in self._listeners.items():
                if worker != sender:
                    with suppress(OSError):  # That worker has gone.
                        listener(event)

    def open_run(self, worker: str) -> None:
        with self._lock:
            plan = self.plans.pop(worker, None)
        if plan is None:
            return
        if self._controller is None:
            from pytest_claw.plugin.controller import Controller

            self._controller = Controller(self.config, self, plan)
        self._controller.admit(worker, plan)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        # Each worker keeps at least one trial in flight, so more workers would break the limit.
        limit = options.value(self.config, "concurrency")
        if limit and getattr(self.config.option, "tx", None):
            from xdist.workermanage import parse_tx_spec_config

            self.config.option.tx = parse_tx_spec_config(self.config)[:limit]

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
        channel.setcallback(lambda event: self.receive(event, worker))
        self.connect(worker, channel.send)
        launch = Launch.of(self.config).to_json()
        node.workerinput["claw"] = {"channel": channel, "slot": self._slots[worker], **launch}

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: Any) -> None:
        self.open_run(node.gateway.id)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._slots.pop(node.gateway.id, None)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self.open_run(LOCAL)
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
        self._listener = listener
        if given:
            self._channel = given["claw"]["channel"]
            self._channel.setcallback(self._hear, endmarker=None)
            self.send = self._tell
        else:
            hub = config.pluginmanager.getplugin("claw-hub")
            assert isinstance(hub, Hub)
            hub.connect(LOCAL, listener)
            self.send = lambda event: hub.receive(event, LOCAL)

    def _tell(self, event: Event) -> None:
        with suppress(OSError):  # `_hear` deals with a controller that has gone.
            self._channel.send(event)

    def _hear(self, event: Event | None) -> None:
        if event is not None:
            self._listener(event)
        elif self.busy:
            # The controller was killed. An orphan must not go on paying, or race a resume.
            os._exit(1)
