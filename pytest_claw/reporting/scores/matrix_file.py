"""A score matrix: a CSV file with a row per task and a column per model."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.reporting.scores.table import LABELS
from pytest_claw.spreadsheet import fold, read_sheet

_TASK_COLUMNS = ("task", "task_id", "task_name")
_BLANKS = {"", "na", "nan", "null", "none"}
_AGGREGATES = {"total", "totals", "grandtotal", "sum", "mean", "average", "avg", "overall"}
_NUMBER = re.compile(r"\+?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*(%?)", re.IGNORECASE)


@dataclass(frozen=True)
class MatrixFile:
    labels: dict[str, dict[str, str]]
    """Each task's labels."""
    trials: Counter[str]
    """How many rows each task has."""
    scores: dict[str, dict[str, list[float]]]
    """By model, then by task. Empty cells are absent."""
    ignored: list[str]
    """Columns without a single number, such as remarks."""


def read_matrix(path: Path) -> MatrixFile:
    sheet = read_sheet(path, _TASK_COLUMNS)
    names = [fold(name) for name in sheet.header]
    task_columns = [names.index(fold(name)) for name in _TASK_COLUMNS if fold(name) in names]
    reserved = {*map(fold, _TASK_COLUMNS), *LABELS, *_AGGREGATES, "trial"}
    others = {i: sheet.header[i] for i, name in enumerate(names) if name not in reserved}
    models = {i: name for i, name in others.items() if any(_number(r.cells[i]) for r in sheet.rows)}
    matrix = MatrixFile(
        {},
        Counter(),
        {model: {} for model in models.values()},
        [name for i, name in others.items() if i not in models],
    )
    seen = set()
    for number, cells in sheet.rows:
        where, task = f"{path}, line {number}", cells[task_columns[0]]
        row = dict(zip(names, cells, strict=True))
        is_remark = not row.get("trial") and not any(cells[index] for index in models)
        if is_remark or fold(task) in _AGGREGATES:
            continue
        if not task:
            raise InputError(f"{where}: the row names no task.")
        if (task, row.get("trial")) in seen:
            raise InputError(
                f"{where}: the task {task!r} appears twice. Keep one row, or number its trials "
                "in a column named 'trial'."
            )
        seen.add((task, row.get("trial")))
        matrix.labels.setdefault(task, {label: row.get(label, "") for label in LABELS})
        matrix.trials[task] += 1
        for index, model in models.items():
            if (score := _score(cells[index], f"{where}, column {model!r}")) is not None:
                matrix.scores[model].setdefault(task, []).append(score)
    if not any(matrix.scores.values()):
        raise InputError(f"{path}: has no scores. It needs a row per task and a column per model.")
    return matrix


def _number(cell: str) -> re.Match[str] | None:
    # No score reaches a thousand, so a comma can only be a decimal mark.
    return _NUMBER.fullmatch(cell.replace(",", "."))


def _score(cell: str, where: str) -> float | None:
    if fold(cell) in _BLANKS:
        return None
    match = _number(cell)
    score = float(Decimal(match[1]) / (100 if match[2] else 1)) if match else None
    if score is None or score > 1:
        raise InputError(
            f"{where}: {cell[:40]!r} is not a score. Write a number from 0 to 1 or a percentage "
            "such as 94%, or leave the cell empty."
        )
    return score
