"""The table of models by tasks that run folders and score matrices are read into."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pytest_claw.errors import InputError
from pytest_claw.reporting.scores.cells import Cell

LABELS = ("group", "category", "family", "surface")


class Row(NamedTuple):
    model: str
    error_rate: float

    def __str__(self) -> str:
        return f"{self.model} (faults {self.error_rate:g})" if self.error_rate else self.model


@dataclass(frozen=True)
class TaskInfo:
    protocol: str
    k: int
    threshold: float
    group: str = ""
    category: str = ""
    family: str = ""
    surface: str = ""


@dataclass
class ScoreTable:
    tasks: dict[str, TaskInfo] = field(default_factory=dict)
    rows: dict[Row, dict[str, Cell]] = field(default_factory=dict)
    """Each row's cells by task, those with only errored or skipped trials included."""
    versions: dict[str, set[tuple[str, str]]] = field(default_factory=lambda: defaultdict(set))
    """For each task, the pairs of input and grader hashes that it was scored under."""
    judges: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Who judged each task that has judged items."""
    notes: list[str] = field(default_factory=list)

    @property
    def error_rates(self) -> list[float]:
        return sorted({row.error_rate for row in self.rows})

    @property
    def models(self) -> list[str]:
        """Those that ran at the lowest error rate, in the order in which they were read."""
        lowest = self.error_rates[:1]
        return [row.model for row in self.rows if row.error_rate in lowest]

    def scored(self, model: str) -> dict[str, Cell]:
        """A model's cells at the lowest error rate, by task. Those with no score are absent."""
        cells = self.rows[Row(model, self.error_rates[0])]
        return {task: cell for task, cell in cells.items() if cell.scores}

    def add_task(self, name: str, info: TaskInfo, source: Path) -> None:
        known = self.tasks.setdefault(name, info)
        for rule in ("protocol", "threshold"):
            ours, theirs = getattr(known, rule), getattr(info, rule)
            if ours != theirs:
                raise InputError(
                    f"{source} scores {name!r} with the {rule} {theirs}, and an earlier input "
                    f"with {ours}. Choose one for all with --claw-{rule}=VALUE."
                )
        labels = {label: getattr(known, label) or getattr(info, label) for label in LABELS}
        self.tasks[name] = replace(known, k=min(known.k, info.k), **labels)
