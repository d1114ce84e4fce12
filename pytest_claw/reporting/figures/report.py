"""Everything that `claw report` shows, as the data that `--json` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import pstdev
from typing import Any

from pytest_claw.reporting import text
from pytest_claw.reporting.figures.analyses import fault_sweep
from pytest_claw.reporting.figures.leaderboard import (
    leaderboards,
    measured,
    shared_tasks,
    tasks_by_protocol,
)
from pytest_claw.reporting.figures.papers import PublishedScores, paper_tables
from pytest_claw.reporting.scores.cells import Cell
from pytest_claw.reporting.scores.loading import ScoredTrial, load_scores
from pytest_claw.reporting.scores.table import LABELS, ScoreTable
from pytest_claw.runs.manifest import FORMAT_VERSION

Report = dict[str, Any]


class _MissedItems:
    """How often each rubric item got less than full marks."""

    def __init__(self) -> None:
        self.graded: Counter[tuple[str, str, str]] = Counter()
        self.missed: Counter[tuple[str, str, str]] = Counter()
        self.descriptions: dict[tuple[str, str, str], str] = {}

    def add(self, trial: ScoredTrial) -> None:
        for item in trial.result.items if trial.result.scored else ():
            if item.score is not None:
                key = (trial.result.task, item.name, item.kind)
                self.graded[key] += 1
                self.missed[key] += item.score < 1
                self.descriptions[key] = item.description

    def rows(self) -> list[dict[str, Any]]:
        keys = sorted(+self.missed, key=lambda key: (-self.missed[key], self.graded[key], key))
        return [
            dict(zip(("task", "item", "kind"), key, strict=True))
            | {"missed": self.missed[key], "graded": self.graded[key]}
            | {"description": self.descriptions[key]}
            for key in keys
        ]


def build_report(
    paths: Sequence[Path],
    protocol: str | None = None,
    threshold: float | None = None,
) -> Report:
    misses, published = _MissedItems(), PublishedScores()

    def note(trial: ScoredTrial) -> None:
        misses.add(trial)
        published.add(trial)

    table = load_scores(paths, protocol, threshold, note)
    results, boards = list(results_of(table)), list(leaderboards(table))
    return {
        "format": FORMAT_VERSION,
        "complete": not any(entry["missing"] or entry["errored"] for entry in results),
        "leaderboards": boards,
        "results": results,
        "breakdowns": list(_breakdowns(table)),
        "papers": list(paper_tables(table)),
        "published": list(published.beside_ours(table)),
        "fault_sweep": fault_sweep(table),
        "discrimination": _discrimination(table),
        "missed_items": misses.rows(),
        "matrix": matrix_of(table),
        "notes": notes_on(table, results, boards),
    }


def results_of(table: ScoreTable) -> Iterator[dict[str, Any]]:
    """Each row on all its own tasks, as in `summary.json`."""
    for protocol, tasks in tasks_by_protocol(table).items():
        for row, cells in sorted(table.rows.items()):
            if own := [task for task in tasks if task in cells]:
                k = min(table.tasks[task].k for task in own)
                yield row._asdict() | {"protocol": protocol} | measured([cells[t] for t in own], k)


def breakdown_parts(table: ScoreTable, rate: float) -> Iterator[tuple[Report, list[Cell], int]]:
    """For each label's value and each row at `rate`: their names, the shared cells, and k."""
    for tasks in tasks_by_protocol(table).values():
        for label in LABELS:
            parts = defaultdict(list)
            for task in tasks:
                parts[getattr(table.tasks[task], label)].append(task)
            for value in sorted(parts, key=text.label_order) if len(parts) > 1 else ():
                common = shared_tasks(table, rate, parts[value])
                for row in sorted(common.rows) if common.tasks else ():
                    k = min(table.tasks[task].k for task in common.tasks)
                    where = {"by": label, "label": value, "protocol": common.protocol}
                    yield where | row._asdict(), [table.rows[row][t] for t in common.tasks], k


def _breakdowns(table: ScoreTable) -> Iterator[dict[str, Any]]:
    """Figures by group, category, family and surface, on shared tasks at the lowest error rate."""
    for rate in table.error_rates[:1]:
        yield from (where | measured(cells, k) for where, cells, k in breakdown_parts(table, rate))


def _discrimination(table: ScoreTable) -> dict[str, Any]:
    columns = [table.scored(model) for model in table.models]
    columns = [column for column in columns if column]
    rows: list[dict[str, Any]] = []
    for task in sorted(table.tasks) if len(columns) > 1 else ():
        if all(task in column for column in columns) and len(table.versions.get(task, ())) < 2:
            scores = [column[task].score or 0.0 for column in columns]
            passes = [passed for column in columns for passed in column[task].passes]
            outcome = "all-pass" if all(passes) else "mixed" if any(passes) else "all-fail"
            spread = {"spread": pstdev(scores), "lowest": min(scores), "highest": max(scores)}
            rows.append({"task": task, **spread, "outcome": outcome})
    outcomes = Counter(row["outcome"] for row in rows)
    return {
        "models": len(columns),
        "all_pass": outcomes["all-pass"],
        "all_fail": outcomes["all-fail"],
        "mixed": outcomes["mixed"],
        "tasks": sorted(rows, key=lambda row: -row["spread"]),
    }


def matrix_of(table: ScoreTable) -> dict[str, Any]:
    rows = sorted(table.rows)

    def cell(row: Any, task: str) -> dict[str, Any] | None:
        found = table.rows[row].get(task)
        if found is None:
            return None
        trials = {"trials": found.planned, "scores": found.scores, "passes": found.passes}
        return {"score": found.score} | trials

    return {
        "columns": [row._asdict() | {"name": str(row)} for row in rows],
        "tasks": [
            {"task": task, **vars(info), "cells": [cell(row, task) for row in rows]}
            for task, info in sorted(table.tasks.items())
        ],
    }


def notes_on(table: ScoreTable, results: list[Report], boards: list[Report]) -> list[str]:
    notes = text.caveats(results) + text.cost_caveats(results)
    for entry in results:
        if skipped := entry["skipped_tasks"]:
            notes.append(
                f"{entry['model']}: the figures cover {entry['tasks'] - skipped} of "
                f"{text.counted(entry['tasks'], 'task')}; {skipped} skipped."
            )
    notes += table.notes
    for board in boards:
        for reason, tasks in board["left_out"].items():
            notes.append(
                f"{board['name']} leaves out {text.counted(len(tasks), 'task')} {reason}: "
                f"{text.some(tasks)}."
            )
        if board["unranked"]:
            notes.append(f"{board['name']} is not ranked: {board['unranked']}.")
    return list(dict.fromkeys(notes))
