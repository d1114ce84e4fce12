"""The mutant that only pastes, for tasks that have no solution to take tool calls from."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pytest_claw.agents.env import Env, runtime_of
from pytest_claw.errors import ToolError

MAX_RECORDS = 30
_READS = re.compile(r"(^|_)(list|get|read)(_|$)")


def agent(env: Env) -> str:
    """Lists what each service has, opens each record, and answers with the raw replies."""
    tools = runtime_of(env).gateway.tools
    needs = {n: t.parameters.get("required", []) for n, t in tools.items() if _READS.search(n)}
    replies: list[Any] = []
    for name in sorted(needs, key=lambda name: len(needs[name])):
        for args in _arguments(needs[name], replies):
            with suppress(ToolError):
                replies.append(env.call(name, **args))
    return "\n".join(json.dumps(reply, ensure_ascii=False) for reply in replies)


def _arguments(required: list[str], replies: list[Any]) -> list[dict[str, Any]]:
    if len(required) != 1:
        return [] if required else [{}]
    known = dict.fromkeys(_values_of(required[0], replies))
    return [{required[0]: value} for value in known][:MAX_RECORDS]


def _values_of(field: str, value: Any) -> Iterator[str | int]:
    if isinstance(value, dict):
        if isinstance(value.get(field), str | int):
            yield value[field]
        value = list(value.values())
    for entry in value if isinstance(value, list) else ():
        yield from _values_of(field, entry)
