"""Keeps many trials in flight in one process.

Fixtures and reports stay on the main thread; the agent and the rubric functions get threads.
"""

import gc
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pytest

from pytest_claw.plugin import internals
from pytest_claw.plugin.item import TrialItem
from pytest_claw.plugin.output import Output, routing


class _Flight:
    def __init__(self, item: TrialItem) -> None:
        self.item = item
        self.steps = item.steps()
        self.state = internals.TrialState(item.session)
        self.output = Output()
        self.reports: list[pytest.TestReport] = []
        self.began = self.ended = time.time()

    @contextmanager
    def active(self) -> Iterator[None]:
        with self.state.active(), self.output.capturing():
            yield

    def run_phase(self, when: str, **arguments: Any) -> pytest.TestReport:
        with self.active():
            report = internals.run_phase(self.item, when, **arguments)
        for stream, text in self.output.take().items():
            self.item.add_report_section(when, stream, text)
            report.sections.append((f"Captured {stream} {when}", text))
        self.reports.append(report)
        return report


class Flights:
    def __init__(self, session: pytest.Session, limit: int) -> None:
        self._session = session
        self._limit = limit
        self._flying: set[_Flight] = set()
        self._waiting: queue.SimpleQueue[_Flight] = queue.SimpleQueue()
        self._capture = ExitStack()
        self._capturing = False
        self._interactor = internals.worker_interactor(session.config)
        self._indexes = {item: index for index, item in enumerate(session.items)}
        self._nextitem: pytest.Item | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> Any:
        if not (isinstance(item, TrialItem) and item.concurrent):
            self._land_all()
            return None
        self._nextitem = nextitem
        self._take_off(item)
        while len(self._flying) >= self._limit or not self._waiting.empty():
            self._advance(self._waiting.get())
        item.evaluation.heed_stop(self._session)
        stopping = self._session.shouldfail or self._session.shouldstop
        if stopping or not (isinstance(nextitem, TrialItem) and nextitem.concurrent):
            self._land_all()
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        with internals.explaining_assertions(self._session.items[0]):
            # What was imported and collected stays, and scanning it again took a tenth of the CPU.
            gc.freeze()
            try:
                result = yield
                self._land_all()
                return result
            finally:
                self._abandon()

    def _take_off(self, item: TrialItem) -> None:
        if not self._capturing and item.config.getoption("capture", "no") != "no":
            self._capturing = True
            self._capture.enter_context(internals.without_global_capture(item.config))
            self._capture.enter_context(routing())
        flight = _Flight(item)
        self._flying.add(flight)
        if flight.run_phase("setup").passed:
            flight.began = flight.ended = time.time()
            self._advance(flight)
        else:
            self._land(flight)

    def _advance(self, flight: _Flight) -> None:
        with flight.active():
            job = next(flight.steps, None)
        if job is not None:
            threading.Thread(target=self._run, args=(flight, job), daemon=True).start()
            return
        call = flight.run_phase("call")
        call.start, call.stop, call.duration = (
            flight.began,
            flight.ended,
            flight.ended - flight.began,
        )
        self._land(flight)

    def _run(self, flight: _Flight, job: Callable[[], None]) -> None:
        try:
            with flight.output.capturing():
                job()
        finally:
            flight.ended = time.time()
            self._waiting.put(flight)

    def _land(self, flight: _Flight) -> None:
        item = flight.item
        self._flying.remove(flight)
        flight.state.ends_session = self._nextitem is None and not self._flying
        flight.run_phase("teardown", nextitem=self._nextitem)
        # A trial's reports go out together, since plugins expect one test at a time.
        with internals.reporting_as(self._interactor, self._indexes[item]):
            hooks = item.ihook
            hooks.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
            for report in flight.reports:
                hooks.pytest_runtest_logreport(report=report)
            hooks.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        internals.release_fixtures(item)

    def _land_all(self) -> None:
        while self._flying:
            self._advance(self._waiting.get())
        self._capture.close()
        self._capturing = False

    def _abandon(self) -> None:
        """After Ctrl-C: no more model calls, no sandbox left, and no waiting for either."""
        with self._capture, ExitStack() as teardowns:
            for flight in self._flying:
                flight.item.abandon()
                teardowns.callback(flight.run_phase, "teardown", nextitem=None)
            self._flying.clear()
