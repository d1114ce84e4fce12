"""Answers a trial's model requests from saved events, for as long as the requests match.

That continues a trial that was cut short, and replays a finished one. The agent and its tools
really run again, which rebuilds the services and the sandbox.
"""

import json
from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from pytest_claw.errors import Outage
from pytest_claw.evidence.events import AttemptStarted, CallFinished, Event, ModelAsked, Role
from pytest_claw.evidence.trace import Call
from pytest_claw.trial.volatile import masker, times_in

_CONTEXT_CHARACTERS = 60

Parts = list[str]
"""A request as text: its settings, and then each of its messages."""


class SavedRequest(NamedTuple):
    parts: Parts
    event: ModelAsked


class Playback:
    """Not thread-safe. With `strict`, a request that has no saved reply errors the trial."""

    def __init__(self, events: Sequence[Event], *, strict: bool = False) -> None:
        earlier = (day for e in events if isinstance(e, AttemptStarted) for day in e.days)
        self.days = sorted({*earlier, date.today().isoformat()})
        self.unused = self.saved = sum(isinstance(event, ModelAsked) for event in events)
        self.events = events
        self._strict = strict
        self._earlier_wording: dict[str, str] = {}
        self._outdated: set[str] = set()

    def match(self, role: Role, parts: Parts) -> SavedRequest | None:
        """Takes the saved request that is the same but for timestamps and the like."""
        matches = self._requests.get((role, *map(self._mask, parts))) if self.unused else None
        if not matches:
            if self._strict:
                raise Outage(self._first_difference(role, parts))
            return None
        saved = matches.popleft()
        self.unused -= 1
        pairs = zip(parts, saved.parts, strict=True)
        self._earlier_wording |= {_text(new): _text(old) for new, old in pairs if new != old}
        return saved

    def as_before(self, call: Call) -> Call:
        """The saved outcome of a call, if the new one differs only in timestamps and the like.

        Any other difference means that the state is not the same, so the agent must see it.
        """
        saved = self._calls.get(self._call_key(call)) if self.saved else None
        if not saved:
            return call
        before = saved.popleft()
        if before.response != call.response and not self._strict:
            old, new = (times_in(_response_text(each), self.days) for each in (before, call))
            self._outdated |= old - new
        return before

    def outdated_in(self, args: dict[str, Any]) -> str | None:
        """A timestamp in these arguments that the agent was shown in place of the present one."""
        text = json.dumps(args, default=str) if self._outdated else ""
        return min((time for time in self._outdated if time in text), default=None)

    def reworded(self, value: Any) -> Any:
        """A request's JSON with the timestamps that the model saw before, in place of new ones."""
        if not self._earlier_wording:
            return value
        if isinstance(value, dict):
            return {key: self.reworded(entry) for key, entry in value.items()}
        if isinstance(value, list):
            return [self.reworded(entry) for entry in value]
        return self._earlier_wording.get(value, value) if isinstance(value, str) else value

    @cached_property
    def _mask(self) -> Any:
        return masker(self.days)

    @cached_property
    def _requests(self) -> dict[tuple[str, ...], deque[SavedRequest]]:
        requests: defaultdict[tuple[str, ...], deque[SavedRequest]] = defaultdict(deque)
        latest: dict[Role, list[str]] = {}
        for event in self.events:
            if isinstance(event, ModelAsked):
                parts = latest.get(event.role, [])[: event.kept] + event.added
                latest[event.role] = parts
                requests[event.role, *map(self._mask, parts)].append(SavedRequest(parts, event))
        return requests

    @cached_property
    def _calls(self) -> dict[str, deque[Call]]:
        calls: defaultdict[str, deque[Call]] = defaultdict(deque)
        for event in self.events:
            if isinstance(event, CallFinished):
                calls[self._call_key(event.call)].append(event.call)
        return calls

    def _call_key(self, call: Call) -> str:
        asked = json.dumps([call.tool, call.args, call.status, call.injected, call.images])
        return asked + str(self._mask(_response_text(call)))

    def _first_difference(self, role: Role, parts: Parts) -> str:
        new = [role, *map(self._mask, parts)]
        unused = [list(key) for key, left in self._requests.items() if left and key[0] == role]
        request = f"The {role}'s request {self.saved - self.unused + 1}"
        if not unused:
            return f"{request} is not in the recording. Record the run anew."
        old = max(unused, key=lambda key: shared_start(key, new))
        place = shared_start(old, new)
        before, now = (each[place] if place < len(each) else "(nothing)" for each in (old, new))
        start = max(shared_start(before, now) - _CONTEXT_CHARACTERS, 0)
        before, now = (text[start : start + 3 * _CONTEXT_CHARACTERS] for text in (before, now))
        where = f"message {place - 1}" if place > 1 else "its tools or settings"
        return (
            f"{request} differs from the recording, in {where}. Record the run anew.\n"
            f"recorded: {before!r}\nnow:      {now!r}"
        )


def shared_start(first: Sequence[Any], second: Sequence[Any]) -> int:
    """The length of the start that two sequences have in common."""
    if first == second[: len(first)]:
        return len(first)
    pairs = enumerate(zip(first, second, strict=False))
    return next((n for n, (one, other) in pairs if one != other), min(len(first), len(second)))


def part(role: str, text: str) -> str:
    return f"{role}: {text}"


def _response_text(call: Call) -> str:
    # As JSON, a line break before a timestamp would be the letter n.
    return json.dumps(call.response).replace("\\n", "\n")


def _text(part: str) -> str:
    return part.partition(": ")[2]
