"""The run's owner: one per run, in the process that the user started."""

import math
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from pytest_claw.errors import InputError
from pytest_claw.plugin import options
from pytest_claw.plugin.announcement import Announcement
from pytest_claw.plugin.launch import Launch
from pytest_claw.plugin.link import Hub
from pytest_claw.plugin.progress import Progress
from pytest_claw.plugin.reports import LeanReports
from pytest_claw.plugin.terminal import Closing, header_lines
from pytest_claw.remote.file_server import RunFileServer
from pytest_claw.reporting.figures.gate import check_can_gate, objections
from pytest_claw.reporting.figures.summary import summarise
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.ownership import Ownership, refuse_if_used
from pytest_claw.runs.reopening import reopened
from pytest_claw.runs.result import TrialResult
from pytest_claw.sandbox.select import clean_up


class Controller:
    def __init__(self, config: pytest.Config, hub: Hub, announced: Announcement) -> None:
        self._config = config
        self._hub = hub
        self._launch = Launch.of(config)
        self._run = RunFolder(Path(self._launch.folder))
        self._selected = announced.manifest
        self._keys = announced.keys
        self._reported: set[str] = set()
        self._other_failures = False
        self._halted = False
        self._minimum: float | None = options.value(config, "fail_under")
        self._closing: Closing | None = None
        try:
            if getattr(config.option, "dist", "no") == "each":
                raise InputError("--dist=each would run every trial once per worker. Leave it out.")
            if self._minimum is not None:
                check_can_gate(self._selected)
            self._manifest = self._open()
        except (InputError, OSError) as error:
            raise pytest.UsageError(str(error)) from None
        config.pluginmanager.register(self, "claw-controller")
        config.pluginmanager.register(LeanReports(self._keys), "claw-reports")
        if terminal := config.pluginmanager.getplugin("terminalreporter"):
            for line in header_lines(self._manifest, self._run.path, self._launch.mode):
                terminal.write_line(line)
            progress = Progress(terminal, hub, len(self._keys))
            config.pluginmanager.register(progress, "claw-progress")

    def _open(self) -> Manifest:
        folder, manifest = self._run.path, self._selected
        if saved := self._launch.saved:
            manifest = reopened(saved, manifest, regrade=self._launch.mode == "regrade")
        else:
            refuse_if_used(folder)
        ownership = Ownership(folder)
        self._config.add_cleanup(ownership.release)
        if saved:
            if self._run.manifest() != saved:
                raise InputError(f"{folder} was changed by another process. Try again.")
            ownership.remove_scraps()
            self._clean_up_sandboxes()
            # Until this run ends, the old summary would pass for its outcome.
            (folder / "summary.json").unlink(missing_ok=True)
        else:
            refuse_if_used(folder)
        if folder.parent.parent.name == ".claw":
            (folder.parent.parent / ".gitignore").write_text("*\n")
        self._run.save_manifest(manifest)
        if self._config.pluginmanager.hasplugin("claw-hosts"):
            self._hub.depot = RunFileServer(self._run, manifest)
        self._hub.budget = math.inf if manifest.max_cost is None else manifest.max_cost
        self._hub.receive(("spend", ownership.spent()))
        self._hub.on_spend = ownership.record_spending
        return manifest

    def _clean_up_sandboxes(self) -> None:
        for name in {self._selected.sandbox, *self._selected.other_sandboxes}:
            clean_up(name, self._selected.id)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        trial = getattr(report, "claw", None)
        if trial:
            self._reported.add(report.nodeid)
        if report.failed and not (trial and trial["status"] == "failed"):
            self._other_failures = True
        yield
        # xdist lets workers finish their queues after -x, which here would cost money.
        workers = self._config.pluginmanager.getplugin("dsession")
        if workers and report.failed and not self._halted:
            failures = workers.countfailures + 1
            if workers.maxfail and failures >= workers.maxfail:
                self._halted = True
                self._hub.receive(("halt", f"stopping after {failures} failures"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: Any) -> tuple[str, str, Any] | None:
        trial = getattr(report, "claw", None)
        if report.when == "lost":
            return "", "", ""
        if trial and report.when == "trial":
            return "error", "E", "ERROR"
        return None

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        """xdist knows of one test per worker, so the other trials in flight are reported here."""
        if not error or self._hub.stop_reason:
            return
        worker = node.gateway.id
        for nodeid, owner in list(self._hub.started.items()):
            if owner == worker and nodeid not in self._reported:
                self._report_lost(nodeid, node)

    def _report_lost(self, nodeid: str, node: Any) -> None:
        key, grading = self._keys[nodeid], self._manifest.grading
        reason = f"{self._hub.names[node.gateway.id]} died while this trial was running."
        saved = self._run.trial(key).result()
        if not (saved and saved.scored and saved.grading == grading):
            with suppress(OSError):
                lost = TrialResult(*key, status="errored", reason=reason, grading=grading)
                self._run.trial(key).save_result(lost)
        path, _, name = nodeid.partition("::")
        when: Any = "trial"
        extra: Any = {"node": node, "claw": {"status": "errored", "score": None}}
        report = pytest.TestReport(nodeid, (path, 0, name), {}, "failed", reason, when, **extra)
        self._config.hook.pytest_runtest_logreport(report=report)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        if crashitem in self._keys:
            report.outcome, report.when, report.longrepr = "passed", "lost", None
            if crashitem not in self._hub.started and not self._hub.stop_reason:
                with suppress(NotImplementedError):
                    sched.mark_test_pending(crashitem)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt:
            self._hub.receive(("stop", "It was interrupted."))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._clean_up_sandboxes()
        closing = self._closing = Closing(self._run.path, self._hub.stop_reason)
        closing.shard = self._manifest.shard
        closing.over_budget = self._hub.spent >= self._hub.budget
        results = closing.watch(self._run.results(self._manifest))
        summary = closing.summary = summarise(self._manifest, results)
        try:
            self._run.save_summary(summary)
        except OSError as error:
            closing.stop_reason = f"{self._run.path} cannot be written: {error.strerror}."
        if self._minimum is not None:
            closing.gate = objections(summary, self._minimum) or self._other_objections()
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and not self._manifest.plan:
            session.exitstatus = pytest.ExitCode.OK  # An empty shard.
        if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            session.exitstatus = self._exit_status(session, closing)
        self._config.hook.pytest_claw_run_finished(
            config=self._config, folder=self._run.path, summary=summary
        )

    def _other_objections(self) -> list[str]:
        """What fails the gate though the summary does not show it."""
        found = [
            f"the tasks in {path} were skipped"
            for path in self._hub.skipped_paths
            if any((self._config.rootpath / path).rglob("task.yaml"))
        ]
        if self._other_failures or self._hub.collection_failed:
            found.append("pytest reported other failures")
        return found

    def _exit_status(self, session: pytest.Session, closing: Closing) -> pytest.ExitCode:
        failed = bool(session.exitstatus if closing.gate is None else closing.gate)
        unsound = not closing.summary["complete"] or closing.stop_reason
        return pytest.ExitCode.TESTS_FAILED if failed or unsound else pytest.ExitCode.OK

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        # After pytest's list of failures, which can be long: the tables are what people wait for.
        yield
        if self._closing:
            self._closing.write(terminalreporter)
