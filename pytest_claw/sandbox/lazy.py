"""A trial's sandbox, which starts on first use and knows how far time limits are stretched."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_claw.errors import SandboxError
from pytest_claw.sandbox.protocol import (
    MAX_OUTPUT_BYTES,
    Backend,
    CommandResult,
    Sandbox,
    SandboxSpec,
)


class LazySandbox:
    def __init__(
        self,
        backend: Backend,
        spec: SandboxSpec,
        time_scale: float = 1.0,
        on_timeout: Callable[[], object] = tuple,
    ) -> None:
        self._on_timeout = on_timeout
        self._backend = backend
        self._spec = spec
        self._time_scale = time_scale
        self._lock = threading.Lock()
        self._sandbox: Sandbox | None = None
        self._ended = False
        self._shows_hidden = True

    @property
    def started(self) -> bool:
        """Whether the sandbox has started. Waits for a start that is under way."""
        with self._lock:
            return self._sandbox is not None

    def stretched(self, seconds: float) -> float:
        """A time limit for work in this sandbox, as `--claw-time-scale` stretches it."""
        return seconds * self._time_scale

    def run(
        self,
        command: str,
        *,
        timeout: float = 60,
        stdin: bytes = b"",
        max_output: int = MAX_OUTPUT_BYTES,
    ) -> CommandResult:
        result = self._use().run(command, timeout=timeout, stdin=stdin, max_output=max_output)
        # The command may have a time limit of its own, from `timeout` or from Python.
        # A machine that is short of memory kills it instead.
        if result.timed_out or result.exit_code in (124, 137) or "TimeoutExpired" in result.stderr:
            self._on_timeout()
        return result

    def read_bytes(self, path: str, limit: int) -> bytes:
        return self._use().read_bytes(path, limit)

    def write_bytes(self, path: str, content: bytes) -> None:
        self._use().write_bytes(path, content)

    def processes(self) -> Sequence[int]:
        """Empty before the start, and for a user's backend that does not list them."""
        return getattr(self._sandbox, "processes", tuple)()

    def start(self) -> None:
        self._use()

    def show_hidden(self, shown: bool) -> None:
        if self._spec.hidden and shown != self._shows_hidden:
            self._use().show_hidden(shown)
            self._shows_hidden = shown

    def restart(self) -> list[str]:
        """Keeps only /workspace, in a new sandbox. Returns notes on what a limit kept out."""
        with self._lock:
            if self._ended or (old := self._sandbox) is None:
                return []
            with tempfile.TemporaryDirectory(prefix="claw-") as scratch:
                notes = old.finish(archive := Path(scratch, "workspace.tar"))
                old.close()
                self._sandbox = self._backend.start(replace(self._spec, workspace=archive))
            return notes

    def finish(self, archive: Path) -> list[str]:
        return self._use(last=True).finish(archive)

    def close(self) -> None:
        with self._lock:
            self._ended = True
        if self._sandbox is not None:
            self._sandbox.close()

    def _use(self, last: bool = False) -> Sandbox:
        with self._lock:
            if self._ended:
                raise SandboxError("The sandbox has ended.")
            self._ended = last
            if self._sandbox is None:
                self._sandbox = self._backend.start(self._spec)
            return self._sandbox
