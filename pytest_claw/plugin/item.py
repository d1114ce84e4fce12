"""One trial as a pytest item."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_claw.agents.registry import FIXTURE, from_fixture
from pytest_claw.control import Started
from pytest_claw.errors import InputError, NoModel, TaskError
from pytest_claw.evaluation.setup import RunSetup
from pytest_claw.formats import prepare_task
from pytest_claw.plugin import async_fixtures, internals
from pytest_claw.plugin.task_node import TaskNode
from pytest_claw.runs.result import TrialKey, TrialResult
from pytest_claw.task.definition import Task

if TYPE_CHECKING:
    from pytest_claw.agents.registry import LoadedAgent
    from pytest_claw.evaluation.roles import AgentUnderTest
    from pytest_claw.grading.items import Argument
    from pytest_claw.trial.loaded import LoadedTask
    from pytest_claw.trial.plan import TrialPlan
    from pytest_claw.trial.runtime import Agent
    from pytest_claw.trial.trial import Trial


def _trial() -> None:
    """A placeholder for `pytest.Function`. The work is in `TrialItem.steps`."""


def wait_for_the_others() -> None:
    """A step that tells the scheduler to go on with this trial only when no other is running."""


class TrialItem(pytest.Function):
    # A large run has 100,000 items, and these would double the size of each one's __dict__.
    __slots__ = (
        "agent",
        "concurrent",
        "key",
        "plan",
        "result",
        "run_setup",
        "skip_reason",
        "task",
        "trial",
        "under_test",
    )
    parent: TaskNode
    run_setup: RunSetup
    task: Task
    under_test: "AgentUnderTest"
    key: TrialKey
    # Set once the item is selected:
    plan: "TrialPlan"
    agent: "LoadedAgent"
    skip_reason: str | None
    concurrent: bool
    # Set while it runs:
    trial: "Trial | None"
    result: TrialResult | None

    @classmethod
    def create(
        cls,
        parent: TaskNode,
        run_setup: RunSetup,
        task: Task,
        under_test: "AgentUnderTest",
        key: TrialKey,
    ) -> "TrialItem":
        item = cls.from_parent(
            parent, name=key.task, callobj=_trial, fixtureinfo=internals.NO_FIXTURES
        )
        rate = f"rate{key.error_rate:g}-" if key.error_rate else ""
        internals.set_parameters(item, key.task, f"{under_test.short_name}-{rate}{key.trial}")
        item.run_setup, item.under_test, item.key = run_setup, under_test, key
        item.task = task
        item.skip_reason = item.trial = item.result = None
        item.concurrent = False
        return item

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def load_task(self, with_agent_fixture: bool) -> "LoadedTask":
        """Imports the task's code, and plans the fixtures of all its trials."""
        setup, loader = self.run_setup, internals.assertion_loader(self.config)
        task, regrading = self.task, not setup.mode.runs_agents
        saved = setup.mode.saved.tasks.get(task.name) if setup.mode.saved else None
        loaded = prepare_task(task, setup.settings, loader, regrading=regrading, saved=saved)
        node, by_fixture = self.parent, self.under_test.agent == FIXTURE
        if is_new := node.obj is not loaded.grader:
            node.adopt_grader(loaded.grader, has_cases=bool(task.case))
        # A folder's cases share one plan, which must suit any of them that uses the fixture.
        if is_new or not node.is_planned or (by_fixture and not node.planned_for_agent):
            wanted = {item.name: item.fixtures for item in loaded.rubric}
            node.plan_fixtures(self, wanted, with_agent_fixture)
            node.plan_items(loaded.rubric, by_fixture)
        return loaded

    def may_start(self) -> bool:
        """Whether the run's rules let it start now. Waits a moment before it says no."""
        return bool(self.skip_reason) or self.run_setup.control.may_start(self.nodeid)

    def setup(self) -> None:
        self.run_setup.control.announce(Started(self.nodeid))
        self.trial, self.result = None, self.run_setup.mode.earlier_result(self.plan.folder)
        if self.result:
            return
        if reason := self.skip_reason or self.parent.skipped_agents.get(self.key.model):
            pytest.skip(reason)
        names = self.parent.early_fixtures
        if self.under_test.agent != FIXTURE and FIXTURE not in self.parent.automatic:
            names = [name for name in names if name != FIXTURE]  # It is another row's agent.
        internals.request_fixtures(self, names, own_copies=self.concurrent)
        try:
            self._agent()
        except InputError as error:
            self.run_setup.problems.append(str(error))
            self.run_setup.control.stop(str(error))
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def steps(self) -> Iterator[Callable[[], None]]:
        """Yields the slow parts, which may run on any thread. The rest needs the main one."""
        from pytest_claw.trial.own_state import OwnState
        from pytest_claw.trial.trial import Trial

        if self.result:
            return
        node = self.parent
        has_savers = "saved_state" in node.late_fixtures
        own_state = OwnState(self.plan.folder, node.state_readers, has_savers)
        self.trial = trial = Trial(self.plan, own_state)
        yield partial(trial.work, self._agent())
        if trial.grading:
            # Only now, or a fixture built on the audit log would see it empty.
            arguments = self._rubric_arguments()
            if self.concurrent:
                # Only on this thread can a search that backtracks for ever be stopped.
                trial.grading.grade_some(node.searching_items, arguments)
            yield partial(trial.grade, arguments)
        while not trial.result:
            early = {each for name in node.early_fixtures for each in node.needs(name)}
            with suppress(Exception):  # The next pass shows what is wrong with a fixture.
                internals.forget_fixtures(self, [n for n in node.late_fixtures if n not in early])
            trial.close()
            if trial.wants_quiet:
                yield wait_for_the_others
            trial.grade_again(self._rubric_arguments)

    def runtest(self) -> None:
        from pytest_claw.evaluation.failure import explain

        if not self.concurrent:
            for job in self.steps():
                job()
        if self.trial:
            self.result = self.trial.result
        result = self.result
        assert result is not None
        if result.status == "skipped":
            reason = result.reason or ""
            if reason == str(NoModel()):
                self.parent.skipped_agents = {**self.parent.skipped_agents, self.key.model: reason}
            pytest.skip(reason)
        if result.status != "passed":
            trace = self.trial.saved_trace if self.trial else None
            why = explain(result, self.plan, self.name, self.config.get_verbosity(), trace)
            failure = pytest.fail.Exception(why, pytrace=False)
            cause = self.trial and self.trial.grading and self.trial.grading.first_error
            # With the item's traceback, the debugger opens at the failed assertion.
            debugging = cause and self.plan.debugging
            raise failure.with_traceback(cause.__traceback__ if cause and debugging else None)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], *_: Any) -> Any:
        """Keeps the short summary to one line. With -vv or in CI, it would repeat the whole."""
        if isinstance(excinfo.value, pytest.fail.Exception) and not excinfo.value.pytrace:
            # No frame is shown, yet pytest would look up the file of each.
            excinfo.traceback = excinfo.traceback[-1:]
        failure = super().repr_failure(excinfo)
        if crash := getattr(failure, "reprcrash", None):
            crash.message = crash.message.partition("\n")[0]
        return failure

    def teardown(self) -> None:
        if self.trial:
            self.trial.close()
        self.trial = self.result = None

    def abandon(self) -> None:
        if self.trial:
            self.trial.abandon()
        self.plan.control.stop("It was interrupted.")

    def _agent(self) -> "Agent | None":
        """Raises InputError if the fixture gave no agent. A regrade has none."""
        from pytest_claw.agents.python import PythonAgent
        from pytest_claw.agents.same_agent import refusing_changes

        if not self.run_setup.mode.runs_agents:
            return None
        agent = self.agent.run or from_fixture(self.funcargs[FIXTURE])
        if isinstance(agent, PythonAgent) and self.parent.async_early:
            agent = replace(agent, loop=async_fixtures.loop_of(self.parent.async_early))
        return refusing_changes(agent, self.plan) if self.run_setup.mode.saved else agent

    def _rubric_arguments(self) -> dict[str, "Argument"]:
        from pytest_claw.grading.items import Argument
        from pytest_claw.grading.recording import recording
        from pytest_claw.grading.time_limits import time_limits

        arguments: dict[str, Argument] = {}
        for name in self.parent.late_fixtures:
            with recording() as read:
                argument = Argument(read=read, automatic=name in self.parent.automatic)
                try:
                    with time_limits():
                        argument.value = internals.fixture_value(self, name)
                except KeyboardInterrupt:
                    raise
                except pytest.FixtureLookupError as error:
                    argument.error = TaskError(f"There is no fixture {error.argname!r}.")
                except BaseException as error:
                    misuse = internals.is_fixture_misuse(error)
                    argument.error = TaskError(str(error)) if misuse else error
            for needed in self.parent.needs(name)[:-1]:
                read.include(arguments[needed].read if needed in arguments else read)
            arguments[name] = argument
        return arguments
