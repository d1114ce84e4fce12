"""A status line under pytest's dots, since minutes can pass between two of them."""

import os
import threading
import time
from collections import Counter
from collections.abc import Generator, Sized
from datetime import timedelta

from pytest_claw.control import RunControl
from pytest_claw.evaluation.budget import Budget
from pytest_claw.evaluation.estimate import FEWEST_TRIALS

_ERASE_BELOW = "\x1b[J"
# Down a line (scrolling if need be), save the column, write, restore it, and up again.
_ON_NEXT_LINE = "\x1bD\x1b7\r\x1b[2K\x1b[2m{}\x1b[0m\x1b8\x1bM"


class StatusLine:
    def __init__(
        self, totals: RunControl, budget: Budget, started: Sized, planned: int, *, visible: bool
    ) -> None:
        self.levels: dict[str, int] = {}
        self._budget = budget
        self._totals = totals
        self._started = started
        self._planned = planned
        self._counts: Counter[str] = Counter()
        self._scores = 0.0
        self._began = time.monotonic()
        self._lock = threading.RLock()
        self._done = threading.Event()
        self._screen: int | None = None
        if visible and os.isatty(1) and os.environ.get("TERM") != "dumb":
            self._screen = os.dup(1)  # Pytest redirects the original while it captures.
            threading.Thread(target=self._tick, daemon=True).start()

    @property
    def is_shown(self) -> bool:
        return self._screen is not None

    def count(self, status: str, score: float | None) -> None:
        self._counts[status] += 1
        self._scores += score or 0

    def while_hidden(self) -> Generator[None]:
        """Erases the line, yields so that others can print, and draws it again."""
        with self._lock:
            self._write(_ERASE_BELOW)
            yield
            if self._counts.total() >= self._planned:
                self.end()
            self._draw()

    def end(self) -> None:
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
            *(f"waiting: {hold.label} is down" for hold in list(self._totals.holds.values())),
            f"{finished}/{self._planned} trials",
            f"{max(len(self._started) - finished, 0)} running",
            f"concurrency {sum(self.levels.copy().values())}" * bool(self.levels),
            f"{counts['passed']} passed" * bool(scored),
            f"mean score {100 * self._scores / scored:.1f}" if scored else "",
            f"{counts['errored']} errored" * bool(counts["errored"]),
            self._cost(),
        ]
        width = os.get_terminal_size(self._screen).columns or 80
        self._write(_ON_NEXT_LINE.format(" | ".join(filter(None, parts))[: width - 1]))

    def _cost(self) -> str:
        spent, budget = self._totals.spent, self._budget
        text = f"${spent:.2f}" * bool(spent)
        if spent and budget.finished >= FEWEST_TRIALS:
            text += f" of about ${max(budget.mean_cost * self._planned, spent):.2f}"
        return text + " (budget-limited)" * bool(spent and budget.waiting)

    def _write(self, text: str) -> None:
        if self._screen is not None:
            os.write(self._screen, text.encode())
