"""Reads a stream of server-sent events, and joins the pieces that they carry."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from pytest_claw.models.replies.failures import Failure, Kind

Json = dict[str, Any]

DONE = {"type": "done"}
_IN_PIECES = frozenset(
    {"arguments", "content", "input", "partial_json", "refusal", "text"}
    | {"reasoning", "reasoning_content", "summary", "thinking"}
)
"""Any other text, such as an id or a name, comes whole, and some servers repeat it."""


def is_stream(text: str) -> bool:
    return re.match(r"\s*(data|event|id|retry)?:", text) is not None


def events_of(text: str) -> Iterator[Json]:
    # Not splitlines, which also splits at characters that JSON may hold.
    for block in text.replace("\r\n", "\n").replace("\r", "\n").split("\n\n"):
        data = "\n".join([line[5:] for line in block.split("\n") if line.startswith("data:")])
        if data := data.strip():
            yield DONE if data == "[DONE]" else _decode(data)


_decode = json.JSONDecoder(strict=False).decode


def broken_off() -> Failure:
    return Failure(Kind.TRANSIENT, "the reply ended before it was whole", broke_off=True)


def merged(pieces: Iterable[Json]) -> Json:
    """One object from its pieces. Texts and lists are joined, and of the rest the last counts."""
    values = defaultdict(list)
    for piece in pieces:
        for key, value in piece.items():
            if value is not None:
                values[key].append(value)
    return {key: _joined(key, each) for key, each in values.items()}


def _joined(key: str, values: list[Any]) -> Any:
    values = [value for value in values if value] or values[-1:]
    kinds = set(map(type, values))
    if len(values) == 1:
        return values[0]
    if kinds == {str} and key in _IN_PIECES:
        return "".join(values)
    if kinds == {dict}:
        return merged(values)
    if list in kinds:
        return [entry for kind, run in groupby(values, type) for entry in _entries(kind, run)]
    return values[-1]


def _entries(kind: type, run: Iterable[Any]) -> list[Any]:
    """Mistral streams its thinking as lists of parts, and then its answer as plain text."""
    if kind is list:
        return [entry for entries in run for entry in entries]
    return [{"type": "text", "text": "".join(run)}]
