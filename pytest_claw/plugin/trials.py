"""The hooks of each process that collects trials: selection, the plan, and each trial's report."""

import os
import sys
import zlib
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from pytest_claw.control import RunControl, Stop
from pytest_claw.errors import InputError, briefly
from pytest_claw.evaluation.room import Room
from pytest_claw.evaluation.run import plan_run
from pytest_claw.evaluation.setup import RunSetup
from pytest_claw.models.transports import shared_litellm
from pytest_claw.plugin import internals, options
from pytest_claw.plugin.controller import Controller
from pytest_claw.plugin.item import TrialItem
from pytest_claw.plugin.paths import mode_of
from pytest_claw.plugin.scheduler import TrialScheduler, heed_stop, longest_first
from pytest_claw.plugin.termination import Termination
from pytest_claw.plugin.warning_filters import WarningsOnlyShown
from pytest_claw.remote.admission import WorkerPlan
from pytest_claw.remote.channel import ControllerChannel, WorkerChannel
from pytest_claw.remote.run_folder import RemoteRunFolder
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.result import TrialResult
from pytest_claw.runs.shards import tasks_of_shard

_MAX_PROBLEMS = 10
_PROPERTIES = {name: f"claw_{name}" for name in ("score", "completion", "safety", "robustness")}


class TrialHooks:
    @staticmethod
    def of(config: pytest.Config) -> "TrialHooks":
        hooks = config.pluginmanager.getplugin("claw-trials")
        if not isinstance(hooks, TrialHooks):
            hooks = TrialHooks(config)
            config.pluginmanager.register(hooks, "claw-trials")
        return hooks

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self._marks: dict[str, pytest.MarkDecorator] = {}
        self._in_other_shards: list[TrialItem] = []
        # The controller of remote workers collects too, but only to check them against itself.
        self._runs_trials = not config.pluginmanager.hasplugin("dsession")
        self._channel = channel = WorkerChannel()
        given, mode = options.of(config), mode_of(config)
        control = RunControl(mode.max_cost(given), channel.send)
        run, workers, self._slot = RunFolder(Path(mode.folder)), 1, 0
        if sent := getattr(config, "workerinput", None):
            workers, self._slot = sent["workercount"], sent["claw"]["slot"]
            timeout = given.host_timeout if sent["claw"]["remote"] else None
            channel.connect(sent["claw"]["channel"], control.apply, timeout)
            if not channel.remote:
                shared_litellm.connect(*sent["claw"]["litellm"])
        else:
            channel.connect_in_process(self._controller_channel(), control.apply)
        if channel.remote:
            run = RemoteRunFolder(channel.connection.ask, run.path)
            config.add_cleanup(run.close)
        self.run_setup = RunSetup(given, mode, control, run, workers)

    def mark(self, name: str) -> pytest.MarkDecorator:
        if name not in self._marks:
            if name != "claw":
                self.config.addinivalue_line("markers", f"{name}: a label of pytest-claw tasks")
            self._marks[name] = getattr(pytest.mark, name)
        return self._marks[name]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        # A task that is also reached through links runs once, by its real path if collected.
        nodes = dict.fromkeys(item.parent for item in items if isinstance(item, TrialItem))
        if not (nodes and self.run_setup.mode.saved):
            self._refuse_unmatched_patterns()
        by_folder: dict[Path, object] = {}
        for node in sorted(nodes, key=lambda node: node.path.resolve() != node.path):
            by_folder.setdefault(node.path.parent.resolve(), node)
        repeats = set(nodes) - set(by_folder.values())
        # So does one that --keep-duplicates lists twice: a trial has one folder and one result.
        once = {
            (i.parent, i.key) if isinstance(i, TrialItem) else n: i for n, i in enumerate(items)
        }
        items[:] = [item for item in once.values() if item.parent not in repeats]
        if saved := self.run_setup.mode.saved:
            planned = set(saved.plan)
            items[:] = [i for i in items if isinstance(i, TrialItem) and i.key in planned] or items
        # Before other plugins, so that --ff and the like have the last word.
        is_ordered = len(self.config.args) > 1 or self.config.option.collectonly
        if not is_ordered and self.run_setup.options.values["concurrency"] != 1:
            items[:] = longest_first(items)
        yield
        if most := self.config.option.claw_sample_cases:
            items[:] = _with_sample_of_cases(items, most)
        if begun := self.run_setup.mode.begun:
            items.sort(key=lambda item: not (isinstance(item, TrialItem) and item.key in begun))
        if self.run_setup.shard:
            self._keep_shard(items, *self.run_setup.shard)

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
        plan = self._plan(trials)
        if not self._runs_trials:
            self._controller_channel().own_plan = plan
            return
        if trials:
            self._schedule(session, trials)
        Termination.install(self.config)
        self._channel.join(plan)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not isinstance(item, TrialItem):
            return report
        if call.when == "call" or (call.when == "setup" and not report.passed):
            self._attach(item, item.result or self._unstarted(item, call, report), report)
        run = self.run_setup.run
        if call.when == "teardown" and isinstance(run, RemoteRunFolder):
            run.release(item.key)
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        """Reports the usage errors that show only once a fixture has run."""
        try:
            return (yield)
        finally:
            self._raise_problems()

    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        heed_stop(item.session, self.run_setup.control)

    def pytest_keyboard_interrupt(self) -> None:
        self.run_setup.control.apply(Stop("It was interrupted."))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._channel.busy = False
        internals.send_usage_error(self.config)

    def _refuse_unmatched_patterns(self) -> None:
        agents, problems = self.run_setup.settings.agent, self.run_setup.problems
        # `claw check` tries a pattern on tasks that may have no such functions.
        for agent in [] if problems or self.config.option.claw_isolated else agents:
            if agent.startswith("solution:") and agent not in self.run_setup.matched_patterns:
                problems.append(f"--claw-agent={agent} matches no function of any solution.py.")

    def _controller_channel(self) -> ControllerChannel:
        controller = self.config.pluginmanager.getplugin("claw-controller")
        assert isinstance(controller, Controller)
        return controller.channel

    def _keep_shard(self, items: list[pytest.Item], number: int, count: int) -> None:
        """Deselects the trials of other shards. Ordinary tests go with the first shard."""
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

    def _plan(self, trials: list[TrialItem]) -> WorkerPlan:
        from pytest_claw.models.transports.transport import PYDANTIC_REMARKS

        # Pydantic warns about litellm's own types, a dozen times on the first call alone.
        for remark in PYDANTIC_REMARKS:
            self.config.addinivalue_line("filterwarnings", f"ignore:{remark}:UserWarning")
        setup = self.run_setup
        try:
            manifest = plan_run(setup, trials, self._in_other_shards, runs_here=self._runs_trials)
        except InputError as error:
            setup.problems.append(str(error))
        self._raise_problems()
        if isinstance(setup.run, RemoteRunFolder):
            setup.run.tasks = manifest.tasks
        keys = {item.nodeid: item.key for item in trials}
        skipped = {item.key.task: item.skip_reason for item in trials if item.skip_reason}
        with_code = self._channel.remote or not self._runs_trials
        return WorkerPlan.of(manifest, keys, skipped, with_code=with_code)

    def _schedule(self, session: pytest.Session, trials: list[TrialItem]) -> None:
        """Marks the trials that may run beside others, and hands those to a scheduler."""
        setup = self.run_setup
        setup.control.concurrency = concurrency = setup.concurrency_of(self._slot)
        asked = setup.options.values["concurrency"]
        interactive = setup.options.debugging or self.config.getoption("setupshow", False)
        for item in trials:
            alone = item.get_closest_marker("claw_alone") or (item.agent.runs_alone and not asked)
            item.concurrent = concurrency.most > 1 and not interactive and not alone
        # A remote worker does not know how many share its host.
        here = min(setup.workers, os.cpu_count() or 1) if self._channel.remote else setup.workers
        scheduler = TrialScheduler(session, setup.control, Room(setup.control, here))
        self.config.pluginmanager.register(scheduler, "claw-scheduler")
        self.config.pluginmanager.register(WarningsOnlyShown(), "claw-warnings")

    def _unstarted(
        self, item: TrialItem, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> TrialResult:
        """Saves a result for a skip or a failed fixture, so that every planned trial counts."""
        if earlier := self.run_setup.mode.earlier_result(item.plan.folder):
            return earlier
        assert call.excinfo is not None
        error = call.excinfo.value
        result = TrialResult(
            *item.key,
            # A trial with evidence stays in the count, even if its task has gained a skip mark.
            status="skipped" if report.skipped and not item.plan.folder.evidence() else "errored",
            reason=str(error) if report.skipped else f"Setup failed: {call.excinfo.exconly()}",
            grading=item.plan.manifest.grading,
        )
        try:
            item.plan.folder.save_result(result)
        except OSError as failure:
            item.plan.control.stop(f"{item.plan.run.path} cannot be written: {failure.strerror}.")
        return result

    def _attach(self, item: TrialItem, result: TrialResult, report: Any) -> None:
        figures = ((label, getattr(result, name)) for name, label in _PROPERTIES.items())
        properties = [(label, value) for label, value in figures if value is not None]
        item.user_properties += properties
        report.user_properties += properties
        paid = result.total_usage if self.run_setup.mode.runs_agents else result.judge_usage
        report.claw = {"status": result.status, "score": result.score, "cost": paid.cost}
        if report.failed and report.when == "call" and result.status == "errored":
            # Reporters count a failure in any other phase as an error.
            report.when = "trial"
        item.ihook.pytest_claw_trial_finished(item=item, result=result)

    def _raise_problems(self) -> None:
        problems = briefly(list(dict.fromkeys(self.run_setup.problems)), _MAX_PROBLEMS)
        if problems and self._channel.remote:
            self._channel.withdraw(problems)
        if problems:
            raise pytest.UsageError(*problems)


def _with_sample_of_cases(items: list[pytest.Item], most: int) -> list[pytest.Item]:
    """Keeps `most` cases of each folder for `claw check`: the same ones for each of its agents."""
    by_folder = defaultdict(set)
    for item in items:
        if isinstance(item, TrialItem):
            by_folder[item.parent].add(item.key.task)
    kept = {
        name
        for names in by_folder.values()
        for name in sorted(names, key=lambda n: (zlib.crc32(os.fsencode(n)), n))[:most]
    }
    return [item for item in items if not isinstance(item, TrialItem) or item.key.task in kept]
