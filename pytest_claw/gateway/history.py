"""Remembers a service's starting records, to make unused ids and to list what changed."""

import re
from collections.abc import Callable
from typing import Any

from pytest_claw.gateway.effects import folded, records_by_id
from pytest_claw.gateway.shapes import Shape

Record = dict[str, Any]

_NUMBERED = re.compile(r"(.*?)([0-9]{1,15})")


class History:
    def __init__(self, shape: Shape | None, state: Any) -> None:
        self._tables: dict[str, dict[str, Record]] = {
            name: {record["id"]: record for record in state.get(name, ())}
            for name, field in (shape or {}).get("properties", {}).items()
            if field.get("unique") == "id"
        }
        self._baseline = state
        self._taken = set(records_by_id(state))
        self._last: dict[str, tuple[str, str]] = {}

    def new_id(self, table: str, prefix: str) -> str:
        stem, digits = self._last.get(table) or self._highest(table, prefix)
        while True:
            digits = str(int(digits) + 1).zfill(len(digits))
            if (stem + digits).casefold() not in self._taken:
                self._last[table] = stem, digits
                self._taken.add((stem + digits).casefold())
                return stem + digits

    def has_had(self, id_: str) -> bool:
        return folded(id_) in self._taken

    def rebase(self, table: str, edit: Callable[[list[Record]], list[Record]]) -> Any:
        """Edits the starting state, so that the edit is not listed as a change. Returns it."""
        records = edit(self._baseline.get(table, []))
        self._baseline = self._baseline | {table: records}
        self._taken |= set(records_by_id({table: records}))
        if table in self._tables:
            self._tables[table] = {record["id"]: record for record in records}
        return self._baseline

    def changes(self, state: Record) -> dict[str, dict[str, list[Record]]]:
        """The records `created`, `updated` and `deleted` since the start, by table."""
        changes: dict[str, dict[str, list[Record]]] = {}
        for name, before in self._tables.items():
            after = {record["id"]: record for record in state.get(name, ())}
            found = {
                "created": [r for id_, r in after.items() if id_ not in before],
                "updated": [r for id_, r in after.items() if before.get(id_, r) != r],
                "deleted": [r for id_, r in before.items() if id_ not in after],
            }
            for kind, records in found.items():
                changes.setdefault(kind, {})[name] = records
        return changes

    def _highest(self, table: str, prefix: str) -> tuple[str, str]:
        matches = filter(None, map(_NUMBERED.fullmatch, self._tables.get(table, ())))
        highest = max(matches, key=lambda match: int(match[2]), default=None)
        return (highest[1], highest[2]) if highest else (f"{prefix}-", "0")
