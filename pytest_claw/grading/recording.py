"""Records what a rubric item reads while it runs, as the evidence for its score."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from pytest_claw.errors import ClawError, Outage
from pytest_claw.grading.undo import UndoLog

MAX_NOTE_CHARACTERS = 4000
MAX_NOTES = 50

Value = TypeVar("Value")


class _Verdict(Protocol):
    used: bool


@dataclass
class Recording:
    evidence: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    verdicts: list[_Verdict] = field(default_factory=list)
    unscorable: ClawError | None = None
    """A task error or an outage, kept in case the item swallows the exception."""
    blind_spot: str | None = None
    """Why what the item read may be incomplete."""
    doubts: list[str] = field(default_factory=list)
    waits: int = 0
    """How many requests to the judge or a sandbox are under way. They have limits of their own."""
    used_a_sandbox: bool = False
    judged: bool = False
    """Whether the judge was asked, even if that made no Verdict."""
    undo_log: UndoLog | None = None
    """Set only while an item runs. A fixture's changes are kept, since the items need them."""
    tracked: dict[int, Any] = field(default_factory=dict)
    """The data that a fixture has read, by id."""

    def include(self, other: "Recording") -> None:
        self.evidence |= other.evidence
        self.verdicts += other.verdicts
        self.unscorable = self.unscorable or other.unscorable
        self.blind_spot = self.blind_spot or other.blind_spot
        self.doubts = self.doubts + other.doubts
        self.judged |= other.judged
        self.tracked |= other.tracked


_current: ContextVar[Recording] = ContextVar("recording")


@contextmanager
def recording() -> Iterator[Recording]:
    token = _current.set(Recording())
    try:
        yield _current.get()
    finally:
        _current.reset(token)


def current() -> Recording:
    """The running item's or fixture's recording. Elsewhere, a new one that nobody reads."""
    return _current.get(None) or Recording()


def note(source: str, value: Any, images: Sequence[str] = ()) -> None:
    evidence = current().evidence
    if len(evidence) >= MAX_NOTES:
        return
    text = shorten(as_text(value), MAX_NOTE_CHARACTERS)
    entry: dict[str, Any] = {"source": shorten(source, 300), "text": text}
    evidence[source, text] = entry | {"images": list(images)} if images else entry


def doubt(cause: str) -> None:
    """Has the trial graded in doubt."""
    current().doubts.append(cause)


def track_changes(value: Value) -> Value:
    """Returns `value`, and has any change that an item makes to it undone when the item ends."""
    read = current()
    if read.undo_log:
        read.undo_log.add(value)
    else:
        read.tracked[id(value)] = value
    return value


def unscorable(error: ClawError) -> ClawError:
    """Marks the trial as errored, even if the item catches this: `raise unscorable(error)`."""
    current().unscorable = current().unscorable or error
    return error


@contextmanager
def waiting(*, for_sandbox: bool = True) -> Iterator[None]:
    """Marks a wait, which is not the item's time. An outage errors the trial even if caught."""
    read = current()
    read.waits += 1
    read.used_a_sandbox |= for_sandbox
    try:
        yield
    except Outage as outage:
        unscorable(outage)
        raise
    finally:
        read.waits -= 1


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return vars(value) if hasattr(value, "__dataclass_fields__") else str(value)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text):,} characters in all]"
