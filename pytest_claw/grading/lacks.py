"""Finds out whose doing it is when a grader's command lacks a program or a Python module.

An agent's script can print any message, so the message alone decides nothing.
"""

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from pytest_claw.blame import Blame, settle
from pytest_claw.errors import SandboxError
from pytest_claw.grading.recording import doubt
from pytest_claw.sandbox.lazy import LazySandbox
from pytest_claw.sandbox.protocol import CommandResult

Kind = Literal["program", "module"]

_MESSAGES: dict[Kind, re.Pattern[str]] = {
    "program": re.compile(
        r"[: ] ?[‘']?([\w.+-]{1,40})[’']?: (?:command )?not found$"
        r"|^(?:/usr/bin/)?(?:env|timeout|xargs): .{0,30}?[‘']?([\w.+-]{1,40})[’']?: No such file",
        re.M,
    ),
    "module": re.compile(r"No module named '?(\w{1,40})"),
}
_ADDS_COMMANDS = re.compile(r"""(?:\bsource|(?:^|[;&"'])\s*\.) \S*[./]\w|\bPATH=""", re.M)
_USES: dict[Kind, str] = {
    "program": r"(?<![\w./-]){}(?![\w./-])",
    "module": r"""(?:\bimport [\w, ]*|\bfrom |-m['", ]*)\b{}\b""",
}


@dataclass(frozen=True)
class LackCheck:
    authored: Callable[[], str]
    """The text of the grader and of its hidden files."""
    prompt: str
    untouched: Callable[[], LazySandbox]
    """A new sandbox with the starting workspace."""

    def check(self, command: str, result: CommandResult, timeout: float, stdin: bytes) -> None:
        """Raises SandboxError if the sandbox lacks what the task's author relies on."""
        if result.exit_code == 127 and not result.stderr and "/dev/null" in command:
            doubt(f"A grader's command may have lacked a program: {command[:200]}")
        for kind, name in _lacks(result):
            use = re.compile(_USES[kind].format(re.escape(name)))
            # A command can come from a conftest.py, but also from the agent's answer.
            is_authored = use.search(self.authored())
            if not (is_authored or use.search(command)):
                continue  # Only the agent's code asks for it.
            with closing(self.untouched()) as sandbox:
                if _is_a_deliverable(name, self.prompt, sandbox):
                    continue
                again = sandbox.run(command, timeout=timeout, stdin=stdin)
            # The grader may have a fallback, or the agent may have been asked to provide it.
            if kind == "module":
                provided = re.search(rf"\b{name}\b", self.prompt, re.ASCII)
            else:
                provided = _ADDS_COMMANDS.search(f"{command}\n{self.authored()}")
            may_be_meant = provided or "||" in command
            same = (kind, name) in _lacks(again)
            listed = f"python3-{name}" if kind == "module" else name
            lack = SandboxError(
                f"A grader's command did not find the {kind} {name}. If the grader needs it, "
                f"list {listed} under `requires`, install it and regrade."
            )
            settle(
                Blame.OTHER if same and is_authored and not may_be_meant else Blame.UNKNOWN,
                lack,
                doubt,
            )


def _lacks(result: CommandResult) -> Iterator[tuple[Kind, str]]:
    output = f"{result.stdout[-20_000:]}\n{result.stderr[-20_000:]}"
    for kind, message in _MESSAGES.items():
        if kind == "program" or result.exit_code:
            names = dict.fromkeys(found[found.lastindex or 0] for found in message.finditer(output))
            yield from ((kind, name) for name in list(names)[:10])


def _is_a_deliverable(name: str, prompt: str, untouched: LazySandbox) -> bool:
    """Whether the task speaks of the name as a file or folder, which is the agent's to provide."""
    as_a_path = rf"\b{re.escape(name)}(\.py\b|/)"
    if re.search(as_a_path, prompt, re.ASCII):
        return True
    search = f"find . -name {name} -o -name {name}.py; grep -rIlE {shlex.quote(as_a_path)} ."
    return bool(untouched.run(search).stdout)
