"""Which neighbours on a leaderboard cannot be told apart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pytest_claw.reporting.figures.leaderboard import RANKED_BY, board_tasks
from pytest_claw.reporting.figures.statistics import FEWEST_CHANGED, paired_change
from pytest_claw.reporting.scores.cells import task_values
from pytest_claw.reporting.scores.table import Row, ScoreTable


def mark_ties(table: ScoreTable, boards: Sequence[dict[str, Any]]) -> None:
    """Gives a ranked row `close_to`, the model above it, unless a paired test parts them."""
    for board, (_, common, _) in zip(boards, board_tasks(table), strict=True):
        metric = RANKED_BY[common.protocol][0]
        ranked = [entry for entry in board["rows"] if entry["rank"]]
        values = {}
        for entry in ranked:
            cells = table.rows[Row(entry["model"], common.error_rate)]
            shared = [cells[task] for task in common.tasks]
            values[entry["model"]] = task_values(shared, board["k"])[metric]
        for above, below in pairwise(ranked):
            if not _differ(values[above["model"]], values[below["model"]]):
                below["close_to"] = above["model"]


def _differ(first: list[float], second: list[float]) -> bool:
    changed = sum(a != b for a, b in zip(first, second, strict=True))
    # Counting first spares a small report the import of SciPy.
    return changed >= FEWEST_CHANGED and paired_change(first, second).verdict != "inconclusive"
