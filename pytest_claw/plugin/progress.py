"""Keeps the status line up to date, and out of the way of pytest's own output."""

from collections.abc import Generator
from contextlib import nullcontext

import pytest

from pytest_claw.control import Hold
from pytest_claw.evaluation.status_line import StatusLine
from pytest_claw.plugin.versions import is_terminal
from pytest_claw.remote.channel import ControllerChannel


class Progress:
    def __init__(
        self, terminal: pytest.TerminalReporter, channel: ControllerChannel, planned: int
    ) -> None:
        option = terminal.config.option
        if option.verbose <= 0:
            # Trials end out of order, which would print a file name before every dot.
            terminal.showfspath = False
        others_print = option.capture == "no" or getattr(option, "usepdb", False)
        visible = is_terminal(terminal) and not others_print
        self._line = StatusLine(
            channel.totals, channel.budget, channel.started, planned, visible=visible
        )
        self._line.levels = channel.levels
        self._terminal, self._totals = terminal, channel.totals
        self._down: set[str] = set()
        if not self._line.is_shown:
            channel.on_hold = self._say_hold

    def _say_hold(self, hold: Hold) -> None:
        """Without a status line, as in CI, a run that waits would seem to hang."""
        if hold.held != (hold.label in self._down) and not self._totals.stop_reason:
            self._down ^= {hold.label}
            news = "does not answer. Its trials wait for it." if hold.held else "answers again."
            capture = self._terminal.config.pluginmanager.getplugin("capturemanager")
            with capture.global_and_fixture_disabled() if capture else nullcontext():
                self._terminal.write(f"\nclaw: {hold.label} {news}\n", flush=True)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logstart(self) -> Generator[None]:
        yield from self._line.while_hidden()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        if trial := getattr(report, "claw", None):
            self._line.count(trial["status"], trial["score"])
        yield from self._line.while_hidden()

    pytest_runtest_logfinish = pytest_runtest_logstart

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        self._line.end()
        yield
