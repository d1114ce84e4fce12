"""The bubblewrap backend.

bubblewrap builds the namespaces and leaves one idle process in them, which lives as long as its
socket to us is open. Each command joins them through `nsenter`. Exit codes, time limits and the
snapshot are thus all handled outside, where no command can interfere.
"""

import fcntl
import json
import os
import resource
import select
import shutil
import socket
import subprocess
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from pytest_claw.errors import SandboxError
from pytest_claw.sandbox import limits
from pytest_claw.sandbox.archive import pack_folder
from pytest_claw.sandbox.base import SHELL, UNPACK, BaseBackend, BaseSandbox
from pytest_claw.sandbox.bwrap_commands import CommandRunner
from pytest_claw.sandbox.bwrap_layout import AGENT_ID, command_line, system_program
from pytest_claw.sandbox.output import CappedOutput
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.streams import Sink

_NS_GET_USERNS = 0xB701
_NAMESPACES = {"mount": "mnt", "pid": "pid", "ipc": "ipc", "uts": "uts", "cgroup": "cgroup"}
_START_SECONDS = 120


class BwrapBackend(BaseBackend):
    name = "bwrap"

    def __init__(self) -> None:
        super().__init__()
        if not (bwrap := shutil.which("bwrap")):
            raise SandboxError("`bwrap` is not installed")
        self._bwrap = bwrap
        # A busy sandbox takes eight descriptors, and the usual soft limit is 1,024.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2**16)), hard))

    def _create(self, spec: SandboxSpec) -> BaseSandbox:
        if spec.image:
            raise SandboxError(f"The image {spec.image} needs --claw-sandbox=docker.")
        return BwrapSandbox(self._bwrap, spec)

    def clean_up(self, run_id: str) -> None:
        """Does nothing: a sandbox is all in memory, and ends with its process."""


class BwrapSandbox(BaseSandbox):
    def __init__(self, bwrap: str, spec: SandboxSpec) -> None:
        super().__init__()
        self._commands = CommandRunner()
        self._held = ExitStack()
        with self._held:
            pid = self._launch(bwrap, spec)
            # Unlike a pid, a descriptor cannot come to mean another process.
            first = self._hold(os.open(f"/proc/{pid}", os.O_PATH))
            # This one keeps the files in memory after the last process has gone.
            self._workspace = self._hold(os.open(f"{first}/root/workspace", os.O_PATH))
            with Path(f"{first}/ns/mnt").open("rb") as mounts:
                owner = self._hold(fcntl.ioctl(mounts, _NS_GET_USERNS))
            self._as_owner, self._as_agent = _entry_commands(first, owner, spec.network)
            self._held = self._held.pop_all()

    def processes(self) -> list[int]:
        # Background jobs descend from bubblewrap, and each command from an nsenter.
        return [] if self._ended else [self._process.pid, *self._commands.pids()]

    def _hold(self, fd: int) -> str:
        self._held.callback(os.close, fd)
        return f"/proc/{os.getpid()}/fd/{fd}"

    def _launch(self, bwrap: str, spec: SandboxSpec) -> int:
        """Starts bubblewrap, and returns the pid of the first process inside once it runs."""
        self._keep_alive, far_end = socket.socketpair()
        self._held.enter_context(self._keep_alive)
        with ExitStack() as passing:
            shared: list[int] = []

            def share(content: bytes) -> int:
                shared.append(fd := os.memfd_create("claw"))
                passing.callback(os.close, fd)
                os.pwrite(fd, content, 0)
                return fd

            with far_end:
                info, errors = share(b""), share(b"")
                self._process = subprocess.Popen(
                    command_line(bwrap, spec, share, info),
                    stdin=far_end.fileno(),
                    stdout=far_end.fileno(),
                    stderr=errors,
                    pass_fds=[fd for fd in shared if fd != errors],
                    env={},
                    cwd="/",
                    start_new_session=True,
                )
            self._held.callback(self._end_processes)
            self._keep_alive.settimeout(_START_SECONDS)
            with suppress(ConnectionError):
                self._keep_alive.sendall(b".")
                if self._keep_alive.recv(1):
                    return int(json.loads(os.pread(info, 4096, 0))["child-pid"])
            raise SandboxError(os.pread(errors, 4096, 0).decode(errors="replace").strip())

    def _execute(
        self, feed: Iterable[bytes], stdout: Sink, stderr: Sink, timeout: float
    ) -> int | None:
        script = f"ulimit -u {limits.PROCESSES} 2>&-; {SHELL}"
        code = self._commands.run(
            self._as_agent, script, feed, stdout, stderr, timeout, self.processes
        )
        if code != 0 and not self._ended and self._process.poll() is not None:
            raise SandboxError("The sandbox was killed from outside.")
        return code

    def _fill_hidden(self, archive: Iterable[bytes]) -> None:
        self._change_hidden(f"umask 022; {UNPACK} -C /hidden", archive)

    def show_hidden(self, shown: bool) -> None:
        mode = "755" if shown else "000"
        with self._in_use():
            self._change_hidden(f"mount -n -o remount,bind,rw /hidden && chmod {mode} /hidden", [])

    def _change_hidden(self, change: str, archive: Iterable[bytes]) -> None:
        script = f"{change} && exec mount -n -o remount,bind,ro /hidden"
        errors = CappedOutput(1000)
        code = self._commands.run(
            self._as_owner,
            script,
            archive,
            errors.write,
            errors.write,
            limits.ARCHIVE_SECONDS,
            self.processes,
        )
        if code != 0:
            raise SandboxError(f"/hidden could not be prepared: {errors.text}")

    def _end_processes(self) -> None:
        with suppress(OSError):
            self._keep_alive.shutdown(socket.SHUT_WR)
        # The first process, and so bubblewrap, ends only after all the others.
        hang_up = select.poll()
        hang_up.register(self._keep_alive, select.POLLHUP)
        while not hang_up.poll(100):
            self._commands.wake()
        self._process.wait()
        self._commands.wake()

    def _pack_workspace(self, target: IO[bytes]) -> list[str]:
        return pack_folder(os.fsencode(self._workspace), target)

    def _release(self) -> None:
        self._held.close()


def _entry_commands(first: str, owner: str, network: bool) -> tuple[list[str], list[str]]:
    """Returns two commands that enter a sandbox: one that may change mounts, and the agent's.

    The mounts belong to an outer user namespace. The agent's is an inner one, with no such right.
    """
    nsenter = system_program("nsenter")
    spaces = _NAMESPACES if network else {**_NAMESPACES, "net": "net"}
    join = [nsenter, *(f"--{option}={first}/ns/{name}" for option, name in spaces.items())]
    if os.geteuid() == 0:
        agent = [f"--user={first}/ns/user", f"--setuid={AGENT_ID}", f"--setgid={AGENT_ID}"]
        return [*join, f"--user={owner}"], [*join, *agent]
    as_owner = [*join, f"--user={owner}", "--preserve-credentials"]
    return as_owner, [*as_owner, nsenter, "--user=/proc/1/ns/user", "--preserve-credentials"]
