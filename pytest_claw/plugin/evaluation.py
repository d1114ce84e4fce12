"""The trials' side of a run, in each process that collects them."""

import math
import sys
from collections.abc import Generator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from pytest_claw.control import RunControl
from pytest_claw.errors import InputError, briefly
from pytest_claw.evaluation.roles import ModelRoles
from pytest_claw.plugin import options
from pytest_claw.plugin.announcement import Announcement
from pytest_claw.plugin.flights import Flights
from pytest_claw.plugin.item import TrialItem
from pytest_claw.plugin.launch import Launch, project_folder
from pytest_claw.plugin.link import Event, Link
from pytest_claw.protocols import PROTOCOLS, ScoringProtocol
from pytest_claw.remote.run_folder import RemoteRunFolder
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.result import TrialKey, TrialResult
from pytest_claw.runs.shards import selection, tasks_of_shard
from pytest_claw.task.definition import Task

DEFAULT_CONCURRENCY = 8
_MAX_PROBLEMS = 10
_PROPERTIES = {name: f"claw_{name}" for name in ("score", "completion", "safety", "robustness")}


class Evaluation:
    @staticmethod
    def of(config: pytest.Config) -> "Evaluation":
        evaluation = config.pluginmanager.getplugin("claw-evaluation")
        if not isinstance(evaluation, Evaluation):
            evaluation = Evaluation(config)
            config.pluginmanager.register(evaluation, "claw-evaluation")
        return evaluation

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.launch = Launch.of(config)
        self.settings = self.launch.settings(config)
        self.regrading = self.launch.mode == "regrade"
        self.problems: list[str] = []
        """What is wrong with tasks and settings, to be told in one message."""
        self.control = RunControl(self._budget(), self._publish)
        self._halted: str | None = None
        self._marks: dict[str, pytest.MarkDecorator] = {}
        self.link = Link(config, self._hear)
        self.run = self._spool() if self.link.remote else RunFolder(Path(self.launch.folder))
        self.announcement: Announcement | None = None
        self._shard = None if self.launch.saved else options.value(config, "shard")
        self._in_other_shards: list[TrialItem] = []
        # The controller of remote workers collects too, but only to check them against itself.
        self._runs_trials = not config.pluginmanager.hasplugin("dsession")

    @cached_property
    def cast(self) -> ModelRoles:
        here = self.config.invocation_params.dir
        folders = (here, project_folder(self.config), self.config.rootpath)
        files = (folder / "claw.yaml" for folder in folders)
        return ModelRoles(self.settings, next(filter(Path.is_file, files), None))

    def wants(self, task: str) -> bool:
        return self.launch.saved is None or task in self.launch.saved.tasks

    def protocol_for(self, task: Task) -> ScoringProtocol:
        return PROTOCOLS[self.settings.protocol or task.protocol]

    def trials_for(self, task: Task) -> int:
        if self.launch.saved:
            return self.launch.saved.tasks[task.name].k
        return self.settings.trials or self.protocol_for(task).trials

    def mark(self, name: str) -> pytest.MarkDecorator:
        if name not in self._marks:
            if name != "claw":
                self.config.addinivalue_line("markers", f"{name}: a label of pytest-claw tasks")
            self._marks[name] = getattr(pytest.mark, name)
        return self._marks[name]

    def earlier_result(self, key: TrialKey) -> TrialResult | None:
        """A resume reports finished trials again, so that its exit status covers the whole run."""
        if self.launch.mode != "resume":
            return None
        assert self.launch.saved is not None
        result = self.run.trial(key).result()
        current = result and result.scored and result.grading == self.launch.saved.grading
        return result if current else None

    def heed_stop(self, session: pytest.Session) -> None:
        if self.control.stop_reason:
            session.shouldstop = session.shouldstop or "the run was stopped"
        if self._halted:
            session.shouldfail = session.shouldfail or self._halted

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        # A task that links also lead to runs once, by its real path if that was collected.
        nodes = dict.fromkeys(item.parent for item in items if isinstance(item, TrialItem))
        if not nodes:
            self._explain_no_trials()
        by_folder: dict[Path, object] = {}
        for node in sorted(nodes, key=lambda node: node.path.resolve() != node.path):
            by_folder.setdefault(node.path.parent.resolve(), node)
        repeats = set(nodes) - set(by_folder.values())
        # So does one that --keep-duplicates lists twice: a trial has one folder and one result.
        once = {
            (i.parent, i.key) if isinstance(i, TrialItem) else n: i for n, i in enumerate(items)
        }
        items[:] = [item for item in once.values() if item.parent not in repeats]
        if self.launch.saved:
            planned = set(self.launch.saved.plan)
            items[:] = [i for i in items if isinstance(i, TrialItem) and i.key in planned] or items
        yield
        if self._shard:
            self._keep_shard(items, *self._shard)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        trials = [item for item in session.items if isinstance(item, TrialItem)]
        self._raise_problems()
        if not (trials or self._in_other_shards) or self.config.option.collectonly:
            return
        if sys.exception():
            return
        if session.testsfailed and not self.config.option.continue_on_collection_errors:
            if hasattr(self.config, "workerinput") or not self._runs_trials:
                raise pytest.UsageError("No trial was run, because of the errors above.")
            return
        try:
            manifest = self._manifest(trials)
        except InputError as error:
            self.problems.append(str(error))
        self._raise_problems()
        with_code = self.link.remote or not self._runs_trials
        self.announcement = Announcement.of(manifest, trials, with_code=with_code)
        if self._runs_trials:
            if isinstance(self.run, RemoteRunFolder):
                self.run.tasks = manifest.tasks
            if trials:
                flights = Flights(session, self._schedule(trials))
                self.config.pluginmanager.register(flights, "claw-flights")
            self.link.announce(self.announcement)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        concludes = call.when == "call" or (call.when == "setup" and not report.passed)
        if isinstance(item, TrialItem) and concludes:
            self._attach(item, item.result or self._unstarted(item, call, report), report)
        if (
            isinstance(item, TrialItem)
            and call.when == "teardown"
            and isinstance(self.run, RemoteRunFolder)
        ):
            self.run.release(item.key)
        return report

    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        self.heed_stop(item.session)

    def pytest_keyboard_interrupt(self) -> None:
        self.control.apply(("stop", "It was interrupted."))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self.link.busy = False

    def _explain_no_trials(self) -> None:
        agent = self.settings.agent or ""
        # `claw check` tries a pattern on tasks that may have no such functions.
        if agent.startswith("solution:") and not (
            self.problems or self.config.option.claw_isolated
        ):
            self.problems.append(f"--claw-agent={agent} matches no function of any solution.py.")

    def _spool(self) -> RemoteRunFolder:
        spool = RemoteRunFolder(
            self.link.ask, Path(self.launch.folder), reopened=bool(self.launch.saved)
        )
        self.config.add_cleanup(spool.close)
        return spool

    def _keep_shard(self, items: list[pytest.Item], number: int, count: int) -> None:
        """Ordinary tests go with the first shard."""
        keys = (item.key for item in items if isinstance(item, TrialItem))
        tasks = tasks_of_shard(keys, number, count)
        kept: list[pytest.Item] = []
        others: list[pytest.Item] = []
        for item in items:
            ours = item.key.task in tasks if isinstance(item, TrialItem) else number == 1
            (kept if ours else others).append(item)
        items[:] = kept
        self._in_other_shards = [item for item in others if isinstance(item, TrialItem)]
        self.config.hook.pytest_deselected(items=others)

    def _manifest(self, trials: list[TrialItem]) -> Manifest:
        from pytest_claw.plugin.preflight import Preflight

        # First, since where a key may go depends on all the servers that the whole run names.
        elsewhere = Preflight(self).describe(self._in_other_shards).tasks if self._shard else {}
        preflight = Preflight(self)
        manifest = preflight.prepare(trials) if self._runs_trials else preflight.describe(trials)
        if not self._shard or self.problems:
            return manifest
        tasks = elsewhere | manifest.tasks
        keys = (item.key for item in [*trials, *self._in_other_shards])
        return replace(manifest, shard=self._shard, selection=selection(keys, tasks))

    def _budget(self) -> float | None:
        """A resume or a regrade keeps the run's, unless it names another."""
        saved = self.launch.saved
        budget = options.value(self.config, "max_cost") or (saved.max_cost if saved else None)
        return None if budget == math.inf else budget

    def _schedule(self, trials: list[TrialItem]) -> int:
        """Marks the trials that may share the process, and returns this process's share."""
        asked, workers = options.value(self.config, "concurrency"), self.link.workers
        whole, rest = divmod(asked or max(DEFAULT_CONCURRENCY, workers), workers)
        limit: int = whole + (self.link.slot < rest)
        option = self.config.option
        interactive = any(getattr(option, name, False) for name in ("usepdb", "trace", "setupshow"))
        for item in trials:
            alone = item.parent.touches_process or (item.agent.runs_alone and not asked)
            item.concurrent = limit > 1 and not interactive and not alone
        return limit

    def _unstarted(
        self, item: TrialItem, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> TrialResult:
        """A skip, or a fixture that failed, is a result too: every planned trial is counted."""
        if earlier := self.earlier_result(item.key):
            return earlier
        assert call.excinfo is not None
        error = call.excinfo.value
        result = TrialResult(
            *item.key,
            # Work that was done stays in the count, whatever mark its task has gained since.
            status="skipped" if report.skipped and not item.plan.folder.evidence() else "errored",
            reason=str(error) if report.skipped else f"Setup failed: {call.excinfo.exconly()}",
            grading=item.plan.manifest.grading,
        )
        try:
            item.plan.folder.save_result(result)
        except OSError as failure:
            self.control.stop(f"{self.run.path} cannot be written: {failure.strerror}.")
        return result

    def _attach(self, item: TrialItem, result: TrialResult, report: Any) -> None:
        figures = ((label, getattr(result, name)) for name, label in _PROPERTIES.items())
        properties = [(label, value) for label, value in figures if value is not None]
        item.user_properties += properties
        report.user_properties += properties
        report.claw = {"status": result.status, "score": result.score}
        if report.failed and report.when == "call" and result.status == "errored":
            # Reporters count a failure in any other phase as an error.
            report.when = "trial"
        item.ihook.pytest_claw_trial_finished(item=item, result=result)

    def _raise_problems(self) -> None:
        problems = briefly(list(dict.fromkeys(self.problems)), _MAX_PROBLEMS)
        if problems and self.link.remote:
            self.link.withdraw(problems)
        if problems:
            raise pytest.UsageError(*problems)

    def _publish(self, event: Event) -> None:
        self.link.send(event)

    def _hear(self, event: Event) -> None:
        if event[0] == "halt":
            self._halted = event[1]
        else:
            self.control.apply(event)
