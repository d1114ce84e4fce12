"""A status line under pytest's dots, since minutes can pass between two of them."""

import os
import threading
import time
from collections import Counter
from collections.abc import Generator
from datetime import timedelta

import pytest

from pytest_claw.plugin.versions import is_terminal
from pytest_claw.remote.channel import ControllerChannel

_ERASE_BELOW = "\x1b[J"
# Down a line (scrolling if need be), save the column, write, restore it, and up again.
_ON_NEXT_LINE = "\x1bD\x1b7\r\x1b[2K\x1b[2m{}\x1b[0m\x1b8\x1bM"


class Progress:
    def __init__(
        self, terminal: pytest.TerminalReporter, channel: ControllerChannel, planned: int
    ) -> None:
        self._channel = channel
        self._planned = planned
        self._counts: Counter[str] = Counter()
        self._scores = 0.0
        self._began = time.monotonic()
        self._lock = threading.RLock()
        self._done = threading.Event()
        self._screen: int | None = None
        option = terminal.config.option
        if option.verbose <= 0:
            # Trials end out of order, which would print a file name before every dot.
            terminal.showfspath = False
        chatty = option.capture == "no" or getattr(option, "usepdb", False)
        if (
            is_terminal(terminal)
            and os.isatty(1)
            and os.environ.get("TERM") != "dumb"
            and not chatty
        ):
            self._screen = os.dup(1)  # Pytest redirects the original while it captures.
            threading.Thread(target=self._tick, daemon=True).start()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logstart(self) -> Generator[None]:
        yield from self._while_hidden()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        if trial := getattr(report, "claw", None):
            self._counts[trial["status"]] += 1
            self._scores += trial["score"] or 0
        yield from self._while_hidden()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logfinish(self) -> Generator[None]:
        yield from self._while_hidden()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        self._end()
        yield

    def _while_hidden(self) -> Generator[None]:
        with self._lock:
            self._write(_ERASE_BELOW)
            yield
            if self._counts.total() >= self._planned:
                self._end()
            self._draw()

    def _end(self) -> None:
        with self._lock:
            self._write(_ERASE_BELOW)
            self._done.set()
            if self._screen is not None:
                os.close(self._screen)
                self._screen = None

    def _tick(self) -> None:
        while not self._done.wait(0.5):
            with self._lock:
                self._draw()

    def _draw(self) -> None:
        if self._screen is None:
            return
        counts, finished = self._counts, self._counts.total()
        scored = counts["passed"] + counts["failed"]
        parts = [
            str(timedelta(seconds=int(time.monotonic() - self._began))),
            f"{finished}/{self._planned} trials",
            f"{max(len(self._channel.started) - finished, 0)} running",
            f"{counts['passed']} passed" * bool(scored),
            f"mean score {100 * self._scores / scored:.1f}" if scored else "",
            f"{counts['errored']} errored" * bool(counts["errored"]),
            f"${self._channel.totals.spent:.2f}" * bool(self._channel.totals.spent),
        ]
        width = os.get_terminal_size(self._screen).columns or 80
        self._write(_ON_NEXT_LINE.format(" | ".join(filter(None, parts))[: width - 1]))

    def _write(self, text: str) -> None:
        if self._screen is not None:
            os.write(self._screen, text.encode())
