"""The content of `summary.json`. Every run ends here, so this imports nothing heavy."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from pytest_claw.reporting.scores.cells import Cell, figures
from pytest_claw.runs.manifest import FORMAT_VERSION, Manifest, TaskEntry
from pytest_claw.runs.result import TrialResult


def summarise(manifest: Manifest, results: Iterable[TrialResult]) -> dict[str, Any]:
    """One entry per model, error rate and protocol, whatever the order of `results`."""
    rows: dict[tuple[str, float, str], dict[str, Cell]] = defaultdict(lambda: defaultdict(Cell))

    def cell(model: str, error_rate: float, task: str) -> Cell:
        return rows[model, error_rate, manifest.tasks[task].protocol][task]

    awaited = set(manifest.plan)
    for key in awaited:
        cell(key.model, key.error_rate, key.task).planned += 1
    for result in results:
        if result.key in awaited:
            awaited.remove(result.key)
            cell(result.model, result.error_rate, result.task).add(
                result, manifest.tasks[result.task].judge
            )
    entries = [
        {"model": model, "error_rate": rate, "protocol": protocol} | _entry(cells, manifest.tasks)
        for (model, rate, protocol), cells in sorted(rows.items())
    ]
    complete = not any(entry["missing"] or entry["errored"] for entry in entries)
    return {"format": FORMAT_VERSION, "complete": complete, "results": entries}


def _entry(cells: Mapping[str, Cell], tasks: Mapping[str, TaskEntry]) -> dict[str, Any]:
    k = min(tasks[name].k for name in cells)
    thresholds = {tasks[name].threshold for name in cells}
    caveats = {n: tasks[n].caveat for n in sorted(cells) if tasks[n].caveat and cells[n].scores}

    def breakdown(label: str) -> dict[str, Any]:
        parts = defaultdict(list)
        for name, cell in cells.items():
            parts[getattr(tasks[name], label)].append(cell)
        return {value: {"k": k} | figures(parts[value], k) for value in sorted(parts)}

    return {
        "k": k,
        "threshold": thresholds.pop() if len(thresholds) == 1 else None,
        **figures(cells.values(), k),
        "groups": breakdown("group"),
        "categories": breakdown("category"),
        **({"caveats": caveats} if caveats else {}),
    }
