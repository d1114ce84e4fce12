"""The trace of an agent that keeps its own conversation.

What the model said and called comes from the provider's replies, which the agent cannot alter.
From its requests come only prompts and tool results, and those are only ever appended.
"""

import re
import threading
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pytest_claw.evidence.events import (
    AnswerGiven,
    CallsUnseen,
    ConversationOpened,
    MessageAdded,
    ModelReplied,
    OwnToolsOffered,
)
from pytest_claw.evidence.trace import Call, Message
from pytest_claw.models.wires.base import HistoryEntry, ModelCall, Turn
from pytest_claw.serving.proxy.own_tools import OwnTools, parse_object
from pytest_claw.trial.runtime import Stopped, TrialRuntime

MAX_MESSAGE_CHARACTERS = 200_000
MAX_CHARACTERS = 16_000_000
_MAX_TOOLS = 1000
_NOT_PASSED_ON = 499


@dataclass
class _Awaited:
    """A call of the model's whose result has not come back yet."""

    id: str
    key: str
    name: str
    args: dict[str, Any] | None
    served: str | None = None
    """Our tool that it is meant for, until the agent has passed it on."""
    places: list[int] = field(default_factory=list)
    """Where it stands among the trace's calls, if the agent runs it itself."""


class Transcript:
    def __init__(
        self, runtime: TrialRuntime, served: Collection[str], own: OwnTools | None
    ) -> None:
        """`own` is None for a Python agent, which runs outside the sandbox."""
        self._runtime = runtime
        self._served = served
        self.runs_commands = own is not None
        """True if the model's shell commands could send requests in the agent's name."""
        self._own = own or OwnTools()
        self._lock = threading.Lock()
        self._awaited: list[_Awaited] = []
        self._ids: set[str] = set()
        self._issued: set[str] = set()
        self._answered: set[str] = set()
        self._seen: Counter[int] = Counter()
        self._room = MAX_CHARACTERS
        self._tools: Any = None
        self._turn = self._session = 0

    def hear(self, history: Sequence[HistoryEntry], tools: Any) -> bool:
        """Records what is new in a request. True if the agent made it, and no command of its."""
        with self._lock:
            if not self._seen and len(self._runtime.trace.messages) == 1:
                # The prompt is in the history, as the model gets it.
                self._runtime.record(ConversationOpened([]))
            self._follow_turns()
            last_reply = max((n for n, s in enumerate(history) if s.role == "assistant"), default=0)
            counts: Counter[int] = Counter()
            for position, said in enumerate(history):
                if said.role == "tool":
                    # Some servers use one id again and again.
                    if position > last_reply or _key(said.call_id) not in self._answered:
                        self._result(said)
                elif said.role != "assistant" and said.text:
                    counts[mark := hash((said.role, said.text))] += 1
                    if counts[mark] > self._seen[mark] and self._room > 0:
                        self._seen[mark] += 1
                        role = "user" if said.role == "user" else "system"
                        self._runtime.record(
                            MessageAdded({"role": role, "content": self._fit(said.text)})
                        )
            self._record_own_tools(tools if isinstance(tools, list) else [])
            return self._is_agents(history, tools)

    def add(self, turn: Turn, own: bool) -> None:
        """`own` says that the agent asked, and not a helper or a command of its."""
        with self._lock:
            message: Message = {"role": "assistant", "content": turn.text or None}
            if turn.reasoning:
                message["reasoning_content"] = turn.reasoning
            awaited = [self._expect(call) for call in turn.calls]
            if awaited:
                message["tool_calls"] = list(map(_as_written, awaited, turn.calls))
            self._runtime.record(ModelReplied(message))
            if own and turn.text.strip():
                self._runtime.record(AnswerGiven(turn.text))
            self._awaited += awaited
            for each, call in zip(awaited, turn.calls, strict=True):
                if not each.served:
                    self._recover(each, call)

    def claim(self, name: str, args: dict[str, Any]) -> str:
        """The id of the model's call that the agent is now passing on, if there is one."""
        with self._lock:
            meant = [each for each in self._awaited if each.served == name]
            if not meant:
                return ""
            chosen = next((each for each in meant if each.args == args), meant[0])
            chosen.served = None
            return chosen.id

    def record_kept_calls(self) -> None:
        """Records the calls that an ended agent never passed on. It may have run them itself."""
        with self._lock, suppress(Stopped):
            for awaited in self._awaited:
                if name := awaited.served:
                    awaited.served = None
                    self._runtime.start_call(name, awaited.args or {}, awaited.id)

    def invents(self, history: Sequence[HistoryEntry]) -> bool:
        """True if a history that was heard has a result for a call that the model never made."""
        with self._lock:
            return any(s.role == "tool" and _key(s.call_id) not in self._answered for s in history)

    def _follow_turns(self) -> None:
        """Keeps what the agent was handed of the conversation so far from being taken as new."""
        turns, trace = self._runtime.turns, self._runtime.trace
        if self._turn == turns.number:
            return
        if self._session != turns.session:
            earlier = trace.history if turns.session == 1 else []
            self._seen = Counter(
                hash(("user", m["content"])) for m in earlier if m["role"] == "user"
            )
            self._awaited.clear()
        self._turn, self._session = turns.number, turns.session
        ids = {m.get("tool_call_id", "") for m in trace.history} | {c.id for c in trace.tool_calls}
        self._answered |= set(map(_key, ids - {""})) - {each.key for each in self._awaited}

    def _is_agents(self, history: Sequence[HistoryEntry], tools: Any) -> bool:
        """True unless a shell command sent it, which would lack the agent's tools and history."""
        if not (self.runs_commands and self._issued):
            self._tools = tools or self._tools
            return True
        results = {_key(said.call_id) for said in history if said.role == "tool"}
        return bool(results & self._issued) or (bool(tools) and tools == self._tools)

    def _expect(self, call: ModelCall) -> _Awaited:
        call_id = call.id
        self._ids.update(each.id for each in self._runtime.trace.tool_calls)
        while not call_id or call_id in self._ids:
            call_id = f"{call_id or 'call'}_{len(self._ids)}"
        self._ids.add(call_id)
        self._issued.add(_key(call.id))
        # Agents put their name for our server in api, as in mcp__claw__mail_send.
        names = [call.name, call.name.rpartition("claw__")[2]]
        is_own = call.name in self._own.rules
        served = None if is_own else next((name for name in names if name in self._served), None)
        return _Awaited(call_id, _key(call.id), call.name, parse_object(call.arguments), served)

    def _recover(self, awaited: _Awaited, call: ModelCall) -> None:
        calls, doubt = self._own.translate(call.name, awaited.args, call.arguments)
        self._note_unseen_calls(doubt)
        awaited.places = [self._runtime.start_call(name, args, awaited.id) for name, args in calls]

    def _note_unseen_calls(self, why: str | None) -> None:
        if why:
            self._runtime.record(CallsUnseen(why))

    def _result(self, said: HistoryEntry) -> None:
        key = _key(said.call_id)
        awaited = next((each for each in self._awaited if each.key == key), None)
        if awaited is None and key not in self._answered:
            # An agent that makes up ids of its own still answers in order.
            awaited = next(iter(self._awaited), None)
            if awaited is None and self.runs_commands:
                self._note_unseen_calls(
                    "The agent reported a result for a call that the model never made."
                )
        if awaited is None:
            return
        self._awaited.remove(awaited)
        self._answered.add(key)
        text = self._fit(said.text)
        self._runtime.record(
            MessageAdded({"role": "tool", "tool_call_id": awaited.id, "content": text})
        )
        calls = self._runtime.trace.tool_calls
        for place in awaited.places:
            call = self._own.answered(calls[place], awaited.name, text, said.failed)
            self._runtime.finish_call(place, call)
        if awaited.served:
            self._record_kept(awaited.served, awaited, text)

    def _record_kept(self, name: str, awaited: _Awaited, text: str) -> None:
        """Records a call to a tool of ours that the agent answered by itself. It still counts."""
        runtime, args = self._runtime, awaited.args or {}
        invalid = awaited.args is not None and runtime.tools[name].argument_error(args)
        call = Call(name, args, 422 if invalid else _NOT_PASSED_ON, {"error": text})
        call = runtime.finish_call(runtime.start_call(name, args, awaited.id), call)
        if invalid and name in runtime.gateway.tools:
            runtime.gateway.calls.append(call)

    def _record_own_tools(self, tools: Any) -> None:
        """Records the names of the agent's own tools, so that a grader can ask for their calls."""
        entries = [each for each in tools if isinstance(each, dict)][:_MAX_TOOLS]
        described = (each.get("function") or each.get("custom") or each for each in entries)
        names = [each.get("name") for each in described if isinstance(each, dict)]
        known = {*self._served, *self._own.rules, *self._runtime.trace.own_tools}
        own = [n for n in names if isinstance(n, str) and n.rpartition("claw__")[2] not in known]
        if own and len(known) < _MAX_TOOLS:
            self._runtime.record(OwnToolsOffered(sorted(set(own))))

    def _fit(self, text: str) -> str:
        limit = max(min(self._room, MAX_MESSAGE_CHARACTERS), 0)
        self._room -= min(len(text), limit) + 100
        cut = f"{text[:limit]}\n[cut: the message has {len(text)} characters]"
        return text if len(text) <= limit else cut


def _key(call_id: str) -> str:
    """Agents shorten ids and drop their punctuation, to suit strict providers."""
    return re.sub(r"[^A-Za-z0-9]", "", call_id[:200])[:32]


def _as_written(awaited: _Awaited, call: ModelCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": "{}" if awaited.args is None else call.arguments}
    return {"id": awaited.id, "type": "function", "function": function}
