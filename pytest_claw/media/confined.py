"""Runs decoders in a sandbox. Their output is as untrusted as the file that they read."""

import base64
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_claw.media.kinds import HEAD_BYTES
from pytest_claw.sandbox.protocol import Sandbox
from pytest_claw.stopwatch import Stopwatch

MEMORY_BYTES = 2 * 2**30
MAX_OUTPUT_BYTES = 128 * 2**20
_NOT_FOUND = 127


class MediaError(Exception):
    """A file or page cannot be shown. The message is for whoever made it."""

    status = 422


class OutOfRange(MediaError):
    """The file is sound, but has no such page or time."""


class TookTooLong(MediaError):
    status = 408


class MissingProgram(MediaError):
    status = 501


def absolute(path: str) -> str:
    """Makes a workspace path absolute, so that no program takes it for an option or a URL."""
    return path if path.startswith("/") else f"/workspace/{path}"


class Job:
    """Commands that share one time limit."""

    def __init__(self, sandbox: Sandbox, seconds: float) -> None:
        self.sandbox = sandbox
        self._seconds = seconds
        self._stopwatch = Stopwatch(processes=sandbox.processes)

    def left(self) -> float:
        return max(self._seconds - self._stopwatch.elapsed(), 0)

    def shell(self, script: str, stdin: bytes = b"") -> str:
        left = self.left()
        with self._stopwatch.watched():
            result = self.sandbox.run(
                script, timeout=left, stdin=stdin, max_output=MAX_OUTPUT_BYTES
            )
        if result.timed_out:
            raise TookTooLong(f"It took longer than {self._seconds:.4g} s")
        if result.exit_code != 0:
            lines = dict.fromkeys(result.stderr[-2000:].strip().splitlines())
            kind = MissingProgram if result.exit_code == _NOT_FOUND else MediaError
            raise kind("; ".join(list(lines)[-3:])[:500] or f"Exit code {result.exit_code}")
        return result.stdout

    def text(self, *command: object) -> str:
        return self.shell(_limited(command))

    def binary(self, *command: object) -> bytes:
        encoded = self.shell(f"set -o pipefail; {_limited(command)} | base64 -w0")
        with untrusted_output():
            return base64.b64decode(encoded, validate=True)

    def head(self, path: str) -> bytes:
        """The first bytes of a file. OSError if it is missing or not a regular file."""
        quoted = shlex.quote(absolute(path))
        encoded = self.shell(f"[[ -f {quoted} ]] && head -c {HEAD_BYTES} {quoted} | base64; true")
        if not encoded:
            self.sandbox.read_bytes(path, 0)
            raise MediaError("The file is empty")
        with untrusted_output():
            return base64.b64decode(encoded)


def _limited(command: tuple[object, ...]) -> str:
    return f"ulimit -d {MEMORY_BYTES // 1024} 2>&-; {shlex.join(map(str, command))}"


@contextmanager
def untrusted_output() -> Iterator[None]:
    """Turns errors from parsing a decoder's untrusted output into a MediaError."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise MediaError("The decoder's output is malformed or too large") from None
