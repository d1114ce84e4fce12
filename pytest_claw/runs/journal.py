"""A trial's events on disk, one JSON line each, so that a kill loses only the call in flight.

Each attempt at a trial appends to `journal.jsonl`. Once the evidence is saved, only the events that
a replay needs are kept, compressed, as the trial's recording.
"""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import get_args

from pytest_claw.evidence.events import AttemptStarted, CallFinished, Event, ModelAsked, Recorder
from pytest_claw.evidence.records import from_json
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.files import write_bytes

JOURNAL, RECORDING = "journal.jsonl", "recording.jsonl.gz"
MAX_RECORDING_BYTES = 2**30

_KINDS = {kind.__name__: kind for kind in get_args(Event)}
_encode = json.JSONEncoder(default=vars, separators=(",", ":"), check_circular=False).encode


class Journal:
    """Writes one attempt. `send` also gets the lines, whenever they hold a paid reply."""

    def __init__(self, folder: Path, send: Callable[[bytes], None] | None = None) -> None:
        self._folder = folder
        self._send = send
        self._unsent: list[bytes] = []
        self._recording: list[bytes] = []
        self._has_replies = False
        self._file: int | None = os.open(
            folder / JOURNAL, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666
        )

    def append(self, events: Sequence[Event]) -> None:
        # Each line starts with its line break, which also ends a line that a kill has torn.
        lines = [f"\n{_encode([type(event).__name__, event])}".encode() for event in events]
        for event, line in zip(events, lines, strict=True):
            if isinstance(event, AttemptStarted | ModelAsked | CallFinished):
                self._recording.append(line)
        asked = [event for event in events if isinstance(event, ModelAsked)]
        self._has_replies |= bool(asked)
        try:
            self._write(b"".join(lines), paid=any(not event.reused for event in asked))
        except OSError:
            # Raised here, it would be taken for the agent's crash. Saving the evidence reports it.
            self.close()

    def save_recording(self) -> None:
        if self._has_replies:
            content = gzip.compress(b"".join(self._recording), compresslevel=1, mtime=0)
            write_bytes(self._folder / RECORDING, content)

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            os.close(file)

    def _write(self, content: bytes, paid: bool) -> None:
        if self._file is None:
            return
        os.write(self._file, content)
        if self._send:
            self._unsent.append(content)
            if paid:
                self._send(b"".join(self._unsent))
                self._unsent.clear()


def last_paid_attempt(attempts: list[list[Event]]) -> list[Event]:
    """The events to continue from. An attempt that only reused replies may lack some of them."""
    paid = (
        attempt
        for attempt in reversed(attempts)
        if any(isinstance(event, ModelAsked) and not event.reused for event in attempt)
    )
    return next(paid, [])


def trace_so_far(attempts: list[list[Event]]) -> TraceRecord | None:
    """The trace of a trial that is running, or that was cut short."""
    if not attempts:
        return None
    recorder = Recorder()
    with suppress(IndexError):  # A damaged line held the start of a call.
        recorder.record(*attempts[-1])
    return recorder.trace


def read_recording(folder: Path) -> list[Event]:
    """No events if the recording is missing or damaged."""
    try:
        with gzip.open(folder / RECORDING) as file:
            return list(_events(file.read(MAX_RECORDING_BYTES)))
    except (OSError, EOFError, zlib.error):
        return []


def read_attempts(folder: Path) -> list[list[Event]]:
    """The journal's events, by attempt."""
    attempts: list[list[Event]] = []
    with suppress(FileNotFoundError):
        for event in _events((folder / JOURNAL).read_bytes()):
            if isinstance(event, AttemptStarted) or not attempts:
                attempts.append([])
            attempts[-1].append(event)
    return attempts


def _events(content: bytes) -> Iterator[Event]:
    for line in content.splitlines():
        with suppress(ValueError, KeyError, TypeError):
            name, fields = json.loads(line)
            yield from_json(_KINDS[name], fields)
