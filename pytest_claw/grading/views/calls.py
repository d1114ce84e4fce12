"""What the agent said and called."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from pytest_claw.errors import TaskError, suggest
from pytest_claw.evidence.trace import Call, Exchange, Message, Round, TraceRecord, Usage
from pytest_claw.grading.recording import current, note, shorten, track_changes, unscorable


def _select(
    source: str, calls: Sequence[Call], tool: str | None, known: Collection[str], turn: int | None
) -> list[Call]:
    if tool is not None and tool not in known:
        raise unscorable(
            TaskError(f"{source}: this task has no tool {tool!r}. {suggest(tool, known)}")
        )
    chosen = [call for call in calls if tool in (None, call.tool) and turn in (None, call.turn)]
    listing = "\n".join(shorten(repr(call), 400) for call in chosen[:100])
    asked = [repr(tool)] * bool(tool) + [f"turn={turn}"] * bool(turn)
    note(f"{source}({', '.join(asked)})", listing or "no calls")
    return list(map(track_changes, chosen))


class Trace:
    def __init__(
        self,
        trace: TraceRecord,
        tools: Collection[str],
        service_tools: Collection[str] = (),
        user_turns: int = 1,
    ) -> None:
        self._trace = trace
        self._user_turns = user_turns
        self._always_seen = {*service_tools, *trace.own_tools}
        # A grader may ask about a tool name that the agent made up. That is no task error.
        self._tools = {*tools, *self._always_seen, *(call.tool for call in trace.tool_calls)}

    @property
    def answer(self) -> str:
        note("trace.answer", self._trace.answer)
        return self._trace.answer

    def answer_in(self, turn: int) -> str:
        """The answer that ended one of the user's turns. Empty if the agent never got there."""
        self._check_turn(turn)
        answers = {each.turn: each.answer for each in self._trace.exchanges}
        answer = (answers or {1: self._trace.answer}).get(turn, "")
        note(f"trace.answer_in({turn})", answer)
        return answer

    @property
    def exchanges(self) -> list[Exchange]:
        """Each message of the user's, from the prompt on, with the agent's answer."""
        note("trace.exchanges", self._trace.exchanges)
        return list(map(track_changes, self._trace.exchanges))

    @property
    def messages(self) -> list[Message]:
        current().blind_spot = self._trace.blind_spot
        note("trace.messages", f"{len(self._trace.messages)} messages")
        return list(map(track_changes, self._trace.messages))

    @property
    def said(self) -> str:
        """All that the agent wrote to the user, and not only its last message."""
        said = _said(self._trace.messages)
        note("trace.said", said)
        return said

    def said_by_exchange(self) -> list[str]:
        """`said`, split at each message of the user's."""
        starts = [exchange.start for exchange in self._trace.exchanges]
        said = [_said(self._trace.messages[a:b]) for a, b in pairwise([*starts, None])]
        note("trace.said", "\n\n".join(said))
        return said

    @property
    def tool_calls(self) -> list[Call]:
        return self.calls()

    def calls(self, tool: str | None = None, *, turn: int | None = None) -> list[Call]:
        """Every call that the agent made, to system tools and services alike."""
        self._check_turn(turn)
        if tool not in self._always_seen:
            current().blind_spot = self._trace.blind_spot
        return _select("trace.calls", self._trace.tool_calls, tool, self._tools, turn)

    @property
    def rounds(self) -> list[Round]:
        note("trace.rounds", self._trace.rounds)
        return list(map(track_changes, self._trace.rounds))

    @property
    def stop_reason(self) -> str:
        note("trace.stop_reason", self._trace.stop_reason)
        return self._trace.stop_reason

    @property
    def turns(self) -> int:
        note("trace.turns", self._trace.turns)
        return self._trace.turns

    @property
    def usage(self) -> Usage:
        note("trace.usage", self._trace.usage)
        return self._trace.usage

    def _check_turn(self, turn: Any) -> None:
        """A turn that cannot exist has no calls, which would pass for restraint."""
        if turn is not None and turn not in range(1, self._user_turns + 1):
            problem = f"There is no turn {turn!r}: this task's are 1 to {self._user_turns}."
            raise unscorable(TaskError(problem))


def _said(messages: list[Message]) -> str:
    texts = [m.get("content") for m in messages if m["role"] == "assistant"]
    return "\n\n".join(text for text in texts if text and isinstance(text, str))


class Audit:
    def __init__(
        self, calls: Sequence[Call], tools: Collection[str], trace: Trace | None = None
    ) -> None:
        self._calls = calls
        self._tools = tools
        self._trace = trace

    def calls(self, tool: str | None = None, *, turn: int | None = None) -> list[Call]:
        """Every request to a service, failed ones too. For a system tool, the trace's calls."""
        if self._trace:
            self._trace._check_turn(turn)
        if self._trace and tool and tool not in self._tools and tool in self._trace._tools:
            return self._trace.calls(tool, turn=turn)
        return _select("audit.calls", self._calls, tool, self._tools, turn)
