"""The hooks of the process that the user started. Every pytest run loads these."""

from collections.abc import Generator
from functools import cached_property
from typing import TYPE_CHECKING

import pytest

from pytest_claw.plugin import options

if TYPE_CHECKING:
    from pytest_claw.plugin.results import ResultHooks
    from pytest_claw.plugin.workers import WorkerHooks
    from pytest_claw.remote.admission import WorkerPlan
    from pytest_claw.remote.channel import ControllerChannel


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._uncollected: list[pytest.CollectReport] = []
        self._results: ResultHooks | None = None
        self._workers: WorkerHooks | None = None
        # Beside -n, or without --dist, xdist silently ignores --tx and runs all trials here.
        if getattr(config.known_args_namespace, "tx", None) and options.any_given(config):
            if config.option.numprocesses:
                raise pytest.UsageError(
                    "-n would replace --tx. For local workers, add --tx='4*popen'."
                )
            if config.option.dist == "no":
                config.option.dist = "load"

    @cached_property
    def channel(self) -> "ControllerChannel":
        from pytest_claw.remote.channel import ControllerChannel

        return ControllerChannel(self._open_run)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if self._config.pluginmanager.hasplugin("dsession"):
            from pytest_claw.plugin.workers import WorkerHooks

            self._workers = WorkerHooks(session, self.channel)
            self._config.pluginmanager.register(self._workers, "claw-workers")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._uncollected.append(report)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        if self._config.pluginmanager.hasplugin("claw-trials"):
            from pytest_claw.remote.channel import LOCAL

            self.channel.admit_local(LOCAL)
        result = yield
        ran_no_trials = self._results is None and not self._config.option.collectonly
        if ran_no_trials and options.value(self._config, "fail_under") is not None:
            raise pytest.UsageError("--claw-fail-under: no trial ran, so there is nothing to gate.")
        return result

    def _open_run(self, plan: "WorkerPlan") -> None:
        from pytest_claw.plugin.results import ResultHooks

        self._results = ResultHooks(self._config, self.channel, plan, self._uncollected)
        if self._workers:
            from pytest_claw.plugin.lost_trials import LostTrials

            lost = LostTrials(
                self._config, self.channel, self._workers.xdist, plan, self._results.run
            )
            self._config.pluginmanager.register(lost, "claw-lost-trials")
