"""Captures printing and logging per trial, while several trials run in one process."""

import io
import logging
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TextIO

MAX_CHARACTERS = 1_000_000
_FORMAT = "%(levelname)-8s %(name)s:%(filename)s:%(lineno)d %(message)s"
_current: ContextVar["Output"] = ContextVar("output")


class Output:
    def __init__(self) -> None:
        self._streams: defaultdict[str, io.StringIO] = defaultdict(io.StringIO)

    @contextmanager
    def capturing(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def write(self, stream: str, text: str) -> None:
        buffer = self._streams[stream]
        room = MAX_CHARACTERS - buffer.tell()
        if room > 0:
            buffer.write(text if len(text) < room else text[:room] + "\n[cut]\n")

    def take(self) -> dict[str, str]:
        streams, self._streams = self._streams, defaultdict(io.StringIO)
        return {name: buffer.getvalue() for name, buffer in streams.items()}


class _Router:
    def __init__(self, name: str, original: TextIO) -> None:
        self._name = name
        self._original = original

    def write(self, text: str) -> int:
        output = _current.get(None)
        if output is None:
            return self._original.write(text)
        output.write(self._name, text)
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


class _LogRouter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if output := _current.get(None):
            output.write("log", self.format(record) + "\n")


@contextmanager
def routing() -> Iterator[None]:
    streams = sys.stdout, sys.stderr
    handler = _LogRouter()
    handler.setFormatter(logging.Formatter(_FORMAT))
    sys.stdout, sys.stderr = _Router("stdout", sys.stdout), _Router("stderr", sys.stderr)
    logging.getLogger().addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        sys.stdout, sys.stderr = streams
