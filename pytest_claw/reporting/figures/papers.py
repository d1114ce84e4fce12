"""The figures of the papers' tables, and those that the published harnesses' code would give."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_claw.protocols import passes
from pytest_claw.reporting.figures.leaderboard import shared_tasks, tasks_by_protocol
from pytest_claw.reporting.scores.cells import Cell, figures
from pytest_claw.reporting.scores.loading import ScoredTrial
from pytest_claw.reporting.scores.table import Row, ScoreTable
from pytest_claw.reporting.text import label_order
from pytest_claw.runs.manifest import Manifest

_METRICS = ("tasks", "score", "pass_at_k", "pass_hat_k", "pass_rate")
_THRESHOLD_IN_0_2 = 0.75
"""Runs of version 0.2 kept the published score, but not the threshold of both suites' code."""


def paper_tables(table: ScoreTable) -> Iterator[dict[str, Any]]:
    """Each model on General, Multi-turn and both, and on each multimodal domain and all of them."""
    tasks = {name: table.tasks[name] for name in tasks_by_protocol(table).get("claw-eval", [])}
    groups: dict[str, list[str]] = {"general": [], "multi-turn": []}
    domains: dict[str, list[str]] = defaultdict(list)
    for name, info in tasks.items():
        part = domains[info.category] if info.group == "multimodal" else groups.get(info.group, [])
        part.append(name)
    by_domain = {label: domains[label] for label in sorted(domains, key=label_order)}
    for by, parts in (("group", groups), ("domain", by_domain)):
        entries = [_entries(table, label, part) for label, part in parts.items() if part]
        if sum(map(bool, entries)) > 1:
            entries.append(_entries(table, "overall", [t for part in parts.values() for t in part]))
            yield from ({"by": by} | entry for each in entries for entry in each)


def _entries(table: ScoreTable, label: str, tasks: list[str]) -> list[dict[str, Any]]:
    common = shared_tasks(table, table.error_rates[0], tasks)
    k = min(table.tasks[task].k for task in tasks)
    return [
        {"label": label, **row._asdict(), "k": k}
        | _figures([table.rows[row][task] for task in common.tasks], k)
        for row in sorted(common.rows)
        if common.tasks
    ]


def _figures(cells: list[Cell], k: int, prefix: str = "") -> dict[str, Any]:
    found = figures(cells, k)
    return {prefix + name: found[name] for name in _METRICS}


class PublishedScores:
    """Collects each trial's score by its checkout's own formula, and its pass by that code."""

    def __init__(self) -> None:
        self._scores: dict[tuple[Row, str], list[float]] = defaultdict(list)
        self._thresholds: dict[str, float] = {}
        self._runs: dict[Path, Manifest] = {}

    def add(self, trial: ScoredTrial) -> None:
        result, self._runs[trial.run.path] = trial.result, trial.manifest
        if "published_score" in result.metrics:
            threshold = result.metrics.get("published_threshold", _THRESHOLD_IN_0_2)
            self._thresholds[result.task] = threshold
        if result.scored:  # A grader that raised left no figure, and scored 0.
            self._scores[trial.row, result.task].append(result.metrics.get("published_score", 0.0))

    def beside_ours(self, table: ScoreTable) -> Iterator[dict[str, Any]]:
        """Both kinds of figure, for each row and group of tasks."""
        parts: dict[tuple[str, str], list[str]] = defaultdict(list)
        for task in self._tasks():
            parts[table.tasks[task].protocol, table.tasks[task].group].append(task)
        thresholds = {table.tasks[task].protocol: at for task, at in self._thresholds.items()}
        for (protocol, group), tasks in sorted(parts.items()):
            if (threshold := thresholds.get(protocol)) is None:
                continue
            k = min(table.tasks[task].k for task in tasks)
            for row, cells in sorted(table.rows.items()):
                if own := [task for task in tasks if task in cells and not cells[task].skipped]:
                    theirs = [self._cell(row, task, cells[task].planned, threshold) for task in own]
                    where = {"protocol": protocol, "group": group, **row._asdict(), "k": k}
                    where["published_threshold"] = threshold
                    ours = _figures([cells[task] for task in own], k)
                    yield where | ours | _figures(theirs, k, "published_")

    def _tasks(self) -> list[str]:
        """Those without a figure count too: leaving them out would raise the others' mean."""
        entries = (item for manifest in self._runs.values() for item in manifest.tasks.items())
        return sorted({*self._thresholds, *(name for name, entry in entries if entry.wording)})

    def _cell(self, row: Row, task: str, planned: int, threshold: float) -> Cell:
        scores = self._scores[row, task]
        return Cell(planned, scores, [passes(score, threshold) for score in scores])
