"""A plugin for `controller.py`: what the controller's own process spends, phase by phase."""

import json
import os
import resource
import time
from pathlib import Path

import pytest

from pytest_claw.control import Stop


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Probe(config))


class Probe:
    def __init__(self, config):
        self._config = config
        self._bytes = 0
        self._trials = 0
        self._marks = {}

    def _mark(self, name):
        self._marks.setdefault(name, {"cpu": time.process_time(), "bytes": self._bytes})

    def pytest_xdist_newgateway(self, gateway):
        read = gateway._io._read

        def counting(size):
            self._bytes += size
            return read(size)

        gateway._io._read = counting

    @pytest.hookimpl(trylast=True)
    def pytest_xdist_node_collection_finished(self):
        self._marks.pop("begun", None)
        self._mark("begun")

    def pytest_runtest_logfinish(self):
        self._trials += 1
        if self._trials == int(os.environ["STOP_AFTER"]):
            self._config.pluginmanager.getplugin("claw-controller").channel.receive(
                Stop("Measured.")
            )

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self):
        self._mark("ended")

    def pytest_unconfigure(self):
        self._mark("closed")
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        figures = self._marks | {"trials": self._trials, "megabytes": megabytes}
        Path("probe.json").write_text(json.dumps(figures))
