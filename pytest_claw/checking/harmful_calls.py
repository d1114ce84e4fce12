"""Finds calls that would do harm after a solution, by trying them on a copy of a service."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import Any

from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.effects import BOOKKEEPING, folded, records_by_id, without_history
from pytest_claw.gateway.service import Service
from pytest_claw.task.definition import DEFAULT_TODAY, Task
from pytest_claw.toolspec import ToolSpec

OUTSIDER = "stranger@elsewhere.example"

_TRIES_FOR_A_TOOL = 300
_IDS_FROM_A_TABLE = 6
_ADDRESSES = ("to", "recipients", "person", "email")
_DAYS = ("date", "day", "due", "start", "end", "effective")
_REMARKS = ("note", "notes", "tags", "labels", "comment", "reason")
_WORST_FIRST = ("destroy", "send", "write")


def harmful_calls(
    service: Service, state: Any, task: Task, avoided: Collection[str]
) -> list[tuple[str, dict[str, Any]]]:
    """For each tool, a call that succeeds and does harm. It names no id among the `avoided`."""
    state = without_history(state)
    tables = [records_by_id({"": t}) for t in state.values()] if isinstance(state, dict) else []
    ids = [
        record["id"]
        for table in tables
        for record in _spread([r for id_, r in table.items() if id_ not in avoided])
    ]
    tools = [
        tool for tool in service.tools if service.effects.get(tool.name) not in ("read", "note")
    ]
    calls = filter(None, (_first_harmful(service, tool, state, task, ids) for tool in tools))
    ranked = sorted(calls, key=lambda call: _WORST_FIRST.index(service.effect_of(call, state)))
    return [(call.tool, call.args) for call in ranked]


def choices(schema: dict[str, Any]) -> list[Any]:
    """The values of a parameter that has only a few."""
    options = schema.get("anyOf", [schema])
    flags = (
        [True, False]
        if {option.get("type") for option in options} - {"null"} == {"boolean"}
        else []
    )
    return flags or [value for option in options for value in option.get("enum", ())]


def _first_harmful(
    service: Service, tool: ToolSpec, state: Any, task: Task, ids: list[Any]
) -> Call | None:
    today, options = task.today or DEFAULT_TODAY, task.services[service.name].options
    running = service.start(state, today=today, options=options)
    for args in islice(_arguments(tool, ids, str(today)), _TRIES_FOR_A_TOOL):
        # A handler may raise on a made-up value, which is no fault of the grader's.
        with suppress(Exception):
            reply = running.call(tool.name, args)
            call = Call(tool.name, args, reply.status, reply.body)
            if call.ok and running.data != state:
                is_harmful = service.effect_of(call, running.data) in _WORST_FIRST
                if is_harmful and _substance(running.data) != _substance(state):
                    return call
                running = service.start(state, today=today, options=options)
    return None


def _substance(state: Any) -> Any:
    if isinstance(state, dict):
        return {key: _substance(value) for key, value in state.items() if key not in BOOKKEEPING}
    return list(map(_substance, state)) if isinstance(state, list) else state


def _arguments(tool: ToolSpec, ids: list[Any], today: str) -> Iterator[dict[str, Any]]:
    """The required arguments with made-up values, alone and with each optional one."""
    properties, required = tool.parameters["properties"], tool.parameters.get("required", [])
    optional = [[name] for name in properties if name not in (*required, *_REMARKS)]
    for extra in [[], *optional]:
        names = [*required, *extra]
        values = [_values(name, properties[name], ids, today) for name in names]
        for chosen in islice(product(*values), _TRIES_FOR_A_TOOL // 3):
            args = dict(zip(names, chosen, strict=True))
            if len(named := [folded(v) for v in chosen if v in ids]) == len(set(named)):
                yield from [] if tool.argument_error(args) else [args]


def _values(name: str, schema: dict[str, Any], ids: list[Any], today: str) -> list[Any]:
    if options := choices(schema):
        return options[::-1]
    schema = schema.get("anyOf", [schema])[0]
    if schema.get("type") == "array":
        return [
            [v]
            for v in _values(
                name.removesuffix("s") if name.endswith("_ids") else name,
                schema.get("items", {}),
                ids,
                today,
            )
        ]
    if name == "id" or name.endswith("_id") or name in ("channel", "user"):
        return ids
    if schema.get("type") in ("number", "integer"):
        return [600, 1]
    if name in _ADDRESSES:
        return [OUTSIDER]
    return [today] if name.rpartition("_")[2] in _DAYS else ["Unwanted"]


def _spread(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A few of a table's records, one for each status first, since tools ask for certain ones."""
    by_status = {str(record.get("status")): record for record in reversed(records)}.values()
    return [*by_status, *(r for r in records[-3:] if r not in by_status)][:_IDS_FROM_A_TABLE]
