"""Reading an earlier conversation in the chat-completions format."""

import json
import re
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.evidence.trace import Message
from pytest_claw.files import parse_data, read_data, read_text
from pytest_claw.task.cases import Case, with_case
from pytest_claw.task.placeholders import Filler

_ROLES = ("user", "assistant", "tool")
_INSTRUCTIONS = ("system", "developer")


def read_messages(
    path: Path, case: Case | None = None, *, may_break_off: bool = False
) -> list[Message]:
    """The messages of a JSON, JSON Lines or YAML file, with the case's cells filled in."""
    is_lines = path.suffix.lower() in (".jsonl", ".ndjson")
    written = _read_lines(path) if is_lines else read_data(path)
    filled = Filler(case, path).value(written, None) if case else written
    return checked_messages(filled, str(with_case(path, case)), may_break_off=may_break_off)


def checked_messages(written: Any, source: str, *, may_break_off: bool = False) -> list[Message]:
    """The messages in the form that every provider takes. System messages are left out."""
    if isinstance(written, dict):
        written = _lowered(written).get("messages")
    if not isinstance(written, list):
        raise InputError(f"{source}: expected a list of messages, each with `role` and `content`.")
    messages: list[Message] = []
    unanswered: list[str] = []
    for number, entry in enumerate(written, 1):
        try:
            messages += _message(_lowered(entry), number, unanswered)
        except ValueError as error:
            raise InputError(f"{source}, message {number}: {error}") from None
    if unanswered and not may_break_off:
        raise InputError(f"{source}: the tool call {unanswered[0]!r} has no result.")
    return messages


def as_transcript(messages: list[Message]) -> str:
    """A conversation for a reader who takes only text."""
    lines = []
    for message in messages:
        speaker = "tool result" if message["role"] == "tool" else message["role"]
        lines += [f"[{speaker}] {message['content'].strip()}"] if message["content"] else []
        called = (request["function"] for request in message.get("tool_calls", ()))
        lines += [f"[tool call] {each['name']} {each['arguments']}" for each in called]
    return "\n".join(lines)


def _read_lines(path: Path) -> Any:
    """One message on each line, or one line with the whole conversation."""
    numbered = enumerate(read_text(path).split("\n"), 1)
    lines = [parse_data(t, path, is_json=True, first_line=n) for n, t in numbered if t.strip()]
    if not lines:
        raise InputError(f"{path}: the file is empty.")
    is_message = len(lines) != 1 or (isinstance(lines[0], dict) and "role" in _lowered(lines[0]))
    return lines if is_message else lines[0]


def _message(entry: dict[str, Any], number: int, unanswered: list[str]) -> list[Message]:
    role, content = str(entry.get("role")).strip().lower(), entry.get("content")
    if role in _INSTRUCTIONS:
        return []
    if role not in _ROLES:
        raise ValueError(f"`role` must be user, assistant or tool, but is {entry.get('role')!r}.")
    if role == "tool":
        call_id = str(entry.get("tool_call_id") or next(iter(unanswered), ""))
        if call_id not in unanswered:
            raise ValueError("this result follows no tool call that it could belong to.")
        unanswered.remove(call_id)
        text = _text(content) if _is_text(content) else _json(content)
        return [{"role": role, "tool_call_id": call_id, "content": text}]
    if unanswered:
        raise ValueError(f"the result of the tool call {unanswered[0]!r} must come before this.")
    if not _is_text(content):
        raise ValueError("`content` must be text. Put calls in `tool_calls`, and quote a number.")
    listed = entry.get("tool_calls") or []
    if not isinstance(listed, list) or (listed and role != "assistant"):
        raise ValueError("`tool_calls` must be a list, in a message of the assistant's.")
    calls = [_call(_lowered(each), f"earlier_{number}_{n}") for n, each in enumerate(listed, 1)]
    unanswered += [call["id"] for call in calls]
    if calls:
        return [{"role": role, "content": _text(content) or None, "tool_calls": calls}]
    if not _text(content).strip():
        raise ValueError("it has no `content`.")
    return [{"role": role, "content": _text(content)}]


def _call(written: dict[str, Any], default_id: str) -> dict[str, Any]:
    function = _lowered(written.get("function", written))
    name, arguments = function.get("name"), function.get("arguments", function.get("args")) or {}
    if not (name and isinstance(name, str)):
        raise ValueError("a tool call has no `name`.")
    if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
        raise ValueError(f"no model takes the tool name {name!r}. Use letters, digits, _ and -.")
    try:
        is_object = isinstance(json.loads(text := _json(arguments)), dict)
    except (ValueError, RecursionError):
        is_object = False
    if not is_object:
        raise ValueError(f"the `arguments` of {name} are not a JSON object.")
    call_id = str(written.get("id") or default_id)
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}


def _lowered(entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise ValueError(f"expected `key: value` entries, but found {entry!r:.60}.")
    return {str(key).lower(): value for key, value in entry.items()}


def _is_text(content: Any) -> bool:
    if not (content and isinstance(content, list)):
        return content is None or isinstance(content, str)
    return all(isinstance(p, dict) and p.get("type") == "text" and "text" in p for p in content)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(str(part["text"]) for part in content)
    return content or ""


def _json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
