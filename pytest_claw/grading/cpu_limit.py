"""A limit on the CPU time of a grader's code, which an agent's output can send into a loop.

Waiting does not count, so neither a slow judge nor a busy machine can cost an agent marks.
"""

import ctypes
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

MAX_CPU_SECONDS = 120.0
_TICK_SECONDS = 1.0

_lock = threading.Lock()
_deadlines: dict[int, tuple[int, float]] = {}
"""By thread: its CPU clock, and the reading at which it is stopped."""


class CpuLimitReached(BaseException):
    """Stops a grader. It is no Exception, so that the grader's `except` cannot catch it."""

    def __str__(self) -> str:
        return f"It was stopped after {MAX_CPU_SECONDS:g} seconds of CPU time."


def cpu_limit() -> AbstractContextManager[None]:
    """Raises CpuLimitReached in the block, where the system can measure a thread's CPU time."""
    if threading.current_thread() is threading.main_thread():
        return _by_signal() if hasattr(signal, "setitimer") else nullcontext()
    return _by_watcher() if hasattr(time, "pthread_getcpuclockid") else nullcontext()


@contextmanager
def _by_signal() -> Iterator[None]:
    """Limits the main thread with a signal, which also interrupts a regular expression."""
    deadline = time.thread_time() + MAX_CPU_SECONDS

    def check(*_: object) -> None:
        # The timer counts the other threads' time too.
        if time.thread_time() > deadline:
            raise CpuLimitReached

    previous = signal.signal(signal.SIGVTALRM, check)
    signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS, _TICK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        # By default, a last signal that is still on its way would end the process.
        signal.signal(signal.SIGVTALRM, previous or signal.SIG_IGN)


@contextmanager
def _by_watcher() -> Iterator[None]:
    thread = threading.get_ident()
    clock = time.pthread_getcpuclockid(thread)
    with _lock:
        _start_watching()
        _deadlines[thread] = clock, time.clock_gettime(clock) + MAX_CPU_SECONDS
    try:
        yield
    finally:
        with _lock:
            _deadlines.pop(thread, None)


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, name="claw-cpu-limit", daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(_TICK_SECONDS)
        with _lock:
            for thread, (clock, deadline) in list(_deadlines.items()):
                if time.clock_gettime(clock) > deadline:
                    del _deadlines[thread]
                    target, error = ctypes.c_ulong(thread), ctypes.py_object(CpuLimitReached)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(target, error)
