"""Pytest keeps every report until the run ends, so those of trials are made to take less room."""

import sys
from collections.abc import Container, Generator

import pytest


class LeanReports:
    """A trial's three reports repeat each other. They lose nothing by sharing what is equal."""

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
    """From an xdist worker, every name arrives as a string of its own."""
    report.keywords = {sys.intern(name): value for name, value in report.keywords.items()}
    report.__dict__ = {sys.intern(name): value for name, value in vars(report).items()}
