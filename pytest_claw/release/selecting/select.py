"""Choosing a release's tasks from the pilot models' scores."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pytest_claw.errors import InputError, suggest
from pytest_claw.release.selecting import milp
from pytest_claw.release.selecting.agreement import agreement
from pytest_claw.release.selecting.objectives import OBJECTIVES
from pytest_claw.reporting.figures.leaderboard import RANKED_BY
from pytest_claw.reporting.scores.cells import Cell, task_values
from pytest_claw.reporting.scores.table import ScoreTable
from pytest_claw.reporting.text import some
from pytest_claw.spreadsheet import fold

Measures = dict[str, dict[str, list[float]]]
"""By model and task: the protocol's two ranking metrics, then the score less the threshold."""


def select(
    table: ScoreTable,
    size: int,
    pilots: Sequence[str] = (),
    shares: Mapping[str, float] | None = None,
    tolerance: float | None = None,
    objective: str = "information",
) -> dict[str, Any]:
    """Selects `size` tasks. `pilots` come strongest first; by default, all models as they rank."""
    protocol = _protocol(table)
    measures = _measures(table, protocol)
    panel = _panel(pilots, table.models)
    tasks, left_out = _candidates(table, measures, panel)
    ranked = sorted(panel, key=lambda m: tuple(-_values(measures, [m], tasks).mean(0)[0].round(9)))
    order = panel if pilots else ranked
    values = _values(measures, order, tasks)

    families = _families(table, tasks, shares)
    tolerance = max(0.05, 1 / size) if tolerance is None else tolerance
    quotas = milp.quotas(families, size, shares, tolerance)
    goal = OBJECTIVES[objective](values[:, :, 0], values[:, :, 2])
    results = [table.scored(model) for model in panel]
    hard = np.array([not any(any(cells[t].passes) for cells in results) for t in tasks], float)
    headroom = (hard, math.floor(goal.headroom * size + 0.5))
    goals = [headroom, (goal.gains, math.inf), (goal.tie_breaks, math.inf)]
    chosen = milp.solve(goals, families, size, quotas)

    others = [m for m in measures if m not in panel and measures[m].keys() >= set(tasks)]
    counts, supply = Counter(families[row] for row in chosen), Counter(families)
    total = round(float(goal.gains[chosen].sum()), 6)
    return {
        "tasks": [tasks[row] for row in chosen],
        "objective_name": objective,
        "objective": int(total) if total.is_integer() else total,
        "hard": [tasks[row] for row in chosen if hard[row]],
        "protocol": protocol,
        "threshold": table.tasks[tasks[0]].threshold,
        "pilot": order,
        "pilot_by_scores": ranked,
        "candidates": len(tasks),
        "left_out": left_out,
        "families": {
            family: {"selected": counts[family], "candidates": supply[family], **vars(quota)}
            for family, quota in sorted(quotas.items())
        },
        "outside_models": others,
        "incomplete_models": [m for m in measures if m not in panel and m not in others],
        "agreement": agreement(_values(measures, others, tasks)[:, :, :2], chosen),
    }


def _protocol(table: ScoreTable) -> str:
    rules = {(info.protocol, info.threshold) for info in table.tasks.values()}
    if len(rules) != 1:
        raise InputError(
            "The tasks ran under several protocols or thresholds. Choose one with "
            "--claw-protocol and --claw-threshold."
        )
    return rules.pop()[0]


def _measures(table: ScoreTable, protocol: str) -> Measures:
    def measured(task: str, cell: Cell) -> list[float]:
        info = table.tasks[task]
        values = task_values([cell], info.k)
        margins = [score - info.threshold for score in values["score"]]
        return [value for metric in RANKED_BY[protocol] for value in values[metric]] + margins

    return {
        model: {
            task: found
            for task, cell in table.scored(model).items()
            if len(found := measured(task, cell)) == 3
        }
        for model in table.models
    }


def _values(measures: Measures, models: Sequence[str], tasks: Sequence[str]) -> milp.Floats:
    rows = [[measures[model][task] for model in models] for task in tasks]
    return np.array(rows, float).reshape(len(tasks), len(models), 3)


def _panel(pilots: Sequence[str], models: Sequence[str]) -> list[str]:
    panel = []
    for name in pilots:
        alike = [model for model in models if name.casefold() in _spellings(model)]
        if name not in models and len(alike) != 1:
            raise InputError(f"--pilot: there is no model {name!r}. {suggest(name, models)}")
        panel.append(name if name in models else alike[0])
    if twice := [model for model, count in Counter(panel).items() if count > 1]:
        raise InputError(f"--pilot names {twice[0]!r} twice.")
    if len(panel or models) < 2:
        raise InputError("Selecting needs the scores of two pilot models or more.")
    return panel or sorted(models)


def _spellings(model: str) -> set[str]:
    return {model.casefold(), model.partition("@http")[0].casefold()}


def _candidates(
    table: ScoreTable, measures: Measures, panel: Sequence[str]
) -> tuple[list[str], dict[str, list[str]]]:
    """The tasks that can be compared, sorted, and the others by reason. No score is no failure."""
    tasks: list[str] = []
    left_out: dict[str, list[str]] = {}
    for task in sorted(table.tasks):
        if any(task not in measures[model] for model in panel):
            left_out.setdefault("not scored by every pilot", []).append(task)
        elif len(table.versions.get(task, ())) > 1:
            left_out.setdefault("changed between the runs", []).append(task)
        elif len(table.judges.get(task, ())) > 1:
            left_out.setdefault("graded by different judges", []).append(task)
        else:
            tasks.append(task)
    if not tasks:
        reasons = "; ".join(f"{why}: {some(names)}" for why, names in left_out.items())
        raise InputError(f"No task can be a candidate ({reasons}).")
    return tasks, left_out


def _families(
    table: ScoreTable, tasks: Sequence[str], shares: Mapping[str, float] | None
) -> list[str]:
    """Each task's family, in one spelling."""
    spellings = {fold(name): name for name in shares or ()}
    for task in tasks:
        family = table.tasks[task].family
        if shares is not None and fold(family) not in spellings:
            raise InputError(
                f"The weights give no share to {family!r}, the family of {task}. "
                f"{suggest(family, shares)}"
            )
        spellings.setdefault(fold(family), family)
    return [spellings[fold(table.tasks[task].family)] for task in tasks]
