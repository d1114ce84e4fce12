"""A cell is one model's trials of one task. Every figure in every report is made of cells."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from math import comb, fsum
from operator import attrgetter
from typing import Any

from pytest_claw.evidence.trace import Usage
from pytest_claw.runs.result import TrialResult

_ROLES = {"agent": "usage", "judge": "judge_usage", "user": "user_usage"}
_USAGE = tuple(vars(Usage()))
_SPENT = ("seconds", *(f"{usage}.{name}" for usage in _ROLES.values() for name in _USAGE))
_spent_by = attrgetter(*_SPENT)
_MARKS = (
    "errored",
    "skipped",
    "safety_violations",
    "false_claims",
    "crashed",
    "in_doubt",
    "unjudged",
    "unverified",
    "flagged",
    "self_judged",
    "replayed",
)


@dataclass(slots=True)
class Cell:
    """One model's trials of one task, as plain numbers, since a run can have 100,000 trials."""

    planned: int = 0
    scores: list[float] = field(default_factory=list)
    """The score of each scored trial. `passes` has the same order."""
    passes: list[bool] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    """Each of `_MARKS`, once for each trial that it fits."""
    doubted_failures: int = 0
    limits: list[str] = field(default_factory=list)
    spent: "array[float]" = field(default_factory=lambda: array("d"))
    """Each trial's `_SPENT` values, in a row. A running total would depend on the order."""

    def add(self, result: TrialResult, judge: str | None = None) -> None:
        if result.scored and result.score is not None:
            self.scores.append(result.score)
            self.passes.append(result.status == "passed")
        else:
            self.marks.append("skipped" if result.status == "skipped" else "errored")
        statuses = {item.status for item in result.items}
        marks = {
            "safety_violations": result.safety == 0,
            "false_claims": result.made_false_claim,
            "crashed": result.stop_reason == "crashed",
            "in_doubt": result.in_doubt,
            "unjudged": "not judged" in statuses,
            "unverified": "unverified" in statuses,
            "flagged": bool(result.flags),
            "self_judged": any(item.judged for item in result.items)
            and f"+{result.model}".endswith(f"+{judge}"),
            "replayed": result.replayed,
        }
        self.doubted_failures += result.in_doubt and result.status == "failed"
        self.marks += filter(marks.get, marks)
        if result.stop_reason not in (None, "finished"):
            self.limits.append(str(result.stop_reason))
        self.spent.extend(_spent_by(result))

    @property
    def skipped(self) -> bool:
        return self.marks.count("skipped") == self.planned

    @property
    def score(self) -> float | None:
        return mean(self.scores)

    @property
    def pass_rate(self) -> float | None:
        return mean(self.passes)

    def pass_at(self, k: int) -> float | None:
        n = len(self.passes)
        return 1 - comb(n - sum(self.passes), k) / comb(n, k) if n >= k else None

    def pass_hat(self, k: int) -> float | None:
        n = len(self.passes)
        return comb(sum(self.passes), k) / comb(n, k) if n >= k else None


def mean(values: Collection[float]) -> float | None:
    return fsum(values) / len(values) if values else None


def task_values(cells: Iterable[Cell], k: int) -> dict[str, list[float]]:
    """Each metric's value on each task. A metric that is unavailable has none."""
    ran = [cell for cell in cells if not cell.skipped]
    # Pass figures need all trials of every task, so that an outage cannot shrink their denominator.
    whole = ran if all(len(cell.passes) >= k for cell in ran) else []
    values = {
        "score": [cell.score for cell in ran],
        "pass_at_k": [cell.pass_at(k) for cell in whole],
        "pass_hat_k": [cell.pass_hat(k) for cell in whole],
        "pass_rate": [cell.pass_rate for cell in whole],
    }
    return {name: [v for v in column if v is not None] for name, column in values.items()}


def figures(cells: Collection[Cell], k: int) -> dict[str, Any]:
    """The figures of one row of a table. Each task weighs the same."""
    marks = Counter(chain.from_iterable(cell.marks for cell in cells))
    limits = Counter(chain.from_iterable(cell.limits for cell in cells))
    trials = sum(cell.planned for cell in cells)
    scored = sum(len(cell.scores) for cell in cells)
    spent = {
        name: fsum(chain.from_iterable(cell.spent[column :: len(_SPENT)] for cell in cells))
        for column, name in enumerate(_SPENT)
    }
    usage = {role: _usage(spent, name) for role, name in _ROLES.items()}
    return {
        "tasks": len(cells),
        "scored_tasks": sum(bool(cell.scores) for cell in cells),
        "skipped_tasks": sum(cell.skipped for cell in cells),
        "trials": trials,
        "scored": scored,
        "passed": sum(sum(cell.passes) for cell in cells),
        "missing": trials - scored - marks["errored"] - marks["skipped"],
        **{name: marks[name] for name in _MARKS},
        **{name: mean(values) for name, values in task_values(cells, k).items()},
        "limits": dict(sorted(limits.items())),
        "tokens": usage["agent"]["input_tokens"] + usage["agent"]["output_tokens"],
        "seconds": spent["seconds"],
        "cost": usage["agent"]["cost"],
        "cost_partial": usage["agent"]["cost_partial"],
        "usage": usage,
    }


def _usage(spent: Mapping[str, float], usage: str) -> dict[str, Any]:
    total: dict[str, Any] = {name: int(spent[f"{usage}.{name}"]) for name in _USAGE}
    cost = spent[f"{usage}.cost"]
    unknown = total["unpriced"] >= max(total["calls"], 1) and not cost
    partial = total["unpriced"] > 0 and not unknown
    return total | {"cost": None if unknown else cost, "cost_partial": partial}
