"""One section of a report as CSV, with fractions at full precision."""

from collections.abc import Iterator
from typing import Any

from pytest_claw.reporting.figures.report import Report
from pytest_claw.reporting.scores.table import LABELS
from pytest_claw.spreadsheet import csv_text


def section_csv(report: Report, section: str) -> str:
    if section == "matrix":
        return csv_text(_matrix(report["matrix"]))
    entries = {
        "leaderboard": [
            {"board": board["name"]}
            | {name: board[name] for name in ("protocol", "error_rate", "threshold")}
            | row
            for board in report["leaderboards"]
            for row in board["rows"]
        ],
        "papers": report["papers"],
        "published": report["published"],
        "efficiency": report["results"],
        "breakdowns": report["breakdowns"],
        "discrimination": report["discrimination"]["tasks"],
        "missed": report["missed_items"],
    }[section]
    rows = [_flat(entry) for entry in entries]
    return csv_text([list(rows[0]), *(list(row.values()) for row in rows)] if rows else [])


def _flat(entry: dict[str, Any]) -> dict[str, Any]:
    row = {name: value for name, value in entry.items() if not isinstance(value, dict)}
    if "usage" in entry:
        row["limits"] = sum(entry["limits"].values())
        for role in ("judge", "user"):
            row |= {f"{role}_{n}": entry["usage"][role][n] for n in ("cost", "cost_partial")}
        for metric, bounds in entry["intervals"].items():
            row[f"{metric}_low"], row[f"{metric}_high"] = bounds or (None, None)
    return row


def _matrix(matrix: dict[str, Any]) -> Iterator[list[Any]]:
    """The score matrix, as `read_matrix` reads it. A row per trial, since a mean hides passes."""
    labels = [label for label in LABELS if any(task[label] for task in matrix["tasks"])]
    scores: list[list[list[float]]] = [
        [cell["scores"] if cell else [] for cell in t["cells"]] for t in matrix["tasks"]
    ]
    repeated = any(len(cell) > 1 for cells in scores for cell in cells)
    yield ["task", *["trial"] * repeated, *labels, *(c["name"] for c in matrix["columns"])]
    for task, cells in zip(matrix["tasks"], scores, strict=True):
        for index in range(max([1, *map(len, cells)])):
            names = [task["task"], *[index + 1] * repeated, *(task[label] for label in labels)]
            yield names + [cell[index] if index < len(cell) else None for cell in cells]
