"""Notes what a rubric item reads while it runs, with no effort from its author."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from pytest_claw.errors import ClawError
from pytest_claw.grading.copies import Copies

if TYPE_CHECKING:
    from pytest_claw.grading.judge import Verdict

MAX_NOTE_CHARACTERS = 4000
MAX_NOTES = 50

Value = TypeVar("Value")


@dataclass
class Recording:
    evidence: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    verdicts: list["Verdict"] = field(default_factory=list)
    fault: ClawError | None = None
    """A task error or an outage, kept in case the item swallows the exception."""
    blind_spot: str | None = None
    """Why what the item read may be incomplete."""
    copies: Copies | None = None
    """Only an item has them. Fixtures share the originals, and items get copies of their values."""
    took_data: bool = False

    def include(self, other: "Recording") -> None:
        self.evidence |= other.evidence
        self.verdicts += other.verdicts
        self.fault = self.fault or other.fault
        self.blind_spot = self.blind_spot or other.blind_spot
        self.took_data |= other.took_data


_current: ContextVar[Recording] = ContextVar("recording")


@contextmanager
def recording() -> Iterator[Recording]:
    token = _current.set(Recording())
    try:
        yield _current.get()
    finally:
        _current.reset(token)


def current() -> Recording:
    """Outside an item, as in an ordinary test, notes go nowhere."""
    return _current.get(None) or Recording()


def note(source: str, value: Any, images: Sequence[str] = ()) -> None:
    evidence = current().evidence
    if len(evidence) >= MAX_NOTES:
        return
    text = shorten(as_text(value), MAX_NOTE_CHARACTERS)
    entry: dict[str, Any] = {"source": shorten(source, 300), "text": text}
    evidence[source, text] = entry | {"images": list(images)} if images else entry


def own(value: Value) -> Value:
    """Data for the reader to keep: an item may sort it or pop from it."""
    read = current()
    read.took_data = True
    return read.copies.of(value) if read.copies else value


def fault(error: ClawError) -> ClawError:
    """Use as `raise fault(error)`."""
    current().fault = current().fault or error
    return error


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
