"""Running commands in a bubblewrap sandbox, each as the child of an `nsenter` on the host."""

import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path

from pytest_claw.sandbox.base import ENVIRONMENT, NOBODY
from pytest_claw.sandbox.bwrap_layout import PATH
from pytest_claw.sandbox.streams import CHUNK_BYTES, Pump, Sink
from pytest_claw.stopwatch import Processes

_LARGEST_PIPE = 2**20
_KILL_ATTEMPTS = 15


class CommandRunner:
    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()

    def run(
        self,
        entry_command: list[str],
        script: str,
        feed: Iterable[bytes],
        stdout: Sink,
        stderr: Sink,
        timeout: float,
        processes: Processes,
    ) -> int | None:
        """The exit code of a bash script, or None if it was killed for taking too long."""
        with ExitStack() as ours:
            with ExitStack() as theirs:
                its_input, our_input = _pipe(theirs, ours)
                our_output, its_output = _pipe(ours, theirs)
                our_errors, its_errors = _pipe(ours, theirs)
                # Background jobs may hold the pipes open, but this socket closes when nsenter ends.
                alive, its_alive = socket.socketpair()
                ours.enter_context(alive)
                fd = theirs.enter_context(its_alive).fileno()
                process = subprocess.Popen(
                    [*entry_command, "setsid", "bash", "-c", f"exec {fd}>&-; {script}"],
                    stdin=its_input,
                    stdout=its_output,
                    stderr=its_errors,
                    pass_fds=[fd],
                    env={**ENVIRONMENT, "PATH": PATH},
                    cwd="/",
                    process_group=0,
                )
            self._running.add(process)
            outputs = {our_output.fileno(): stdout, our_errors.fileno(): stderr}
            pump = Pump({**outputs, alive.fileno(): len}, our_input.fileno(), feed, our_input.close)
            in_time = False
            try:
                in_time = pump.run_until(
                    lambda: alive.fileno() not in pump.open, timeout, processes
                )
            finally:
                if in_time or _kill(process):
                    process.wait()
                    self._running.discard(process)
            for output in outputs:
                _drain(pump, output)
        if not in_time:
            return None
        return 128 - process.returncode if process.returncode < 0 else process.returncode

    def pids(self) -> list[int]:
        return [process.pid for process in self._running.copy()]

    def wake(self) -> None:
        """Resumes each nsenter. It stops when its child is stopped, and would never reap it."""
        for process in self._running.copy():
            process.send_signal(signal.SIGCONT)


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[FileIO, FileIO]:
    read_end, write_end = os.pipe()
    if os.geteuid() == 0:
        os.fchown(read_end, NOBODY, NOBODY)  # Or else `echo >/dev/stderr` is refused.
    return reader.enter_context(FileIO(read_end)), writer.enter_context(FileIO(write_end, "w"))


def _drain(pump: Pump, fd: int) -> None:
    """Reads what is left in a pipe. If a background job still holds it, discards the rest."""
    for _ in ("the content", "the end"):
        if fd in pump.open:
            pump.read(fd, _LARGEST_PIPE)
    if fd in pump.open:
        threading.Thread(target=_discard, args=[os.dup(fd)], daemon=True).start()


def _discard(fd: int) -> None:
    os.set_blocking(fd, True)
    with FileIO(fd) as pipe:
        while pipe.read(CHUNK_BYTES):
            time.sleep(0.005)  # A job like `yes &` must not keep this process busy.


def _kill(nsenter: subprocess.Popen[bytes]) -> bool:
    """Kills the command and its session. nsenter is spared, since it has to reap the command.

    False if it lingers, as under a debugger that will not let go. It then ends with the sandbox.
    """
    for _ in range(_KILL_ATTEMPTS):
        processes = list(_processes())
        leaders = {pid for pid, parent, _, _ in processes if parent == nsenter.pid}
        groups = {group for _, _, group, session in processes if session in leaders}
        # Killing a group is atomic, however fast it forks.
        for target in [*(-group for group in groups), *leaders]:
            with suppress(ProcessLookupError):
                os.kill(target, signal.SIGKILL)
        nsenter.send_signal(signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            nsenter.wait(0.2)
            return True
    return False


def _processes() -> Iterator[tuple[int, int, int, int]]:
    """The id, parent, group and session of each process."""
    for folder in Path("/proc").iterdir():
        if folder.name.isdigit():
            with suppress(OSError):
                fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
                yield int(folder.name), int(fields[1]), int(fields[2]), int(fields[3])
