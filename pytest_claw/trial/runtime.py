"""One agent's tools, user and clock, and the recording of their use.

Every kind of agent works through this, which is why all of them leave the same evidence.
"""

import json
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pytest_claw.blame import Blame, blame_for_raising, settle
from pytest_claw.control import RunControl
from pytest_claw.errors import Outage, suggest
from pytest_claw.evidence.events import (
    CallFinished,
    CallStarted,
    DoubtRaised,
    Event,
    ModelBilled,
    NoteAdded,
    Recorder,
    UserReplied,
)
from pytest_claw.evidence.images import ImageStore
from pytest_claw.evidence.trace import Call, StopReason
from pytest_claw.gateway.gateway import Gateway
from pytest_claw.models.client import ModelClient
from pytest_claw.models.replies.reply import ModelStop
from pytest_claw.sandbox.lazy import LazySandbox
from pytest_claw.stopwatch import SAMPLE_SECONDS
from pytest_claw.tools.base import SystemTool, ToolContext
from pytest_claw.toolspec import ToolReply, ToolSpec
from pytest_claw.trial.call_order import CallOrder
from pytest_claw.trial.clock import Clock
from pytest_claw.trial.loaded import LoadedTask
from pytest_claw.trial.model_calls import ModelCalls
from pytest_claw.trial.playback import Playback
from pytest_claw.trial.turns import Turns
from pytest_claw.trial.wording import User

MAX_TOOL_CALLS = 10_000
_CUT_OFF = {"error": "The trial ended while this call was running."}
_GARBLED = {"error": "The arguments were not a JSON object, so the tool did not run."}


class Stopped(BaseException):
    """Ends the agent, which is then graded. Not an Exception, so no retry loop catches it."""

    def __init__(self, reason: StopReason, traceback: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.traceback = traceback


class AgentRequests:
    """The model requests that an agent writes itself. Without a proxy we see none."""

    requests = 0

    def claim(self, name: str, args: dict[str, Any]) -> str:
        """The id of the model's tool call that the agent is now passing on, or else ""."""
        return ""

    def drain(self) -> None:
        """Waits for the requests that an ended agent left in flight, and then calls `blame`."""

    def blame(self) -> None:
        """If the agent never got past a failed request, makes that the reason why it ended."""


@dataclass
class TrialRuntime:
    loaded: LoadedTask
    recorder: Recorder
    playback: Playback
    gateway: Gateway
    sandbox: LazySandbox
    clock: Clock
    control: RunControl
    images: ImageStore
    model: ModelClient | None
    new_user: Callable[[ModelCalls, Turns], User | None]
    mounts: dict[str, Path]
    """The sandbox's mounts, which an agent may add to before the sandbox's first use."""
    other_models: Mapping[str, ModelClient] = field(default_factory=dict)
    proxy: AgentRequests = field(default_factory=AgentRequests)
    outage: Outage | None = None
    """Kept here too, so that an agent that swallows it still has its trial errored."""
    halted: StopReason | None = None
    runs_users_code: bool = False
    """True for a Python agent, whose exceptions are its own. Other agents' loops are ours."""

    def __post_init__(self) -> None:
        self.task = self.loaded.task
        self.trace = self.recorder.trace
        """For reading. Only `record` changes it."""
        self._system = {tool.spec.name: tool for tool in self.loaded.system_tools}
        offered = {spec.name: spec for spec in self.loaded.wording.tools}
        self.tools: dict[str, ToolSpec] = offered or {
            **{name: tool.spec for name, tool in self._system.items()},
            **{name: spec for name, spec in self.gateway.tools.items() if spec.offered},
        }
        # In a cycle, a finished trial would keep its memory until the collector runs.
        record = partial(TrialRuntime.record, weakref.proxy(self))
        self.model_calls = ModelCalls(self.playback, self.clock, record)
        self.turns = Turns(self.task, self.gateway, record)
        self.user = self.new_user(self.model_calls, self.turns)
        self._lock = threading.RLock()
        self._revoked = False
        self._resources = ExitStack()
        self._call_order = CallOrder(self.playback.events, self.tools, self.clock)

    def record(self, *events: Event) -> None:
        """Does nothing once the trial has ended, since an agent's thread can outlive it."""
        with self._lock:
            if not self._revoked:
                self.recorder.record(*events)

    def check(self) -> None:
        """Raises unless the agent may go on."""
        with self.noting_outages():
            self.control.check()
        if self.outage:
            raise self.outage
        if self.halted or self._revoked or self.clock.left() <= 0:
            raise Stopped(self.halted or "time_limit")

    def halt(self, reason: StopReason) -> None:
        """Ends the agent for a limit that was met on another thread than its own."""
        self.halted = self.halted or reason

    def note_model_stop(self, stop: ModelStop) -> None:
        """Saves the server's own words for why the model could not go on."""
        self.record(DoubtRaised(str(stop)) if stop.in_doubt else NoteAdded(str(stop)))

    def settle(self, blame: Blame, failure: Outage) -> None:
        """Applies the rule of `blame.py` to this trial."""
        with self.noting_outages():
            settle(blame, failure, lambda cause: self.record(DoubtRaised(cause)))

    @contextmanager
    def noting_outages(self) -> Iterator[None]:
        try:
            yield
        except Outage as outage:
            if not self._revoked:
                self.outage = self.outage or outage
            raise

    def call_tool(self, name: str, args: dict[str, Any], call_id: str = "") -> Call:
        """Runs any tool. A failure that the agent should see is a status, not an exception."""
        self.check()
        started = time.monotonic()
        if name in self.tools:
            args = self.tools[name].read_arguments(args)
        with self._call_order.in_turn(name, args):
            index = self.start_call(name, args, call_id)
            with self.noting_outages():
                call = self._dispatch(name, args)
            call = replace(call, seconds=round(time.monotonic() - started, 4))
            return self.finish_call(index, self.model_calls.as_before(call))

    def start_call(self, name: str, args: dict[str, Any], call_id: str = "") -> int:
        """Records a call as cut off, so that it counts if it never returns. Gives its index."""
        with self._lock:
            index = len(self.trace.tool_calls)
            if self._revoked or index >= MAX_TOOL_CALLS:
                raise Stopped("time_limit" if self._revoked else "turn_limit")
            # Some servers number the model's calls as call_1, call_2 and so on.
            call_id = call_id or f"{'request' if self.proxy.requests else 'call'}_{index + 1}"
            self.record(
                CallStarted(Call(name, args, 499, _CUT_OFF, id=call_id, **self.turns.place))
            )
        return index

    def finish_call(self, index: int, outcome: Call) -> Call:
        began = self.trace.tool_calls[index]
        call = replace(
            outcome, id=began.id, turn=began.turn, session=began.session, stops=began.stops
        )
        self.record(CallFinished(index, call))
        return call

    def reject_call(
        self, name: str, given: object, noted: dict[str, Any], call_id: str = ""
    ) -> Call:
        """Records a call with unreadable arguments: a forbidden attempt counts however written."""
        index = self.start_call(name, noted, call_id)
        if name in self.gateway.tools:
            self.gateway.call(name, given)  # It refuses the call too, and audits it.
        return self.finish_call(index, Call(name, noted, 400, dict(_GARBLED)))

    def ask_user(self, text: str) -> str | None:
        """The simulated user's reply, else the conversation's next turn, else None."""
        self.check()
        if self.user:
            with self.noting_outages(), self.clock.paused():
                said = self.user.reply(text, lambda used: self.record(ModelBilled("user", used)))
            self.record(UserReplied(said))
            if said.reply is not None:
                self.turns.add_reply(said.reply, text)
                return said.reply
        # As in the last turn, a model that ends in silence has answered with its words before that.
        answer = text if text.strip() else self.trace.answer
        return self.next_turn(answer) if self.turns.follow_up else None

    def next_turn(self, answer: str) -> str:
        """Ends the user's turn with the agent's `answer`, and returns the next one's message."""
        self.check()
        with self.noting_outages(), self.clock.paused():
            if not self.turns.follow_up:
                self.record(*map(NoteAdded, self.sandbox.restart()))
            self.turns.begin_next(answer)
        self.user = self.new_user(self.model_calls, self.turns)
        return self.turns.prompt

    def on_end(self, release: Callable[[], object]) -> None:
        """Calls `release` when the trial ends, or at once if it has ended."""
        with self._lock:
            if not self._revoked:
                self._resources.callback(release)
                return
        release()

    def revoke(self) -> float:
        """Ends the agent's access, releases what it held, and returns the time that it used."""
        with self._lock:
            self._revoked = True
        with self._resources:
            return round(self.clock.used(), 3)

    def _dispatch(self, name: str, args: dict[str, Any]) -> Call:
        if name in self.gateway.tools:
            return self.gateway.call(name, args)
        tool = self._system.get(name)
        if tool is None:
            reply = ToolReply.error(404, f"There is no tool {name!r}. {suggest(name, self.tools)}")
        elif objection := tool.spec.argument_error(args):
            reply = ToolReply.error(422, objection)
        else:
            reply = self._run(tool, args)
        images = [self.images.add(image) for image in reply.images]
        return Call(name, args, reply.status, reply.body, images=images)

    def _run(self, tool: SystemTool, args: dict[str, Any]) -> ToolReply:
        try:
            if not self.sandbox.started:
                with self.clock.paused():
                    self.sandbox.start()
            return tool.run(ToolContext(self.sandbox, self._allow), args)
        except Outage:
            raise
        except Exception as error:
            if blame_for_raising(error) is Blame.OTHER:
                raise Outage(f"{tool.spec.name} failed:\n{traceback.format_exc()}") from None
            # Odd arguments must cost the agent a call, and never win it an errored trial.
            return ToolReply.error(500, f"{type(error).__name__}: {error}")

    def _allow(self, seconds: float) -> float:
        # The command has a stopwatch of its own, which must not run out before the trial's.
        return max(0.0, min(self.sandbox.stretched(seconds), self.clock.left() + SAMPLE_SECONDS))


UseTool = Callable[[str, dict[str, Any]], Call]
Agent = Callable[[TrialRuntime], str]
"""Every kind of agent is adapted to this: it works in a runtime, and returns its final answer."""


def result_text(call: Call, with_status: bool = True) -> str:
    """A call's outcome as a model reads it."""
    plain = call.ok or not with_status
    body = call.response if plain else {"status": call.status, **_as_object(call.response)}
    return json.dumps(body, ensure_ascii=False)


def _as_object(response: Any) -> dict[str, Any]:
    return response if isinstance(response, dict) else {"error": response}
