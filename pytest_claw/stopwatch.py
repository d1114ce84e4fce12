"""Measures how long work would have taken on an idle machine, for limits that load must not move.

Sleeping and computing count. Waiting for a core that others hold does not, and nor does time for
which this process stood still: suspended, or held up by another thread. Work that loads the machine
itself gains nothing, since all of its own CPU time counts.
"""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

SAMPLE_SECONDS = 0.2
"""Read a stopwatch about this often, since it looks at processes only when it is read."""

_BEAT_SECONDS = 0.05
_SLOWEST_PACE = 1 / 200
"""Ends work that hides its CPU time, in children that it never waits for."""

Processes = Callable[[], Iterable[int]]
"""Gives process ids. Their descendants are found from them."""


class Worker:
    """The calling thread, as one whose work is timed. It stays safe to use after the thread."""

    def __init__(self, *, alone: bool = False) -> None:
        """`alone` says that the other threads of this process compute only for this one."""
        self._folder = f"/proc/self/task/{threading.get_native_id()}"
        self._clock: int | None = time.CLOCK_PROCESS_CPUTIME_ID if alone else None
        if not alone and hasattr(time, "pthread_getcpuclockid"):
            self._clock = time.pthread_getcpuclockid(threading.get_ident())

    def cpu_seconds(self) -> float:
        with suppress(OSError):
            return 0.0 if self._clock is None else time.clock_gettime(self._clock)
        return 0.0

    def seconds_queued(self) -> float:
        """How long it has waited for a core."""
        figures = _read(f"{self._folder}/schedstat").split()
        return int(figures[1]) / 1e9 if figures else 0.0

    def children(self) -> Iterable[int]:
        return map(int, _read(f"{self._folder}/children").split())


class _Reading(NamedTuple):
    wall: float
    awake: float
    worker_cpu: float


class _Usage(NamedTuple):
    cpu_seconds: float
    runnable: int
    """How many of the processes' threads are on a core, or waiting for one."""
    worker_queued: float


class Stopwatch:
    """Times the work of a thread, of processes, or of both. It runs from the moment it is made.

    Where there is no /proc, it leaves out only the time for which this process stood still.
    """

    def __init__(self, worker: Worker | None = None, processes: Processes = tuple) -> None:
        self._worker = worker
        self._processes = processes
        self._lock = threading.Lock()
        self._counted = self._shown = 0.0
        self._first = self._last = self._reading()
        self._usage: _Usage | None = None

    def elapsed(self) -> float:
        with self._lock:
            now = self._reading()
            wall, awake, computed = (new - old for new, old in zip(now, self._last, strict=True))
            seconds = max(awake, min(computed, wall))
            if wall < SAMPLE_SECONDS:
                latest = self._counted + seconds
            else:
                self._counted += max(self._sample(awake), min(computed, wall))
                latest = self._counted = min(self._counted, now.wall - self._first.wall)
                self._last = now
            self._shown = max(self._shown, latest)
            return self._shown

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Reads the stopwatch from another thread, for a caller that is blocked meanwhile."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(SAMPLE_SECONDS):
                self.elapsed()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _reading(self) -> _Reading:
        cpu = self._worker.cpu_seconds() if self._worker else 0.0
        return _Reading(time.monotonic(), _heartbeat().awake_seconds(), cpu)

    def _sample(self, awake: float) -> float:
        """The seconds since the last sample: the processes' CPU time, and the time spent asleep."""
        worker = self._worker
        roots = [*self._processes(), *(worker.children() if worker else ())]
        now = _Usage(*_cpu_and_runnable(roots), worker.seconds_queued() if worker else 0.0)
        before, self._usage = self._usage or now, now
        side_by_side = min(max(now.runnable, 1), _cores())
        computing = max(now.cpu_seconds - before.cpu_seconds, 0) / side_by_side
        queued = max(now.worker_queued - before.worker_queued, 0)
        asleep = 0 if now.runnable else max(awake - queued, 0)
        return max(computing + asleep, awake * _SLOWEST_PACE)


class _Heartbeat:
    """Counts the time for which this process's threads could run, by waking up often."""

    def __init__(self) -> None:
        self._latest = (time.monotonic(), 0.0)
        threading.Thread(target=self._beat, name="claw-heartbeat", daemon=True).start()

    def awake_seconds(self) -> float:
        then, total = self._latest
        return total + min(time.monotonic() - then, 2 * _BEAT_SECONDS)

    def _beat(self) -> None:
        while True:
            time.sleep(_BEAT_SECONDS)
            self._latest = (time.monotonic(), self.awake_seconds())


_heartbeat = cache(_Heartbeat)
os.register_at_fork(after_in_child=_heartbeat.cache_clear)


def _cpu_and_runnable(roots: list[int]) -> tuple[float, int]:
    """The CPU seconds of these processes and their descendants, and their runnable threads."""
    ticks = runnable = 0
    waiting, seen = set(roots), set()
    while waiting:
        seen.add(pid := waiting.pop())
        # Its own user and system time, and those of the children that it has waited for.
        ticks += sum(map(int, _stat(f"/proc/{pid}")[11:15]))
        for thread in _threads(pid):
            runnable += _stat(thread)[:1] == [b"R"]
            waiting |= set(map(int, _read(f"{thread}/children").split())) - seen
    return ticks / os.sysconf("SC_CLK_TCK"), runnable


def _threads(pid: int) -> Iterator[Path]:
    with suppress(OSError):
        yield from Path(f"/proc/{pid}/task").iterdir()


def _stat(folder: str | Path) -> list[bytes]:
    """The fields that follow the name, which may hold anything."""
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    """Empty for a process that has ended, and where there is no /proc."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much again)
            return file.readall()
    except OSError:
        return b""


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
