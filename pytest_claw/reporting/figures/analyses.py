"""The papers' analyses that need no model: the fault sweep, and dialogue against Pass^k."""

from collections import defaultdict
from typing import Any

from pytest_claw.reporting.figures.leaderboard import measured, shared_tasks, tasks_by_protocol
from pytest_claw.reporting.figures.statistics import correlation, paired_change
from pytest_claw.reporting.scores.cells import figures, mean, task_values
from pytest_claw.reporting.scores.loading import ScoredTrial
from pytest_claw.reporting.scores.table import Row, ScoreTable

SWEPT = ("score", "pass_at_k", "pass_hat_k")


def fault_sweep(table: ScoreTable) -> list[dict[str, Any]]:
    """One entry per model that ran at several error rates, on the tasks it ran at all of them."""
    sweeps = []
    for protocol, tasks in tasks_by_protocol(table).items():
        for model in sorted({row.model for row in table.rows}):
            ran = {row.error_rate: c for row, c in sorted(table.rows.items()) if row.model == model}
            shared = [t for t in tasks if all(t in c and not c[t].skipped for c in ran.values())]
            if len(ran) < 2 or not shared:
                continue
            k = min(table.tasks[task].k for task in shared)
            cells = {rate: [row[task] for task in shared] for rate, row in ran.items()}
            first, last = (task_values(cells[rate], k) for rate in (min(ran), max(ran)))
            changes = {}
            for metric in SWEPT:
                if len(first[metric]) == len(last[metric]) == len(shared):
                    change = paired_change(first[metric], last[metric])
                    changes[metric] = {"difference": change.difference, "interval": change.interval}
            rates = [{"error_rate": rate} | measured(each, k) for rate, each in cells.items()]
            sweep = {"model": model, "protocol": protocol, "k": k, "tasks": len(shared)}
            sweeps.append(sweep | {"rates": rates, "changes": changes})
    return sweeps


class Dialogues:
    """Collects, trial by trial, how much and how well each model asked."""

    def __init__(self) -> None:
        self._tasks: set[str] = set()
        self._values: dict[tuple[Row, str, str], list[float]] = defaultdict(list)

    def add(self, trial: ScoredTrial) -> None:
        result, task = trial.result, trial.manifest.tasks[trial.result.task]
        precision = result.metrics.get("question_precision")
        if not result.scored:
            return
        if task.group == "multi-turn" or result.rounds or precision is not None:
            self._tasks.add(result.task)
        self._values[trial.row, result.task, "rounds"].append(result.rounds)
        if precision is not None:
            self._values[trial.row, result.task, "question_precision"].append(precision)

    def analysis(self, table: ScoreTable) -> dict[str, Any] | None:
        """Correlates asking with Pass^k, on dialogues that all models ran, at the lowest rate."""
        if not self._tasks:
            return None
        common = shared_tasks(table, table.error_rates[0], sorted(self._tasks))
        if not common.tasks:
            return None
        k = min(table.tasks[task].k for task in common.tasks)
        names = ("rounds", "question_precision")
        models: list[dict[str, Any]] = [
            {"model": row.model}
            | {name: self._mean(row, common.tasks, name) for name in names}
            | {"pass_hat_k": figures([table.rows[row][t] for t in common.tasks], k)["pass_hat_k"]}
            for row in sorted(common.rows)
        ]
        correlations = {}
        for name in names:
            known = [m for m in models if None not in (m[name], m["pass_hat_k"])]
            correlations[name] = correlation(*([m[x] for m in known] for x in (name, "pass_hat_k")))
        return {"k": k, "tasks": len(common.tasks), "models": models, "correlations": correlations}

    def _mean(self, row: Row, tasks: list[str], name: str) -> float | None:
        by_task = [mean(self._values.get((row, task, name), [])) for task in tasks]
        return mean([value for value in by_task if value is not None])
