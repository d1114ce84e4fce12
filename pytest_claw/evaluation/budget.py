"""Decides which trials may start under `--claw-max-cost`, so that the money buys finished trials.

The controller has the only one. The limit on single calls is in `RunControl.admit`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pytest_claw.control import MayStart, RunControl, Stop

# The margin for each trial is the larger of these, and shrinks as trials finish. Both are far above
# the usual, since the first calls say little: calls get dearer as a conversation grows.
_CALLS_IN_AN_UNSEEN_TRIAL = 500
_DOLLARS_FOR_AN_UNSEEN_TRIAL = 2.0
_ROUNDING = 1e-9


class _Running(NamedTuple):
    worker: str
    finished_before: int


class Budget:
    """Not thread-safe. Trials are named by node id, and workers by xdist's id."""

    def __init__(self, totals: RunControl, begun: Iterable[str] = ()) -> None:
        """`begun` are the trials that were paid for before, wholly or in part."""
        self.finished = 0
        self.waiting: dict[str, str] = {}
        """The trial that each worker asks to start."""
        self._totals = totals
        self._begun = set(begun)
        self._running: dict[str, _Running] = {}
        self._cost_of_finished = self._cost_of_running = self._dearest_call = 0.0

    @property
    def mean_cost(self) -> float:
        return self._cost_of_finished / max(self.finished, 1)

    def note_call(self, dollars: float) -> None:
        self._cost_of_running += dollars
        self._dearest_call = max(self._dearest_call, dollars)

    def note_end(self, nodeid: str, dollars: float, scored: bool) -> None:
        self._running.pop(nodeid, None)
        if scored:
            self.finished += 1
            self._cost_of_finished += dollars
        if not self._running:
            self._cost_of_running = 0.0
        elif nodeid not in self._begun:
            self._cost_of_running = max(self._cost_of_running - dollars, 0.0)

    def note_lost(self, worker: str) -> None:
        self.waiting.pop(worker, None)
        for nodeid in [nodeid for nodeid, each in self._running.items() if each.worker == worker]:
            del self._running[nodeid]
            self._begun.add(nodeid)

    def answers(self) -> Iterator[tuple[str, MayStart | Stop]]:
        """The workers that need wait no longer, each with what to tell it."""
        for worker, nodeid in sorted(self.waiting.items(), key=lambda w: w[1] not in self._begun):
            if self._covers(nodeid):
                self._running[nodeid] = _Running(worker, self.finished)
                del self.waiting[worker]
                yield worker, MayStart(nodeid)
            elif not self._running:
                del self.waiting[worker]
                yield worker, Stop(self._refusal())

    def _covers(self, nodeid: str) -> bool:
        assert self._totals.max_cost is not None
        left = self._totals.max_cost - self._totals.spent + _ROUNDING
        if not self._running:
            return nodeid in self._begun or left >= self.mean_cost
        if not (self.finished or self._dearest_call):
            return False
        # Cheap trials finish first, so the mean of the finished ones alone is too low.
        seen = (self._cost_of_finished + self._cost_of_running) / max(self.finished, 1)
        unseen = max(_CALLS_IN_AN_UNSEEN_TRIAL * self._dearest_call, _DOLLARS_FOR_AN_UNSEEN_TRIAL)
        # Those that overtook the oldest trial in flight say nothing of how dear it will get.
        margin = unseen / (next(iter(self._running.values())).finished_before + 1) ** 2
        return left >= (seen + margin) * (len(self._running) + 1)

    def _refusal(self) -> str:
        totals = self._totals
        each = f"a trial costs about ${self.mean_cost:.4f}, " * bool(self.finished)
        return (
            f"${totals.spent:.4f} is spent, {each}and --claw-max-cost is ${totals.max_cost:g}. "
            "Name a higher one to go on."
        )
