"""The controller's hooks for an open run: its header, budget, summary and exit status."""

from collections.abc import Generator
from typing import Any

import pytest

from pytest_claw.control import Spend, Stop
from pytest_claw.errors import InputError
from pytest_claw.evaluation.budget import Budget
from pytest_claw.evaluation.estimate import estimate_cost
from pytest_claw.evaluation.run import Run
from pytest_claw.evaluation.terminal import Outcome, header_lines
from pytest_claw.plugin import options
from pytest_claw.plugin.paths import mode_of
from pytest_claw.plugin.progress import Progress
from pytest_claw.plugin.reports import LeanReports
from pytest_claw.plugin.termination import Termination
from pytest_claw.remote.admission import WorkerPlan
from pytest_claw.remote.channel import ControllerChannel
from pytest_claw.remote.file_server import RunFileServer
from pytest_claw.reporting.figures.gate import check_can_gate, objections


class ResultHooks:
    def __init__(
        self,
        config: pytest.Config,
        channel: ControllerChannel,
        plan: WorkerPlan,
        uncollected: list[pytest.CollectReport],
    ) -> None:
        self._config = config
        self._channel = channel
        self._keys = plan.keys
        self._uncollected = uncollected
        self._other_failures = False
        self._minimum: float | None = options.value(config, "fail_under")
        self._outcome: Outcome | None = None
        self.run = run = self._open(plan)
        if channel.has_remote_workers:
            channel.file_server = RunFileServer(run.folder, run.manifest)
        channel.totals.max_cost = run.manifest.max_cost
        channel.receive(Spend(run.ownership.spent()))
        mode = mode_of(config)
        begun = (nodeid for nodeid, key in self._keys.items() if key in mode.begun)
        channel.budget = Budget(channel.totals, begun)
        Termination.install(config)
        channel.on_spend = run.ownership.record_spending
        config.pluginmanager.register(self, "claw-results")
        config.pluginmanager.register(LeanReports(self._keys), "claw-reports")
        if terminal := config.pluginmanager.getplugin("terminalreporter"):
            estimate = None
            if mode.runs_agents:
                estimate = estimate_cost(run.folder, run.manifest, resumed=mode.reopens)
            for line in header_lines(run.manifest, run.folder.path, mode.name, estimate):
                terminal.write_line(line)
            progress = Progress(terminal, channel, len(self._keys))
            config.pluginmanager.register(progress, "claw-progress")

    def _open(self, plan: WorkerPlan) -> Run:
        selected = plan.manifest
        try:
            if getattr(self._config.option, "dist", "no") == "each":
                raise InputError("--dist=each would run every trial once per worker. Leave it out.")
            if self._minimum is not None:
                check_can_gate(selected)
            return Run(mode_of(self._config), selected, self._config.add_cleanup)
        except (InputError, OSError) as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        trial = getattr(report, "claw", None)
        if trial:
            with self._channel.changing_budget() as budget:
                budget.note_end(report.nodeid, trial["cost"], trial["score"] is not None)
        if report.failed and not (trial and trial["status"] == "failed"):
            self._other_failures = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: Any) -> tuple[str, str, Any] | None:
        trial = getattr(report, "claw", None)
        if report.when == "lost":
            return "", "", ""
        if trial and report.when == "trial":
            return "error", "E", "ERROR"
        return None

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt:
            self._channel.receive(Stop("It was interrupted."))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        outcome = self._outcome = self.run.close(self._channel.totals)
        outcome.needs_money |= self._channel.is_out_of_money
        if self._minimum is not None:
            outcome.gate = objections(outcome.summary, self._minimum) or self._other_objections()
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and not self.run.manifest.plan:
            session.exitstatus = pytest.ExitCode.OK  # An empty shard.
        if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            session.exitstatus = self._exit_status(session, outcome)
        self._config.hook.pytest_claw_run_finished(
            config=self._config, folder=self.run.folder.path, summary=outcome.summary
        )

    def _other_objections(self) -> list[str]:
        """The reasons to fail the gate that the summary does not show."""
        found = [
            f"the tasks in {report.fspath} were skipped"
            for report in self._uncollected
            if report.skipped and any((self._config.rootpath / report.fspath).rglob("task.yaml"))
        ]
        if self._other_failures or any(report.failed for report in self._uncollected):
            found.append("pytest reported other failures")
        return found

    def _exit_status(self, session: pytest.Session, outcome: Outcome) -> pytest.ExitCode:
        failed = bool(outcome.gate)
        if outcome.gate is None:
            failed = bool(session.exitstatus) or self.run.has_unselected_failures()
        unsound = not outcome.summary["complete"] or outcome.stop_reason
        return pytest.ExitCode.TESTS_FAILED if failed or unsound else pytest.ExitCode.OK

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        # After pytest's list of failures, which can be long: the tables are what people wait for.
        yield
        if self._outcome:
            terminalreporter.write_sep("=", "claw results", bold=True)
            self._outcome.write(terminalreporter, remote=self._channel.has_remote_workers)
