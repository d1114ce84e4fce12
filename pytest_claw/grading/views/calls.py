"""What the agent said and called."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from pytest_claw.errors import TaskError, suggest
from pytest_claw.evidence.trace import Call, Exchange, Message, Round, TraceRecord, Usage
from pytest_claw.grading.recording import current, doubt, note, shorten, track_changes, unscorable


class _OwnCall(Call):
    """A call to a tool of the agent's own, whose result came back with no mark of failure."""

    @property
    def ok(self) -> bool:
        doubt(
            f"An item read .ok of the agent's own tool {self.tool[:100]!r}, which may have failed "
            'unseen. Read its .response["output"], or its requests in audit.calls().'
        )
        return True


def _no_such_tool(source: str, tool: str, offered: Collection[str]) -> Exception:
    problem = f"{source}: this task has no tool {tool!r}. {suggest(tool, offered)}"
    return unscorable(TaskError(problem))


def _select(
    source: str,
    calls: Sequence[Call],
    tool: str | None,
    turn: int | None,
    own: Collection[str] = (),
) -> list[Call]:
    """`own` has the agent's own tools, whose status we do not know."""
    chosen = [call for call in calls if tool in (None, call.tool) and turn in (None, call.turn)]
    shown = (repr(c).rpartition(" -> ")[0] if c.tool in own else repr(c) for c in chosen[:100])
    listing = "\n".join(shorten(line, 400) for line in shown)
    asked = [repr(tool)] * bool(tool) + [f"turn={turn}"] * bool(turn)
    note(f"{source}({', '.join(asked)})", listing or "no calls")
    chosen = [_OwnCall(**vars(c)) if c.tool in own and c.ok else c for c in chosen]
    return list(map(track_changes, chosen))


class Trace:
    def __init__(
        self,
        trace: TraceRecord,
        tools: Collection[str],
        service_tools: Collection[str] = (),
        user_turns: int = 1,
        *,
        left_out: Collection[str] = (),
        may_have_own_tools: bool = False,
    ) -> None:
        """`left_out` has the system tools that only an agent with its own shell can call."""
        self._left_out = left_out
        self._may_have_own_tools = may_have_own_tools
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
        self._note_blind_spot()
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
        if tool is not None and not self._knows(tool):
            self._check_unshown("trace.calls", tool, self._tools)
        elif tool not in self._always_seen:
            self._note_blind_spot()
        return _select("trace.calls", self._trace.tool_calls, tool, turn, self._trace.own_tools)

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

    def _knows(self, tool: str) -> bool:
        return tool in self._tools or tool in self._left_out

    def _check_unshown(self, source: str, tool: str, offered: Collection[str]) -> None:
        """An unknown name is the task's mistake, unless the agent may have more tools.

        Otherwise an agent could turn a bad score into an error, by ending before a handoff.
        """
        trace = self._trace
        if not self._may_have_own_tools:
            raise _no_such_tool(source, tool, offered)
        if trace.tool_calls or trace.stop_reason != "crashed":
            # The name may be misspelt, or the agent may use a model client that we do not see.
            hint = suggest(tool, offered)
            doubt(f"The agent offered its model no tool {tool!r} through the proxy. {hint}")

    def _note_blind_spot(self) -> None:
        why, own = self._trace.blind_spot, self._trace.own_tools
        if why and own:
            why += (
                f" To read only what is certain, name a tool of the agent's own or of a service, "
                f"as in trace.calls({own[0][:100]!r}), or write audit.calls() for all services."
            )
        current().blind_spot = why or current().blind_spot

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
        if tool is not None and tool not in self._tools:
            if not self._trace:
                raise _no_such_tool("audit.calls", tool, self._tools)
            if self._trace._knows(tool):
                return self._trace.calls(tool, turn=turn)
            self._trace._check_unshown("audit.calls", tool, self._tools)
        return _select("audit.calls", self._calls, tool, turn)
