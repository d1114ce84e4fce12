"""Limits on a grader's own code: the CPU time that it uses, and the time that it stays blocked.

Waiting for the judge or a sandbox counts toward neither. Nor does a busy or suspended machine.
"""

import bdb
import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import Any, TypeVar

from pytest_claw.grading.recording import current

MAX_CPU_SECONDS = 120.0
MAX_BLOCKED_SECONDS = 120.0
_TICK_SECONDS = 1.0
_BLOCKED_CPU_SHARE = 0.01
_HAS_THREAD_CLOCKS = hasattr(time, "pthread_getcpuclockid")

Value = TypeVar("Value")

_lock = threading.Lock()
_watches: set["_Watch"] = set()
_outcome: ContextVar[Future[Any]] = ContextVar("outcome")


class CpuLimitReached(BaseException):
    """Stops a grader. It is no Exception, so that the grader's `except` cannot catch it."""

    def __str__(self) -> str:
        return f"It was stopped after {MAX_CPU_SECONDS:g} seconds of CPU time."


class Blocked(BaseException):
    def __str__(self) -> str:
        return f"It was stopped after it had been blocked for {MAX_BLOCKED_SECONDS:g} seconds."


@contextmanager
def time_limits() -> Iterator[None]:
    """Raises CpuLimitReached or Blocked in the block. Off the main thread, see `unless_blocked`."""
    watch = _Watch()
    signals: AbstractContextManager[None] = _by_signal(watch) if watch.is_main else nullcontext()
    with signals:
        with _lock:
            _start_watching()
            _watches.add(watch)
        try:
            yield
        finally:
            with _lock:
                _watches.discard(watch)


def unless_blocked(function: Callable[[], Value]) -> Value:
    """Calls the function, and raises Blocked if one of its `time_limits` blocks is.

    Only the main thread can be woken from a system call, so any other is left behind.
    """
    if threading.current_thread() is threading.main_thread():
        return function()
    outcome: Future[Value] = Future()

    def call() -> None:
        _outcome.set(outcome)
        with suppress(InvalidStateError):
            try:
                outcome.set_result(function())
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(call,), daemon=True).start()
    return outcome.result()


class _Watch:
    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self.is_main = threading.current_thread() is threading.main_thread()
        self._read, self._outcome = current(), _outcome.get(None)
        self._cpu: Callable[[], float] = time.process_time
        if _HAS_THREAD_CLOCKS:
            self._cpu = partial(time.clock_gettime, time.pthread_getcpuclockid(self._thread))
        self._began = self._used = self._cpu()
        self._blocked = 0.0

    @property
    def is_blocked(self) -> bool:
        return self._blocked > MAX_BLOCKED_SECONDS

    def tick(self) -> None:
        """Ticks are counted, since a clock would also run while the process is suspended."""
        before, self._used = self._used, self._cpu()
        if not self._read.waits and self._used - before < _BLOCKED_CPU_SHARE * _TICK_SECONDS:
            self._blocked += _TICK_SECONDS
        if self.is_main:
            if self.is_blocked:
                signal.pthread_kill(self._thread, signal.SIGVTALRM)
        elif self.is_blocked:
            self._stop(Blocked)
            with suppress(InvalidStateError):
                if self._outcome:
                    self._outcome.set_exception(Blocked())
        elif _HAS_THREAD_CLOCKS and self._used - self._began > MAX_CPU_SECONDS:
            self._stop(CpuLimitReached)

    def _stop(self, error: type[BaseException]) -> None:
        _watches.discard(self)
        target = ctypes.c_ulong(self._thread)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(error))


@contextmanager
def _by_signal(watch: _Watch) -> Iterator[None]:
    """Limits the main thread with a signal, which also interrupts a regular expression."""
    deadline = time.thread_time() + MAX_CPU_SECONDS

    def check(*_: object) -> None:
        # The timer counts the other threads' time too.
        if time.thread_time() > deadline:
            raise CpuLimitReached
        in_debugger = isinstance(getattr(sys.gettrace(), "__self__", None), bdb.Bdb)
        if watch.is_blocked and not in_debugger:
            raise Blocked

    previous = signal.signal(signal.SIGVTALRM, check)
    signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS, _TICK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        # By default, a last signal that is still on its way would end the process.
        signal.signal(signal.SIGVTALRM, previous or signal.SIG_IGN)


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, name="claw-time-limits", daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(_TICK_SECONDS)
        with _lock:
            for watch in list(_watches):
                watch.tick()
