"""Each family's share of demand, its drift, and how well a suite of tasks covers it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import Any

import numpy as np

from pytest_claw.release.demand.embedding import Embed, Vectors, unit
from pytest_claw.release.demand.patterns import Family
from pytest_claw.release.demand.weights import capped_shares, default_cap
from pytest_claw.release.signals import Signal
from pytest_claw.spreadsheet import fold
from pytest_claw.task.definition import Task

MIN_SIMILARITY = 0.3
"""A text that is no nearer than this to any pattern belongs to no family."""


@dataclass
class Sorter:
    """Puts texts from elsewhere into this snapshot's families."""

    families: Sequence[Family]
    signals: Sequence[Signal]
    embed: Embed

    def sort(self, texts: Sequence[str]) -> list[str | None]:
        nearest = [max(near.items(), key=lambda pair: pair[1]) for near in self.nearness(texts)]
        return [family if cosine >= MIN_SIMILARITY else None for family, cosine in nearest]

    def nearness(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """For each text and family, the cosine to the family's nearest pattern."""
        if not texts:
            return []
        starts = np.cumsum([0, *(len(family.patterns) for family in self.families[:-1])])
        cosines = np.maximum.reduceat(self.embed(texts) @ self._centres.T, starts, axis=1)
        names = [family.name for family in self.families]
        return [dict(zip(names, row, strict=True)) for row in cosines.tolist()]

    @cached_property
    def _centres(self) -> Vectors:
        vectors = self.embed([signal.content for signal in self.signals])
        rows = {signal.id: row for row, signal in enumerate(self.signals)}
        patterns = [pattern for family in self.families for pattern in family.patterns]
        return unit(np.array([vectors[[rows[s.id] for s in p.signals]].sum(0) for p in patterns]))


def weigh(
    sorter: Sorter,
    cap: float | None = None,
    earlier: Sequence[Signal] | None = None,
    suite: Sequence[Task] | None = None,
) -> dict[str, Any]:
    placed = [(family.name, signal) for family in sorter.families for signal in family.signals]
    weights = [signal.weight for _, signal in placed]
    cap = cap or default_cap(weights)
    shares, uncapped = _shares(placed, cap), _shares(placed, 1)
    rows: dict[str, dict[str, Any]] = {
        f.name: {"signals": len(f.signals), "uncapped": uncapped[f.name], "share": shares[f.name]}
        for f in sorted(sorter.families, key=lambda family: -shares[family.name])
    }
    result: dict[str, Any] = {"cap": cap, "families": rows}
    if earlier is not None:
        before = _shares(_sorted_signals(sorter, earlier), cap)
        for name, row in rows.items():
            row["previous"] = before.get(name, 0.0)
            row["drift"] = row["share"] - row["previous"]
        gone = before.get(None, 0.0)
        moved = (fsum(abs(row["drift"]) for row in rows.values()) + gone) / 2
        result["drift"] = {"moved": moved, "gone": gone}
    if suite is not None:
        homes = _sorted_tasks(sorter, suite)
        counts = Counter(homes.values())
        for name, row in rows.items():
            row |= {"tasks": counts[name], "coverage": counts[name] / len(homes) - row["share"]}
        result["suite"] = homes
    return result


def _shares(placed: Sequence[tuple[str | None, Signal]], cap: float) -> dict[str | None, float]:
    totals: dict[str | None, float] = {}
    shares = capped_shares([signal.weight for _, signal in placed], cap) if placed else []
    for (family, _), share in zip(placed, shares, strict=True):
        totals[family] = totals.get(family, 0.0) + share
    return totals


def _sorted_signals(sorter: Sorter, earlier: Sequence[Signal]) -> list[tuple[str | None, Signal]]:
    """Sorts earlier signals into today's families, so that reclustering is not seen as drift."""
    homes: dict[str, str | None] = {s.content: f.name for f in sorter.families for s in f.signals}
    left_out = {signal.content for signal in sorter.signals} - homes.keys()
    kept = [signal for signal in earlier if signal.content not in left_out]
    unknown = list(dict.fromkeys(s.content for s in kept if s.content not in homes))
    homes |= zip(unknown, sorter.sort(unknown), strict=True)
    return [(homes[signal.content], signal) for signal in kept]


def _sorted_tasks(sorter: Sorter, suite: Sequence[Task]) -> dict[str, str | None]:
    """Each task's family: its own `family` if the snapshot has it, else that nearest its prompt."""
    names = {fold(family.name): family.name for family in sorter.families}
    homes = {task.name: names.get(fold(task.family)) for task in suite}
    unknown = [task for task in suite if homes[task.name] is None]
    guessed = sorter.sort([f"{task.title} {task.prompt}".strip() for task in unknown])
    return homes | dict(zip((task.name for task in unknown), guessed, strict=True))
