"""Runs many trials at once in one process.

Fixtures and reports stay on the main thread; the agent and the rubric functions get threads.
"""

import gc
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from pytest_claw.control import RunControl
from pytest_claw.evaluation.output import Output, routing
from pytest_claw.evaluation.room import Room
from pytest_claw.plugin import internals
from pytest_claw.plugin.item import TrialItem, wait_for_the_others
from pytest_claw.plugin.process_state import process_state

_RECHECK_SECONDS = 0.05
"""Room also comes about while no trial ends."""


def heed_stop(session: pytest.Session, control: RunControl) -> None:
    """Tells pytest to start no more tests if the run has stopped, in any of its processes."""
    if control.stop_reason:
        session.shouldstop = session.shouldstop or "the run was stopped"
    if control.halt_reason:
        session.shouldfail = session.shouldfail or control.halt_reason


def longest_first(items: list[pytest.Item]) -> Iterator[pytest.Item]:
    """Orders tasks by their limits, so that a run does not end on one long trial.

    They stay in their folders, or a folder's fixtures would be set up again and again.
    """

    def folder(item: pytest.Item) -> Path | None:
        return item.path.parent.parent if isinstance(item, TrialItem) else None

    def length(item: pytest.Item) -> tuple[float, ...]:
        limits = item.task.limits if isinstance(item, TrialItem) else None
        return (limits.turns, limits.seconds) if limits else ()

    for _, neighbours in groupby(items, folder):
        yield from sorted(neighbours, key=length, reverse=True)


class _RunningTrial:
    def __init__(self, item: TrialItem) -> None:
        self.item = item
        self.steps = item.steps()
        self.state = internals.TrialState(item.session)
        self.output = Output()
        self.reports: list[pytest.TestReport] = []
        self.began = self.ended = time.time()
        self.changed_process = False
        task, is_ours = item.task, item.under_test.agent == "builtin"
        self.runs_programs = not is_ours or task.surface != "service" or task.vision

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

    def tear_down(self, nextitem: pytest.Item | None) -> None:
        before = process_state() if self.changed_process else None
        self.run_phase("teardown", nextitem=nextitem)
        # A change that outlasts the trial is a session's, and the same for all that follow.
        if self.changed_process and process_state() != before:
            self.item.parent.touches_process = True


class TrialScheduler:
    def __init__(self, session: pytest.Session, control: RunControl, room: Room) -> None:
        self._session = session
        self._control = control
        self._room = room
        self._running: set[_RunningTrial] = set()
        self._waiting: queue.SimpleQueue[_RunningTrial] = queue.SimpleQueue()
        self._held_back: list[_RunningTrial] = []
        """Those that are to be graded again alone. They leave their slots to others."""
        self._capture = ExitStack()
        self._capturing = False
        self._interactor = internals.worker_interactor(session.config)
        self._indexes = {item: index for index, item in enumerate(session.items)}
        self._nextitem: pytest.Item | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> Any:
        if isinstance(item, TrialItem) and not self._wait_until_allowed(item):
            self._finish_all()
            return True
        if isinstance(item, TrialItem) and item.parent.touches_process:
            item.concurrent = False
        if not (isinstance(item, TrialItem) and item.concurrent):
            self._finish_all()
            return internals.run_once(item, nextitem) if isinstance(item, TrialItem) else None
        self._nextitem = nextitem
        self._start(item)
        while not self._waiting.empty() or not self._has_room():
            if trial := self._next_waiting():
                self._advance(trial)
        heed_stop(self._session, self._control)
        stopping = self._session.shouldfail or self._session.shouldstop
        if stopping or not (isinstance(nextitem, TrialItem) and nextitem.concurrent):
            self._finish_all()
        return True

    @pytest.hookimpl(tryfirst=True, optionalhook=True)
    def pytest_timeout_set_timer(self, item: pytest.Item) -> bool | None:
        """Keeps pytest-timeout's timer off for trials, which have limits of their own."""
        return isinstance(item, TrialItem) or None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        with internals.explaining_assertions(self._session.items[0]):
            # What was imported and collected stays, and scanning it again took a tenth of the CPU.
            gc.freeze()
            try:
                result = yield
                self._finish_all()
                # Pytest ends with collections, to find the warnings that fail ordinary tests.
                if all(isinstance(item, TrialItem) for item in self._session.items):
                    gc.freeze()
                return result
            finally:
                self._abandon()

    def _has_room(self) -> bool:
        """Whether this process can take another trial."""
        with_programs = sum(trial.runs_programs for trial in self._running)
        return self._room.is_left(len(self._running) - len(self._held_back), with_programs)

    def _next_waiting(self) -> _RunningTrial | None:
        with suppress(queue.Empty):
            return self._waiting.get(timeout=_RECHECK_SECONDS)
        return None

    def _wait_until_allowed(self, item: TrialItem) -> bool:
        """Keeps the others going while the run holds a trial back. False if the run ends first."""
        while not item.may_start():
            while not self._waiting.empty():
                self._advance(self._waiting.get())
            if self._held_back and len(self._held_back) == len(self._running):
                self._advance(self._held_back.pop(0))
            heed_stop(self._session, self._control)
            if self._session.shouldfail or self._session.shouldstop:
                return False
        return True

    def _start(self, item: TrialItem) -> None:
        if not self._capturing and item.config.getoption("capture", "no") != "no":
            self._capturing = True
            self._capture.enter_context(internals.without_global_capture(item.config))
            self._capture.enter_context(routing())
        trial, before = _RunningTrial(item), process_state()
        self._running.add(trial)
        if not trial.run_phase("setup").passed:
            self._finish(trial)
            return
        trial.changed_process = process_state() != before
        if trial.changed_process and len(self._running) > 1:
            self._start_again_alone(trial)
            return
        trial.began = trial.ended = time.time()
        self._advance(trial)

    def _start_again_alone(self, trial: _RunningTrial) -> None:
        """Undoes its fixtures at once, since the trials in flight see what they changed."""
        self._running.remove(trial)
        trial.tear_down(self._nextitem)
        # The session must outlast the others, even if this is its last item.
        nextitem, self._nextitem = self._nextitem, trial.item
        self._finish_all()
        self._nextitem = nextitem
        self._start(trial.item)

    def _advance(self, trial: _RunningTrial) -> None:
        before = process_state()
        with trial.active():
            job = next(trial.steps, None)
        trial.changed_process |= process_state() != before
        if job is not None and trial.changed_process:
            # On this thread, no other trial starts or sets fixtures up until it has ended.
            with trial.output.capturing():
                job()
            trial.ended = time.time()
            self._advance(trial)
            return
        if job is wait_for_the_others:
            self._held_back.append(trial)
            return
        if job is not None:
            threading.Thread(target=self._run, args=(trial, job), daemon=True).start()
            return
        call = trial.run_phase("call")
        call.start, call.stop, call.duration = (
            trial.began,
            trial.ended,
            trial.ended - trial.began,
        )
        self._finish(trial)

    def _run(self, trial: _RunningTrial, job: Callable[[], None]) -> None:
        try:
            with trial.output.capturing():
                job()
        finally:
            trial.ended = time.time()
            self._waiting.put(trial)

    def _finish(self, trial: _RunningTrial) -> None:
        item = trial.item
        self._running.remove(trial)
        trial.state.ends_session = self._nextitem is None and not self._running
        trial.tear_down(self._nextitem)
        # A trial's reports go out together, since plugins expect one test at a time.
        with internals.reporting_as(self._interactor, self._indexes[item]):
            hooks = item.ihook
            hooks.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
            for report in trial.reports:
                hooks.pytest_runtest_logreport(report=report)
            hooks.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        internals.release_fixtures(item)

    def _finish_all(self) -> None:
        while self._running:
            is_quiet = len(self._held_back) == len(self._running)
            self._advance(self._held_back.pop(0) if is_quiet else self._waiting.get())
        self._capture.close()
        self._capturing = False

    def _abandon(self) -> None:
        """After Ctrl-C, stops model calls and removes sandboxes without waiting for the trials."""
        with self._capture, ExitStack() as teardowns:
            for trial in self._running:
                trial.item.abandon()
                teardowns.callback(trial.run_phase, "teardown", nextitem=None)
            self._running.clear()
            self._held_back.clear()
