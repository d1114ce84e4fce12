"""Puts tool calls that an agent makes side by side into the order that they had before.

Frameworks run a turn's calls at once. Which comes first then decides what each one reads, and which
meets an injected fault, so another order would not match the saved requests.
"""

import json
import threading
from collections import defaultdict, deque
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pytest_claw.evidence.events import CallFinished, Event, ModelAsked
from pytest_claw.trial.clock import Clock

_PATIENCE_SECONDS = 5.0


@dataclass
class _SavedCall:
    turn: "list[_SavedCall]"
    """The calls of its turn, in the order in which they ended."""
    place: int
    index: int
    """Its place among the trial's calls by their start."""
    started: bool = False
    ended: bool = False

    def is_due(self) -> bool:
        earlier = (other for other in self.turn if other.index < self.index)
        return all(other.ended if other.place < self.place else other.started for other in earlier)


class CallOrder:
    def __init__(self, events: Sequence[Event], tools: Container[str], clock: Clock) -> None:
        self._clock = clock
        self._changed = threading.Condition()
        self._saved: defaultdict[str, deque[_SavedCall]] = defaultdict(deque)
        turn: list[_SavedCall] = []
        for event in events:
            if isinstance(event, ModelAsked):
                turn = []
            elif isinstance(event, CallFinished) and event.call.tool in tools:
                turn.append(saved := _SavedCall(turn, len(turn), event.index))
                self._saved[_key(event.call.tool, event.call.args)].append(saved)

    @contextmanager
    def in_turn(self, tool: str, args: dict[str, Any]) -> Iterator[None]:
        """Waits for the calls that came before this one. If they do not come, gives up for good."""
        with self._changed:
            same = self._saved.get(_key(tool, args)) if self._saved else None
            if saved := same.popleft() if same else None:
                self._wait_for(saved)
                saved.started = True
                self._changed.notify_all()
        try:
            yield
        finally:
            if saved:
                with self._changed:
                    saved.ended = True
                    self._changed.notify_all()

    def _wait_for(self, saved: _SavedCall) -> None:
        if not saved.is_due():
            with self._clock.paused():
                if not self._changed.wait_for(saved.is_due, _PATIENCE_SECONDS):
                    self._saved.clear()


def _key(tool: str, args: dict[str, Any]) -> str:
    return json.dumps([tool, args], default=str)
