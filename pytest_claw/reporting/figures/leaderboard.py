"""Which models can be ranked against each other, on which tasks, and in what order."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_claw.reporting.figures.statistics import interval
from pytest_claw.reporting.scores.cells import Cell, figures, task_values
from pytest_claw.reporting.scores.table import Row, ScoreTable

RANKED_BY = {"claw-eval": ("pass_hat_k", "pass_at_k"), "live": ("pass_rate", "score")}


@dataclass(frozen=True)
class SharedTasks:
    """Rows that ran at one error rate under one protocol, and the tasks that they share."""

    protocol: str
    error_rate: float
    rows: list[Row]
    tasks: list[str]
    left_out: dict[str, list[str]]
    """The tasks that are not shared, by the reason."""


def shared_tasks(table: ScoreTable, rate: float, tasks: Sequence[str]) -> SharedTasks:
    """Finds the rows at `rate`, and which of `tasks` (all of one protocol) they share."""
    ran = {
        row: {task for task in tasks if task in cells and not cells[task].skipped}
        for row, cells in table.rows.items()
        if row.error_rate == rate
    }
    rows = [row for row in ran if ran[row]]
    shared, left_out = [], defaultdict(list)
    for task in tasks:
        having = sum(task in ran[row] for row in rows)
        if not having:
            continue
        if having < len(rows):
            left_out["not run by every model"].append(task)
        elif len(rows) > 1 and len(table.versions.get(task, ())) > 1:
            left_out["changed between the runs"].append(task)
        else:
            shared.append(task)
    return SharedTasks(table.tasks[tasks[0]].protocol, rate, rows, shared, dict(left_out))


def tasks_by_protocol(table: ScoreTable) -> dict[str, list[str]]:
    tasks = defaultdict(list)
    for name in sorted(table.tasks):
        tasks[table.tasks[name].protocol].append(name)
    return dict(sorted(tasks.items()))


def measured(cells: Collection[Cell], k: int) -> dict[str, Any]:
    """Returns `figures` with intervals and consistency, which is Pass^k over Pass@k."""
    entry = figures(cells, k)
    consistency = entry["pass_hat_k"] / entry["pass_at_k"] if entry["pass_at_k"] else None
    intervals = {name: interval(values) for name, values in task_values(cells, k).items()}
    return entry | {"k": k, "consistency": consistency, "intervals": intervals}


def leaderboards(table: ScoreTable) -> Iterator[dict[str, Any]]:
    for name, common, offered in board_tasks(table):
        yield {"name": name} | _board(table, common, offered)


def board_tasks(table: ScoreTable) -> Iterator[tuple[str, SharedTasks, list[str]]]:
    """Each leaderboard's name, the tasks that its rows share, and all tasks of its kind."""
    for tasks in tasks_by_protocol(table).values():
        multimodal = [task for task in tasks if table.tasks[task].group == "multimodal"]
        others = [task for task in tasks if table.tasks[task].group != "multimodal"]
        for rate in table.error_rates:
            for name, part in (("Overall", others), ("Multimodal", multimodal)):
                if part and (common := shared_tasks(table, rate, part)).rows:
                    yield name, common, part


def _board(table: ScoreTable, common: SharedTasks, offered: list[str]) -> dict[str, Any]:
    tasks = common.tasks or offered
    k = min(table.tasks[task].k for task in tasks)
    thresholds = {table.tasks[task].threshold for task in tasks}
    entries = [
        {"rank": None, "model": row.model}
        | measured([table.rows[row][task] for task in tasks if task in table.rows[row]], k)
        for row in common.rows
    ]
    unranked = _why_unranked(table, common)
    _order(entries, RANKED_BY[common.protocol], with_ranks=unranked is None)
    return {
        "protocol": common.protocol,
        "error_rate": common.error_rate,
        "k": k,
        "threshold": thresholds.pop() if len(thresholds) == 1 else None,
        "tasks": len(common.tasks),
        "left_out": common.left_out if common.tasks else {},
        "unranked": unranked,
        "rows": entries,
    }


def _why_unranked(table: ScoreTable, common: SharedTasks) -> str | None:
    if not common.tasks:
        return "the models share no version of a task, so each row covers its own tasks"
    for task in common.tasks:
        if len(common.rows) > 1 and len(judges := table.judges.get(task, ())) > 1:
            return (
                f"the models had different judges ({'; '.join(sorted(judges))}). Grade all with "
                "one: pytest --claw-regrade=DIR --claw-judge=MODEL"
            )
    return None


def _order(entries: list[dict[str, Any]], metrics: Sequence[str], *, with_ranks: bool) -> None:
    """Sorts in place. Equal rows share a rank, and rows without the figures have none."""

    def standing(entry: dict[str, Any]) -> list[float]:
        return [-round(entry[name], 9) if entry[name] is not None else 1 for name in metrics]

    entries.sort(key=lambda entry: (standing(entry), -(entry["score"] or 0), entry["model"]))
    ranks: dict[tuple[float, ...], int] = {}
    for place, entry in enumerate(entries, 1):
        if with_ranks and entry[metrics[0]] is not None:
            entry["rank"] = ranks.setdefault(tuple(standing(entry)), place)
