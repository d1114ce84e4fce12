"""Demand signals, and reading them from a CSV or JSON Lines file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError, suggest
from pytest_claw.files import read_text
from pytest_claw.models.replies.reply import whole_characters
from pytest_claw.release.amounts import read_amounts
from pytest_claw.spreadsheet import fold, read_sheet

MAX_SIGNALS = 100_000
MAX_FILE_BYTES = 256 * 2**20
MAX_TEXT = 1_000
"""Characters kept of a name or a text. The embedding model reads no more than this."""

_COUNTS = ("downloads", "count", "votes", "requests", "installs")
_USUAL_NAMES = {
    "id": ("id", "slug", "key", "ticket_id", "ticket"),
    "name": ("name", "title", "subject", "display_name"),
    "text": ("text", "description", "summary", "body", "message", "request"),
    "weight": ("weight", *_COUNTS),
}

Records = dict[int, dict[str, Any]]
"""Each record by its line number, with keys passed through `fold`."""


@dataclass(frozen=True)
class Signal:
    id: str
    name: str
    text: str
    weight: float

    @property
    def content(self) -> str:
        return ". ".join(part for part in (self.name, self.text) if part)


def tidy(value: Any) -> str:
    return "" if value is None else " ".join(whole_characters(str(value)).split())[:MAX_TEXT]


def top(signals: Sequence[Signal], count: int | None = None) -> list[Signal]:
    return sorted(signals, key=lambda signal: -signal.weight)[:count]


def read_signals(
    path: Path, chosen: dict[str, str] | None = None
) -> tuple[list[Signal], dict[str, str]]:
    """The signals, and the column behind each field. `chosen` overrides the usual columns."""
    chosen = chosen or {}
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        records = _json_records(path)
    else:
        records = _csv_records(path, chosen)
    if len(records) > MAX_SIGNALS:
        raise InputError(f"{path}: more than the limit of {MAX_SIGNALS:,} signals.")
    if not records:
        raise InputError(f"{path}: has no signals.")
    columns = _columns(path, {key for record in records.values() for key in record}, chosen)
    rows = {
        line: {field: record.get(column) for field, column in columns.items()}
        for line, record in records.items()
    }
    # A row that says nothing, such as a spreadsheet's total, is not a signal.
    rows = {n: row for n, row in rows.items() if tidy(row.get("name")) or tidy(row.get("text"))}
    rows = {n: row for n, row in rows.items() if not _is_total(row)}
    if not rows:
        raise InputError(f"{path}: no row has any text. Name the column with --text=COLUMN.")
    weights = _weights(path, rows, columns.get("weight"))
    signals = [
        Signal(key, tidy(row.get("name")), tidy(row.get("text")), weight)
        for key, row, weight in zip(_ids(path, rows), rows.values(), weights, strict=True)
    ]
    return signals, columns


def _is_total(row: dict[str, Any]) -> bool:
    said = [text for field in ("id", "name", "text") if (text := fold(tidy(row.get(field))))]
    return said in (["total"], ["totals"], ["grandtotal"], ["sum"])


def _csv_records(path: Path, chosen: dict[str, str]) -> Records:
    sheet = read_sheet(path, [*chosen.values(), *_USUAL_NAMES["text"], *_USUAL_NAMES["name"]])
    names = [fold(name) for name in sheet.header]
    return {line: dict(zip(names, cells, strict=True)) for line, cells in sheet.rows}


def _json_records(path: Path) -> Records:
    records = {}
    for line, text in enumerate(read_text(path, MAX_FILE_BYTES).split("\n"), 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {line}: not JSON Lines, which has one object a line.")
        records[line] = {fold(key): value for key, value in record.items()}
        if len(records) > MAX_SIGNALS:
            break
    return records


def _columns(path: Path, present: set[str], chosen: dict[str, str]) -> dict[str, str]:
    columns = {field: fold(name) for field, name in chosen.items()}
    for field, name in chosen.items():
        if columns[field] not in present:
            raise InputError(f"{path}: has no column {name!r}. {suggest(fold(name), present)}")
    for field, names in _USUAL_NAMES.items():
        free = [name for name in map(fold, names) if name in present - {*columns.values()}]
        if free:
            columns.setdefault(field, free[0])
    return columns


def _ids(path: Path, rows: Records) -> list[str]:
    lines: dict[str, int] = {}
    for place, (line, row) in enumerate(rows.items(), 1):
        key = tidy(row.get("id")) or f"signal-{place}"
        if lines.setdefault(key, line) != line:
            raise InputError(
                f"{path}, line {line}: the id {key!r} is also on line {lines[key]}. Keep one row, "
                "or name another column with --id=COLUMN."
            )
    return list(lines)


def _weights(path: Path, rows: Records, column: str | None) -> list[float]:
    if column is None:
        return [1.0] * len(rows)
    # Floats get an exponent, so that their point is never read as a thousands separator.
    cells = {
        line: f"{value:.17e}" if isinstance(value := row["weight"], float) else tidy(value)
        for line, row in rows.items()
    }
    for line, cell in cells.items():
        if not cell:
            raise InputError(f"{path}, line {line}: {column!r} is empty. Write 0 for no demand.")
    return read_amounts(path, cells, whole=column in _COUNTS)
