"""Moving a command's input and output, with a deadline and without blocking."""

import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from pytest_claw.stopwatch import SAMPLE_SECONDS, Processes, Stopwatch

CHUNK_BYTES = 2**16

Sink = Callable[[bytes], object]


def chunks(file: IO[bytes], until: int = sys.maxsize) -> Iterator[bytes]:
    return iter(lambda: file.read(min(16 * CHUNK_BYTES, until - file.tell())), b"")


class Pump:
    """Feeds one descriptor, and reads it or others. A sink gets b"" when its stream ends."""

    def __init__(
        self,
        sinks: dict[int, Sink],
        input_fd: int,
        feed: Iterable[bytes],
        end_input: Callable[[], object],
    ) -> None:
        self.open = dict(sinks)
        self._input_fd: int | None = input_fd
        self._feed = filter(None, feed)
        self._end_input = end_input
        self._unsent = memoryview(b"")
        # Unlike select(), poll() takes descriptors above 1024.
        self._poll = select.poll()
        for fd in {*sinks, input_fd}:
            os.set_blocking(fd, False)
            self._watch(fd)

    def run_until(self, done: Callable[[], bool], seconds: float, processes: Processes) -> bool:
        """Moves data until `done()`. Returns False if `processes` had their `seconds` first."""
        stopwatch = Stopwatch(processes=processes)
        while not done():
            if (left := seconds - stopwatch.elapsed()) <= 0:
                return False
            for fd, _ in self._poll.poll(min(left, SAMPLE_SECONDS) * 1000):
                if fd == self._input_fd:
                    self._write(fd)
                if fd in self.open:
                    self.read(fd)
        return True

    def read(self, fd: int, size: int = CHUNK_BYTES) -> None:
        try:
            chunk = os.read(fd, size)
        except BlockingIOError:
            return
        except ConnectionError:
            chunk = b""
        self.open[fd](chunk)
        if not chunk:
            del self.open[fd]
            self._watch(fd)

    def _write(self, fd: int) -> None:
        try:
            while unsent := self._unsent or memoryview(next(self._feed, b"")):
                self._unsent = unsent
                self._unsent = unsent[os.write(fd, unsent) :]
        except BlockingIOError:
            return
        except ConnectionError:
            pass  # A command need not read its input.
        self._input_fd = None
        self._watch(fd)
        self._end_input()

    def _watch(self, fd: int) -> None:
        if events := select.POLLIN * (fd in self.open) | select.POLLOUT * (fd == self._input_fd):
            self._poll.register(fd, events)
        else:
            self._poll.unregister(fd)
