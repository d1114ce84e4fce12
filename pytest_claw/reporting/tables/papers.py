"""The papers' layouts, and the published harnesses' own figures, as tables for people."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pytest_claw.reporting import text
from pytest_claw.reporting.scores.table import Row
from pytest_claw.reporting.tables.document import TextTable

Entry = dict[str, Any]


def paper_blocks(entries: list[Entry]) -> Iterator[TextTable]:
    """A row for each model, with the parts side by side, and the best overall first."""
    for by, found in groupby(entries, lambda entry: entry["by"]):
        parts = list(found)
        metrics = text.headlines("claw-eval", min(entry["k"] for entry in parts))
        cells = {(_name(entry), entry["label"]): entry for entry in parts}
        sizes = {entry["label"]: entry["tasks"] for entry in parts}
        overall = {_name(e): e["pass_hat_k"] or 0 for e in parts if e["label"] == "overall"}
        rows = [
            [model, *(_joined(cells.get((model, label), {}), metrics) for label in sizes)]
            for model in sorted(overall, key=lambda model: -overall[model])
        ]
        headers = ["Model", *(f"{label.capitalize()} ({size})" for label, size in sizes.items())]
        title = f"{' / '.join(metrics.values())} by {by} (tasks in brackets)"
        yield TextTable(title, headers, rows)


def published_blocks(entries: list[Entry]) -> Iterator[TextTable]:
    for protocol, found in groupby(entries, lambda entry: entry["protocol"]):
        parts = list(found)
        metrics = text.headlines(protocol, min(entry["k"] for entry in parts))
        rows = [
            [
                *(entry["group"], _name(entry), str(entry["tasks"])),
                *(_joined(entry, metrics, prefix) for prefix in ("", "published_")),
            ]
            for entry in parts
        ]
        theirs = f"Theirs (pass at {parts[0]['published_threshold']:g})"
        title = f"{' / '.join(metrics.values())} by our formula, and by the published code's"
        yield TextTable(title, ["Group", "Model", "Tasks", "Ours", theirs], rows, 2)


def _name(entry: Entry) -> str:
    return str(Row(entry["model"], entry["error_rate"]))


def _joined(entry: Entry, metrics: dict[str, str], prefix: str = "") -> str:
    return " / ".join(text.percent(entry.get(prefix + metric)).rjust(5) for metric in metrics)
