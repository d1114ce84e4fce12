"""Shrinks the reports of trials, since pytest keeps every report until the run ends."""

import sys
from collections.abc import Container, Generator

import pytest


class LeanReports:
    """Makes a trial's three reports share the values that are equal."""

    def __init__(self, trials: Container[str]) -> None:
        self._trials = trials
        self._latest: dict[str, pytest.TestReport] = {}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        yield
        if report.nodeid not in self._trials:
            return
        if hasattr(report, "node"):
            _intern_names(report)
        if earlier := self._latest.pop(report.nodeid, None):
            fields = vars(report)
            for name, value in vars(earlier).items():
                if name in fields and fields[name] == value:
                    fields[name] = value
        if report.when != "teardown":
            self._latest[report.nodeid] = report


def _intern_names(report: pytest.TestReport) -> None:
    """Shares the names in a report. From an xdist worker, each arrives as a new string."""
    report.keywords = {sys.intern(name): value for name, value in report.keywords.items()}
    report.__dict__ = {sys.intern(name): value for name, value in vars(report).items()}
