"""Whether this machine has the memory and the CPU for one more trial."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

# What is set aside for a trial, since it takes its memory long after it has started.
_BYTES, _BYTES_WITH_PROGRAMS = 32 * 2**20, 256 * 2**20
_RESERVE = 1 / 4
_BUSY_PERCENT = 90
_SAMPLE_SECONDS = 0.25
_CGROUP = Path("/sys/fs/cgroup")


class Machine:
    """The share of one of `workers` processes, of the memory that is free when this is made."""

    def __init__(self, workers: int) -> None:
        self._free = self._free_at_first = free_bytes()
        self._share = self._free * (1 - _RESERVE) / workers
        self._sampled, self._is_busy = time.monotonic(), False
        psutil.cpu_percent()  # The next call measures from here.

    def has_room(self, trials: int, with_programs: int) -> bool:
        """For one more beside `trials`, of which `with_programs` work in their sandboxes."""
        if time.monotonic() > self._sampled + _SAMPLE_SECONDS:
            self._sampled, self._free = time.monotonic(), free_bytes()
            self._is_busy = psutil.cpu_percent() > _BUSY_PERCENT
        needed = (trials - with_programs) * _BYTES + with_programs * _BYTES_WITH_PROGRAMS
        has_memory = needed < self._share and self._free > self._free_at_first * _RESERVE
        return has_memory and not (self._is_busy and 2 * with_programs > trials)


def free_bytes() -> int:
    """In a container with a limit on memory, psutil still tells of the whole host."""
    free: int = psutil.virtual_memory().available
    with suppress(OSError, ValueError, KeyError):  # There is no limit.
        used = dict(map(str.split, (_CGROUP / "memory.stat").read_text().splitlines()))
        limit = int((_CGROUP / "memory.max").read_text())
        return min(free, limit - int(used["anon"]) - int(used["shmem"]))
    return free
