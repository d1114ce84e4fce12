"""The trials of a worker that died. Each goes to another worker once, and continues there."""

from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from pytest_claw.evaluation.run import Run
from pytest_claw.remote.admission import WorkerPlan
from pytest_claw.remote.channel import ControllerChannel
from pytest_claw.remote.xdist_internals import XdistSession


class LostTrials:
    def __init__(
        self,
        config: pytest.Config,
        channel: ControllerChannel,
        xdist: XdistSession,
        plan: WorkerPlan,
        run: Run,
    ) -> None:
        self._config = config
        self._channel = channel
        self._xdist = xdist
        self._keys = plan.keys
        self._run = run
        self._reported: set[str] = set()
        self._queued_again: dict[str, Any] = {}
        """The dead worker of each such trial."""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if getattr(report, "claw", None):
            self._reported.add(report.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        """Deals with all of its trials in flight. xdist knows of only one test per worker."""
        if not error:
            return
        self._channel.lose(node.gateway.id)
        if self._channel.totals.stop_reason:
            return
        for nodeid, owner in list(self._channel.started.items()):
            if owner != node.gateway.id or nodeid in self._reported:
                continue
            if nodeid not in self._queued_again and self._xdist.queue_again(node, nodeid):
                self._queued_again[nodeid] = node
                del self._channel.started[nodeid]
            else:
                self._report(nodeid, node)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        """Hides xdist's own report of a crash, and queues again the trial that it blames."""
        if crashitem in self._keys:
            report.outcome, report.when, report.longrepr = "passed", "lost", None
            if crashitem not in self._channel.started and not self._channel.totals.stop_reason:
                with suppress(NotImplementedError):
                    sched.mark_test_pending(crashitem)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        """Reports the trials for which no other worker was left."""
        for nodeid, node in self._queued_again.items():
            if nodeid not in self._channel.started:
                self._report(nodeid, node)
        yield

    def _report(self, nodeid: str, node: Any) -> None:
        reason = f"{self._channel.names[node.gateway.id]} died while this trial was running."
        if self._queued_again.get(nodeid, node) is not node:
            reason += " So had the worker before it."
        self._run.record_lost(self._keys[nodeid], reason)
        path, _, name = nodeid.partition("::")
        when: Any = "trial"
        extra: Any = {"node": node, "claw": {"status": "errored", "score": None, "cost": 0.0}}
        report = pytest.TestReport(nodeid, (path, 0, name), {}, "failed", reason, when, **extra)
        self._config.hook.pytest_runtest_logreport(report=report)
