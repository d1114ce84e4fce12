"""The one way out of an agent's sandbox: a unix socket to its trial, and the programs to use it."""

import shlex
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from pytest_claw.agents.commandline.installation import Installation
from pytest_claw.errors import SandboxError
from pytest_claw.sandbox.protocol import Sandbox
from pytest_claw.serving.server import Request, Response, Server

INSIDE = "/.claw/trial"
_PROGRAMS = Path(__file__).with_name("inside")
_LONGEST_FOLDER = 60
"""A socket's whole path may have about 100 bytes."""


class SocketBridge:
    def __init__(
        self, handle: Callable[[Request], Response], program: str | None, found: Installation
    ) -> None:
        short = len(tempfile.gettempdir().encode()) <= _LONGEST_FOLDER
        self._private = Path(tempfile.mkdtemp(prefix="claw-", dir=None if short else "/tmp"))
        self._folder = self._private / "trial"
        for folder in (self._folder, self._folder / "bin"):
            folder.mkdir()
            folder.chmod(0o755)
        for source in _PROGRAMS.glob("*.py"):
            self._write(source.name, source.read_text("utf-8"))
        self._write("bin/claw-tool", f'#!/bin/sh\nexec python3 -IS {INSIDE}/claw_tool.py "$@"\n')
        if found.launch:
            self._write(f"bin/{program}", f'#!/bin/sh\nexec {shlex.join(found.launch)} "$@"\n')
        self.mounts = {**found.mounts, INSIDE: self._folder}
        self._server = Server(handle, self._folder / "socket")

    def open(self, sandbox: Sandbox) -> str:
        """Starts the forwarder in a sandbox that has `mounts`, and returns the trial's URL."""
        result = sandbox.run(f"python3 -IS {INSIDE}/forwarder.py {INSIDE}/socket")
        if result.exit_code or not result.stdout.strip().isdigit():
            cause = result.stderr.strip().rpartition("\n")[2]
            raise SandboxError(
                f"The sandbox cannot reach its trial ({cause}). "
                "It needs python3, and a unix socket shared with this machine."
            )
        return f"http://127.0.0.1:{result.stdout.strip()}"

    def close(self) -> None:
        self._server.close()
        shutil.rmtree(self._private, ignore_errors=True)

    def _write(self, name: str, text: str) -> None:
        (self._folder / name).write_text(text, "utf-8")
        (self._folder / name).chmod(0o755)
