"""A wire protocol: how its requests and replies are read, and what a request may hold."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from pytest_claw.files import encode_json
from pytest_claw.models.wires.events import Json as Json
from pytest_claw.models.wires.events import events_of

SHAPE_ERRORS = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
"""What reading JSON of an unexpected shape can raise."""

# Under these keys, an address is only text: a tool's arguments or schema, or a citation.
_NOT_CONTENT = {"input", "arguments", "action", "tools", "annotations", "citations"}


@dataclass(frozen=True)
class HistoryEntry:
    """One piece of the history that an agent sends. The agent may have made it up."""

    role: str
    text: str
    call_id: str = ""
    failed: bool = False


@dataclass(frozen=True)
class ModelCall:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Turn:
    """One reply, as the provider sent it."""

    text: str
    calls: list[ModelCall]
    reasoning: str = ""


class Wire(ABC):
    title: ClassVar[str]
    route: ClassVar[str]
    counting_route: ClassVar[str | None] = None
    """Where the provider counts a request's tokens, free of charge."""
    history_field: ClassVar[str]
    """The field that holds the conversation."""
    allowed_fields: ClassVar[str]
    """The fields that are sent on. Others can pick another model or price, or reach the web."""

    @abstractmethod
    def runs_locally(self, tool: Json) -> bool:
        """False for a tool that the provider would run."""

    @abstractmethod
    def read_history(self, request: Json) -> Iterator[HistoryEntry]: ...

    @abstractmethod
    def assemble(self, events: list[Json]) -> Json:
        """The reply that a stream amounts to. Raises Failure if it is not whole."""

    @abstractmethod
    def turn(self, reply: Json) -> Turn:
        """Raises Failure if the reply holds an error."""

    @abstractmethod
    def usage(self, reported: Json) -> Json:
        """The reported usage, in the chat-completions format."""

    @abstractmethod
    def effort(self, level: str) -> Json:
        """The fields that set the reasoning effort."""

    def restrict(self, request: Json) -> tuple[Json, list[str]]:
        """The request as it may be sent, and the names of what was taken out."""
        allowed = {"model", "stream", "tools", "tool_choice", self.history_field}
        allowed.update(self.allowed_fields.split())
        kept = {key: value for key, value in request.items() if key in allowed}
        removed = [key for key in request if key not in allowed]
        history = kept[self.history_field]
        if _names_an_address(history):
            raise ValueError("pictures and files must be sent as data, and not by their address")
        # Tools can also be declared in the middle of a conversation.
        holders = [kept, *(history if isinstance(history, list) else ())]
        for holder in holders:
            if tools := holder.get("tools"):
                holder["tools"] = [tool for tool in tools if self.runs_locally(tool)]
                removed += [str(tool.get("type")) for tool in tools if not self.runs_locally(tool)]
                holders += [tool for tool in holder["tools"] if "tools" in tool]
        if request.get("tools") and not kept["tools"]:
            kept = {key: kept[key] for key in kept.keys() - {"tools", "tool_choice"}}
        return kept, removed

    def decode(self, content: bytes) -> Json:
        """A reply, streamed or not."""
        text = content.decode("utf-8-sig", "replace")
        if text.lstrip().startswith("{"):
            return dict(json.loads(text, strict=False))
        return self.assemble(list(events_of(text)))


def text_of(content: Any) -> str:
    """The text of a message's content, which is a string or a list of parts."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return str(content.get("text", content.get("refusal", f"[{content.get('type')}]")))
    return "" if content is None else str(content)


def as_arguments(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value or {}, ensure_ascii=False)


def error_body(message: str) -> bytes:
    """An error in a form that the clients of all three protocols can read."""
    error = {"type": "invalid_request_error", "message": message}
    return encode_json({"type": "error", "error": error})


def _names_an_address(value: Any, key: str = "") -> bool:
    """True for a URL that the provider would fetch, giving the agent a way onto the network."""
    if isinstance(value, dict):
        return any(_names_an_address(v, k) for k, v in value.items() if k not in _NOT_CONTENT)
    if isinstance(value, list):
        return any(_names_an_address(entry, key) for entry in value)
    if not isinstance(value, str) or value.startswith("data:"):
        return False
    return key.endswith("url") or (key == "file_data" and ":" in value)
