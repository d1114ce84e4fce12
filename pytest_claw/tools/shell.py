"""The Bash tool."""

import shlex
from typing import Annotated, Any

from pytest_claw.tools.base import ToolContext, system_tool
from pytest_claw.toolspec import ToolReply

DEFAULT_MILLISECONDS = 120_000
_LONGEST_MILLISECONDS = 86_400_000


@system_tool("Bash")
def bash(
    context: ToolContext,
    command: str,
    description: Annotated[str, "What the command does, in a few words."] = "",
    timeout: Annotated[int, "In milliseconds.", {"minimum": 1}] = DEFAULT_MILLISECONDS,
    run_in_background: Annotated[bool, "Return at once. Send any output to a file."] = False,
) -> ToolReply:
    """Runs a bash command. Each call starts a new shell in /workspace; files and background
    processes stay. Long output is cut in the middle.
    """
    seconds = context.allow(min(timeout, _LONGEST_MILLISECONDS) / 1000)
    if run_in_background:
        command = f"eval {shlex.quote(command)} >/dev/null 2>&1 & echo Started process $!"
    result = context.sandbox.run(command, timeout=seconds)
    body: dict[str, Any] = {
        "exit_code": result.exit_code,
        "stdout": result.stdout,
        "stderr": result.stderr,
    }
    if result.timed_out:
        body["stderr"] += f"\n[The command timed out after {seconds:.4g} s and was killed.]"
        body["timed_out"] = True
    return ToolReply(body)
