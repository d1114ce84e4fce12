"""Finds signs that the machine, or a model that we cannot see, may be why an agent did badly."""

import os
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pytest_claw.evidence.events import AgentEnded
from pytest_claw.gateway.real.service import RealInstance
from pytest_claw.media.confined import MissingProgram
from pytest_claw.sandbox.base import KILLED
from pytest_claw.trial.client_errors import MODEL_CLIENTS
from pytest_claw.trial.runtime import TrialRuntime


def memory_kills() -> int:
    """How many processes the kernel has killed for lack of memory."""
    with suppress(OSError):
        if found := re.search(rb"\noom_kill (\d+)", Path("/proc/vmstat").read_bytes()):
            return int(found[1])
    return 0


def doubts_about(ended: AgentEnded, runtime: TrialRuntime, kills_before: int) -> Iterator[str]:
    replies = (call.response for call in runtime.trace.tool_calls)
    killed = any(isinstance(each, dict) and each.get("exit_code") == KILLED for each in replies)
    if (
        killed or f"exit code {KILLED}" in (ended.traceback or "")
    ) and memory_kills() > kills_before:
        yield "A command of the agent's was killed while the machine was out of memory."
    servers = (each for each in runtime.gateway.services.values() if isinstance(each, RealInstance))
    real_tools = {tool.name for server in servers for tool in server.tools}
    for call in runtime.trace.tool_calls:
        if call.status == MissingProgram.status and call.tool not in runtime.gateway.tools:
            yield f"{call.tool} failed for lack of a program. Add it to `requires`."
        if call.crash and re.search(r"^NotImplementedError\b", call.crash, re.MULTILINE):
            yield f"{call.tool} raised NotImplementedError. Fill it in."
        elif call.crash and call.tool in real_tools:
            # Odd arguments can cause it, and so can a table or a variable that the task left out.
            yield f"The server answered {call.tool} with a 500: {call.crash.splitlines()[-1][:300]}"
    yield from runtime.gateway.world.doubts if runtime.gateway.world else ()
    sandbox = runtime.sandbox
    unmeasured = ended.reason == "time_limit" and sandbox.started and not sandbox.processes()
    if unmeasured and not runtime.clock.wall and os.getloadavg()[0] > (os.cpu_count() or 1):
        yield "The time ran out on a busy machine, in a sandbox whose waiting cannot be measured."


def is_in_model_client(thread: threading.Thread) -> bool:
    """Whether a thread is inside a call to a model's client library."""
    top = sys._current_frames().get(thread.ident or 0)
    frames = traceback.walk_stack(top) if top else ()
    packages = {frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in frames}
    return not packages.isdisjoint(MODEL_CLIENTS)
