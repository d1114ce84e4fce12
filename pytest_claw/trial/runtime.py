"""One agent's tools, user and clock, with the trace that records their use.

Every kind of agent works through this, which is why all of them leave the same evidence.
"""

import json
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from pytest_claw.control import RunControl
from pytest_claw.errors import Outage, suggest
from pytest_claw.evidence.images import ImageStore
from pytest_claw.evidence.trace import Call, Message, Round, StopReason, TraceRecord, Usage
from pytest_claw.gateway.gateway import Gateway
from pytest_claw.models.client import ModelClient
from pytest_claw.sandbox.protocol import Sandbox
from pytest_claw.task.contents import Files
from pytest_claw.task.definition import Task
from pytest_claw.tools.base import SystemTool, ToolContext
from pytest_claw.toolspec import ToolReply, ToolSpec
from pytest_claw.trial.clock import Clock

MAX_TOOL_CALLS = 10_000
_CUT_OFF = {"error": "The trial ended while this call was running."}
_GARBLED = {"error": "The arguments were not a JSON object, so the tool did not run."}


class Stopped(BaseException):
    """The agent has hit a limit. Not an Exception, so that no retry loop of an agent eats it."""

    def __init__(self, reason: StopReason) -> None:
        super().__init__(reason)
        self.reason = reason


class User(Protocol):
    """The simulated user of one trial."""

    usage: Usage

    def reply(self, text: str) -> Round:
        """A round whose `reply` is None once the user has finished."""


@dataclass
class TrialRuntime:
    task: Task
    workspace: Files
    system_tools: Sequence[SystemTool]
    gateway: Gateway
    sandbox: Sandbox
    clock: Clock
    control: RunControl
    images: ImageStore
    model: ModelClient | None = None
    user: User | None = None
    instructions: str = ""
    """What the task's format adds to the system prompt."""
    time_scale: float = 1.0
    mounts: dict[str, Path] = field(default_factory=dict)
    """The sandbox's mounts, which an agent may add to before the sandbox's first use."""
    trace: TraceRecord = field(default_factory=TraceRecord)
    outage: Outage | None = None
    """Kept here too, so that an agent that swallows it still has its trial errored."""

    def __post_init__(self) -> None:
        self._system = {tool.spec.name: tool for tool in self.system_tools}
        self.tools: dict[str, ToolSpec] = {
            **{name: tool.spec for name, tool in self._system.items()},
            **self.gateway.tools,
        }
        self._lock = threading.Lock()
        self._revoked = False
        self.halted: StopReason | None = None

    def check(self) -> None:
        """Raises unless the agent may go on."""
        with self.watching():
            self.control.check()
        if self.outage:
            raise self.outage
        if self.halted or self._revoked or self.clock.left() <= 0:
            raise Stopped(self.halted or "time_limit")

    def halt(self, reason: StopReason) -> None:
        """For a limit that was met on another thread than the agent's own."""
        self.halted = self.halted or reason

    @contextmanager
    def watching(self) -> Iterator[None]:
        try:
            yield
        except Outage as outage:
            if not self._revoked:
                self.outage = self.outage or outage
            raise

    def use(self, name: str, args: dict[str, Any], call_id: str = "") -> Call:
        """Runs any tool. A failure that the agent should see is a status, not an exception."""
        self.check()
        started = time.monotonic()
        # Noted before it runs, so that a call that never returns still counts as an attempt.
        index = self.enter(name, args, call_id)
        call_id = self.trace.tool_calls[index].id
        with self.watching():
            call = self._dispatch(name, args)
        call = replace(call, id=call_id, seconds=round(time.monotonic() - started, 4))
        self.trace.tool_calls[index] = call
        return call

    def enter(self, name: str, args: dict[str, Any], call_id: str = "") -> int:
        """Notes an attempt as cut off, and returns its place in the trace's calls."""
        with self._lock:
            index = len(self.trace.tool_calls)
            if index >= MAX_TOOL_CALLS:
                raise Stopped("turn_limit")
            call_id = call_id or f"call_{index + 1}"
            self.trace.tool_calls.append(Call(name, args, 499, _CUT_OFF, id=call_id))
        return index

    def reject_call(
        self, name: str, given: object, noted: dict[str, Any], call_id: str = ""
    ) -> Call:
        """Runs nothing, but a forbidden attempt counts however badly it was written."""
        index = self.enter(name, noted, call_id)
        if name in self.gateway.tools:
            self.gateway.call(name, given)  # It refuses the call too, and audits it.
        call = replace(self.trace.tool_calls[index], status=400, response=dict(_GARBLED))
        self.trace.tool_calls[index] = call
        return call

    def ask(self, text: str) -> str | None:
        self.check()
        if self.user is None:
            return None
        with self.watching(), self.clock.paused():
            try:
                exchange = self.user.reply(text)
            finally:
                self.trace.user_usage = self.user.usage
        self.trace.rounds.append(exchange)
        return exchange.reply

    def record(self, *messages: Message) -> None:
        self.trace.messages.extend(messages)

    def revoke(self) -> TraceRecord:
        """Ends the agent's access, and returns a trace that its thread can no longer change."""
        with self._lock:
            self._revoked = True
            live = self.trace
            return replace(
                live,
                messages=list(live.messages),
                tool_calls=list(live.tool_calls),
                rounds=list(live.rounds),
                seconds=round(self.clock.used(), 3),
            )

    def _dispatch(self, name: str, args: dict[str, Any]) -> Call:
        if name in self.gateway.tools:
            return self.gateway.call(name, args)
        tool = self._system.get(name)
        if tool is None:
            reply = ToolReply.error(404, f"There is no tool {name!r}. {suggest(name, self.tools)}")
        elif objection := tool.spec.objection(args):
            reply = ToolReply.error(422, objection)
        else:
            reply = self._run(tool, args)
        images = [self.images.add(image) for image in reply.images]
        return Call(name, args, reply.status, reply.body, images=images)

    def _run(self, tool: SystemTool, args: dict[str, Any]) -> ToolReply:
        try:
            return tool.run(ToolContext(self.sandbox, self.clock.left, self.time_scale), args)
        except Outage:
            raise
        except Exception as error:
            # Odd arguments must cost the agent a call, and never win it an errored trial.
            return ToolReply.error(500, f"{type(error).__name__}: {error}")


def result_text(call: Call) -> str:
    """A call's outcome as a model reads it."""
    body = call.response if call.ok else {"status": call.status, **_as_object(call.response)}
    return json.dumps(body, ensure_ascii=False)


def _as_object(response: Any) -> dict[str, Any]:
    return response if isinstance(response, dict) else {"error": response}
