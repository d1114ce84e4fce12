"""A trial's model requests: answered from saved replies where possible, and written down."""

import hashlib
import json
import threading
import zlib
from collections.abc import Callable, Sequence
from typing import Any

from pytest_claw.evidence.events import DoubtRaised, Event, ModelAsked, Role
from pytest_claw.evidence.records import from_json
from pytest_claw.evidence.trace import Call, Message
from pytest_claw.models.client import ModelClient
from pytest_claw.models.replies.reply import ModelStop, Reply, SavedStop
from pytest_claw.trial.clock import Clock
from pytest_claw.trial.playback import Parts, Playback, part, shared_start


class ModelCalls:
    def __init__(self, playback: Playback, clock: Clock, record: Callable[[Event], None]) -> None:
        self.playback = playback
        self._clock = clock
        self._record = record
        self._lock = threading.Lock()
        self._last_parts: dict[Role, Parts] = {}
        self._last_request: dict[Role, tuple[list[Any], list[str]]] = {}

    def complete(
        self, role: Role, client: ModelClient, messages: Sequence[Message], **options: Any
    ) -> Reply:
        """`ModelClient.complete`, unless the reply is saved."""
        parts = self._parts(role, [options, *messages])
        if (saved := self.saved_reply(role, parts)) is not None:
            return _reply_from(saved)
        began = self._clock.now()
        try:
            reply = client.complete(messages, **options)
        except ModelStop as stop:
            self.save_reply(role, parts, SavedStop.of(stop), self._clock.now() - began)
            raise
        self.save_reply(role, parts, reply, self._clock.now() - began)
        return reply

    def saved_reply(self, role: Role, parts: Parts) -> Any:
        """The reply as JSON, or None if the request must be sent. It may raise an Outage."""
        with self._lock:
            saved = self.playback.match(role, parts)
        if saved is None:
            return None
        self._clock.charge_wait(saved.event.seconds)
        self.save_reply(role, saved.parts, saved.event.reply, saved.event.seconds, reused=True)
        return saved.event.reply

    def save_reply(
        self, role: Role, parts: Parts, reply: Any, seconds: float, *, reused: bool = False
    ) -> None:
        with self._lock:
            kept = shared_start(self._last_parts.get(role, []), parts)
            self._last_parts[role] = parts
            self._record(ModelAsked(role, kept, parts[kept:], reply, round(seconds, 3), reused))

    def as_before(self, call: Call) -> Call:
        with self._lock:
            if time := self.playback.outdated_in(call.args):
                cause = f"The continued trial used {time}, which is from the earlier attempt."
                self._record(DoubtRaised(cause))
            return self.playback.as_before(call)

    def _parts(self, role: Role, request: list[Any]) -> list[str]:
        """Describes only what is new, or a long trial would take quadratic time."""
        earlier, parts = self._last_request.get(role, ([], []))
        kept = shared_start(earlier, request)
        parts = parts[:kept] or [settings_part(request[0])]
        parts += [part(each["role"], _text_of(each)) for each in request[len(parts) :]]
        self._last_request[role] = request, parts
        return parts


def settings_part(settings: dict[str, Any]) -> str:
    """Tools are long and the same in every trial, so a checksum stands for each."""
    tools = settings.get("tools")
    listed = {"tools": list(map(_tool_label, tools))} if isinstance(tools, list) else {}
    return part("settings", json.dumps(settings | listed, sort_keys=True))


def _tool_label(tool: Any) -> str:
    named = tool.get("function", tool) if isinstance(tool, dict) else None
    name = named.get("name", "") if isinstance(named, dict) else ""
    return f"{name}#{zlib.crc32(repr(tool).encode(errors='replace')):08x}"


def _text_of(message: Message) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(piece.get("text") or f"[picture {_digest(piece)}]" for piece in content)


def _digest(piece: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(piece).encode()).hexdigest()[:16]


def _reply_from(saved: dict[str, Any]) -> Reply:
    if "stop" not in saved:
        return from_json(Reply, saved)
    raise from_json(SavedStop, saved).restored()
