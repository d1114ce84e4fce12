"""A sandbox for a grader's own commands."""

import re
from typing import NoReturn

from pytest_claw.errors import TaskError
from pytest_claw.grading.lacks import LackCheck
from pytest_claw.grading.recording import doubt, note, unscorable, waiting
from pytest_claw.sandbox.lazy import LazySandbox
from pytest_claw.sandbox.protocol import CommandResult

_NAMES_HIDDEN = re.compile(r"(?<!\w)/hidden(?![\w.-])|-\w/hidden\b")
"""Not `out/hidden.txt`, but `-I/hidden`."""
_HIDDEN_WAS_CLOSED = re.compile(r"/hidden\b.{0,200}Permission denied|Permission denied: '/hidden")


class CheckedResult(CommandResult):
    def __bool__(self) -> NoReturn:
        raise unscorable(
            TaskError("A command's result is not true or false. Check its .exit_code.")
        )


class GraderSandbox:
    """Keeps /hidden closed except to commands that name it, since others run the agent's code."""

    def __init__(self, sandbox: LazySandbox, lacks: LackCheck | None = None) -> None:
        self._sandbox = sandbox
        self._lacks = lacks

    def run(self, command: str, timeout: float = 60, stdin: str | bytes = b"") -> CommandResult:
        """Runs bash in /workspace. A timeout is an ordinary result, with `timed_out` set."""
        data = stdin.encode(errors="replace") if isinstance(stdin, str) else stdin
        seconds = self._sandbox.stretched(timeout)
        with waiting():
            self._sandbox.show_hidden(bool(_NAMES_HIDDEN.search(command)))
            result = self._sandbox.run(command, timeout=seconds, stdin=data, max_output=4 * 2**20)
        output = f"exit code {result.exit_code}\n{result.stdout}{result.stderr}"
        note(f"sandbox.run({command!r})", output.rstrip())
        if not _NAMES_HIDDEN.search(command) and _HIDDEN_WAS_CLOSED.search(output[-20_000:]):
            doubt(f"A grader's command was denied /hidden, which it does not name: {command[:200]}")
        if self._lacks:
            with waiting():
                self._lacks.check(command, result, seconds, data)
        return CheckedResult(**vars(result))

    def read_bytes(self, path: str, limit: int = 64 * 2**20) -> bytes:
        with waiting():
            self._sandbox.show_hidden(path.startswith("/hidden"))
            return self._sandbox.read_bytes(path, limit)

    def write_bytes(self, path: str, content: bytes) -> None:
        with waiting():
            self._sandbox.write_bytes(path, content)
