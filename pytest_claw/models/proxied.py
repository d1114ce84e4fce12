"""Reads leftover markup in the replies that go back to an agent in the provider's own bytes."""

import json
import re
from dataclasses import replace

from pytest_claw.models.replies import markup
from pytest_claw.models.replies.failures import Failure, Kind
from pytest_claw.models.replies.reply import tool_names
from pytest_claw.models.wires.base import Json, Turn

_NAME_FIELD = re.compile(rb'"name":\s*("(?:[^"\\]|\\["\\/nrt]|\\u[0-9a-fA-F]{4}){1,200}")')


def without_markup(turn: Turn, content: bytes, request: Json) -> tuple[Turn, bytes]:
    """Mends tools' names in both, and moves inline reasoning out of the turn's text."""
    tools = tool_names(request.get("tools") or ())
    names = {call.name: markup.known_name(call.name, tools) for call in turn.calls}

    def mend(field: re.Match[bytes]) -> bytes:
        written = json.loads(field[1].decode("utf-8", "replace"), strict=False)
        name = names.get(written, written)
        return field[0] if name == written else b'"name": ' + json.dumps(name).encode()

    if any(written != name for written, name in names.items()):
        content = _NAME_FIELD.sub(mend, content)
    reasoning, text = markup.split_reasoning(turn.text)
    calls = [replace(call, name=names[call.name]) for call in turn.calls]
    return Turn(text, calls, turn.reasoning + reasoning), content


def call_as_text(turn: Turn, request: Json) -> Failure | None:
    """The failure to report if the reply's text holds a call of one of the request's tools."""
    try:
        if not markup.split_calls(turn.text, tool_names(request.get("tools") or ()))[1]:
            return None
    except markup.UnreadableCall:
        pass
    return Failure(Kind.CALL_AS_TEXT, f"a tool call came as text: {turn.text[-120:]}")
