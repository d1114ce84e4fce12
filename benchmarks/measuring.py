"""What a command costs: wall time, CPU time and peak memory, of its whole process tree."""

import os
import platform
import re
import statistics
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    """The proportional set size, so that pages which processes share count once."""


def measure(command, *, expect=None, sample_memory=True, **options):
    """`options` are Popen's. An exit status other than `expect`, if given, raises."""
    ended, samples = threading.Event(), [0]
    started = time.perf_counter()
    process = subprocess.Popen(command, **{"stdout": subprocess.DEVNULL} | options)
    if sample_memory:
        threading.Thread(target=_sample, args=(process.pid, ended, samples), daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if expect not in (None, process.returncode):
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max(samples) / 1e6)


def _sample(pid, ended, samples):
    # A sample takes milliseconds from the same cores, so long runs get them less often.
    while not ended.wait(min(0.05 * len(samples), 0.5)):
        total = 0
        with suppress(psutil.Error):
            root = psutil.Process(pid)
            for process in [root, *root.children(recursive=True)]:
                with suppress(psutil.Error):
                    total += process.memory_full_info().pss
        samples.append(total)


def median(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def described(costs):
    """The medians, and the range of the wall times."""
    seconds, cpu, megabytes = median(costs)
    times = [cost.seconds for cost in costs]
    digits = 1 if seconds >= 3 else 2 if seconds >= 0.3 else 3
    spread = f" ({min(times):.{digits}f}–{max(times):.{digits}f}, n={len(times)})" * (
        len(times) > 1
    )
    memory = f", {megabytes:.0f} MB" * bool(megabytes)
    return f"{seconds:.{digits}f} s{spread}, {cpu:.{digits}f} s CPU{memory}"


def machine():
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{os.cpu_count()} cores ({names[0] if names else platform.machine()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def load():
    """The load average of the last minute, which includes the benchmark's own."""
    return f"{os.getloadavg()[0]:.1f}"
