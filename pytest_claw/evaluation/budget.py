"""Decides which trials may start under `--claw-max-cost`, so that the money buys finished trials.

The controller has the only one. The limit on single calls is in `RunControl.admit`.
"""

from collections.abc import Iterable, Iterator

from pytest_claw.control import MayStart, RunControl, Stop

_CALLS_IN_AN_UNSEEN_TRIAL = 500
"""Far above the usual, since calls get dearer as a conversation grows."""
_ROUNDING = 1e-9


class Budget:
    """Not thread-safe. Trials are named by node id, and workers by xdist's id."""

    def __init__(self, totals: RunControl, begun: Iterable[str] = ()) -> None:
        """`begun` are the trials that were paid for before, wholly or in part."""
        self.finished = 0
        self.waiting: dict[str, str] = {}
        """The trial that each worker asks to start."""
        self._totals = totals
        self._begun = set(begun)
        self._running: dict[str, str] = {}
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
        for nodeid in [nodeid for nodeid, owner in self._running.items() if owner == worker]:
            del self._running[nodeid]
            self._begun.add(nodeid)

    def answers(self) -> Iterator[tuple[str, MayStart | Stop]]:
        """The workers that need wait no longer, each with what to tell it."""
        for worker, nodeid in sorted(self.waiting.items(), key=lambda w: w[1] not in self._begun):
            if self._covers(nodeid):
                self._running[nodeid] = worker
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
        if self.finished:
            # Cheap trials finish first, so the mean of the finished ones alone is too low.
            each = (self._cost_of_finished + self._cost_of_running) / self.finished
        elif self._dearest_call:
            each = max(_CALLS_IN_AN_UNSEEN_TRIAL * self._dearest_call, self._cost_of_running)
        else:
            return False
        return left >= each * (len(self._running) + 1)

    def _refusal(self) -> str:
        totals = self._totals
        each = f"a trial costs about ${self.mean_cost:.4f}, " * bool(self.finished)
        return (
            f"${totals.spent:.4f} is spent, {each}and --claw-max-cost is ${totals.max_cost:g}. "
            "Name a higher one to go on."
        )
