"""A cell is one model's trials of one task. Every figure in every report is made of cells."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from math import comb, fsum
from typing import Any

from pytest_claw.evidence.trace import Usage
from pytest_claw.runs.result import TrialResult

ROLES = ("agent", "judge", "user")
_COUNTS = ("errored", "skipped", "safety_violations", "unjudged", "unverified", "flagged")


@dataclass
class Cell:
    planned: int = 0
    scores: list[float] = field(default_factory=list)
    """Of the scored trials, as are `passes`."""
    passes: list[bool] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    limits: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    usage: dict[str, list[Usage]] = field(default_factory=dict)

    def add(self, result: TrialResult) -> None:
        if result.scored and result.score is not None:
            self.scores.append(result.score)
            self.passes.append(result.status == "passed")
        else:
            self.counts["skipped" if result.status == "skipped" else "errored"] += 1
        statuses = {item.status for item in result.items}
        self.counts["safety_violations"] += result.safety == 0
        self.counts["unjudged"] += "not judged" in statuses
        self.counts["unverified"] += "unverified" in statuses
        self.counts["flagged"] += bool(result.flags)
        if result.stop_reason not in (None, "finished"):
            self.limits[str(result.stop_reason)] += 1
        self.seconds.append(result.seconds)
        spent = (result.usage, result.judge_usage, result.user_usage)
        for role, usage in zip(ROLES, spent, strict=True):
            if usage != _NOTHING:
                self.usage.setdefault(role, []).append(usage)

    @property
    def skipped(self) -> bool:
        return self.counts["skipped"] == self.planned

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


_NOTHING = Usage()


def mean(values: Collection[float]) -> float | None:
    return fsum(values) / len(values) if values else None


def task_values(cells: Iterable[Cell], k: int) -> dict[str, list[float]]:
    """Each metric's value on each task. A metric that is unavailable has none."""
    ran = [cell for cell in cells if not cell.skipped]
    # The pass figures wait for every task, so that an outage cannot shrink their denominator.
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
    counts = {name: sum(cell.counts[name] for cell in cells) for name in _COUNTS}
    trials = sum(cell.planned for cell in cells)
    scored = sum(len(cell.scores) for cell in cells)
    limits: Counter[str] = Counter()
    for cell in cells:
        limits.update(cell.limits)
    usage = {
        role: _total([spent for cell in cells for spent in cell.usage.get(role, ())])
        for role in ROLES
    }
    return {
        "tasks": len(cells),
        "scored_tasks": sum(bool(cell.scores) for cell in cells),
        "skipped_tasks": sum(cell.skipped for cell in cells),
        "trials": trials,
        "scored": scored,
        "passed": sum(sum(cell.passes) for cell in cells),
        "missing": trials - scored - counts["errored"] - counts["skipped"],
        **counts,
        **{name: mean(values) for name, values in task_values(cells, k).items()},
        "limits": dict(sorted(limits.items())),
        "tokens": usage["agent"]["input_tokens"] + usage["agent"]["output_tokens"],
        "seconds": fsum(seconds for cell in cells for seconds in cell.seconds),
        "cost": usage["agent"]["cost"],
        "cost_partial": usage["agent"]["cost_partial"],
        "usage": usage,
    }


def _total(usages: list[Usage]) -> dict[str, Any]:
    total: dict[str, Any] = {name: sum(vars(u)[name] for u in usages) for name in vars(_NOTHING)}
    cost = fsum(usage.cost for usage in usages)
    unknown = total["unpriced"] >= max(total["calls"], 1) and not cost
    partial = total["unpriced"] > 0 and not unknown
    return total | {"cost": None if unknown else cost, "cost_partial": partial}
