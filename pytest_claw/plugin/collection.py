"""A task folder is collected as one item per agent, error rate and trial."""

import re
from collections.abc import Iterator
from types import ModuleType

import pytest

from pytest_claw.agents.registry import FIXTURE
from pytest_claw.errors import InputError
from pytest_claw.evaluation.run import list_trials
from pytest_claw.formats import read_task
from pytest_claw.plugin.internals import definitions, fixture_parameters, with_unique_id
from pytest_claw.plugin.item import TrialItem
from pytest_claw.plugin.task_node import TaskNode
from pytest_claw.plugin.trials import TrialHooks

# A tag of one of these names must not change how pytest or a plugin runs the trial.
_ACTIVE_MARKS = {
    *("skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings"),
    *("timeout", "flaky", "asyncio", "anyio", "xdist_group", "repeat"),
}


class TaskFolder(pytest.Directory):
    """Collects only task.yaml, so that no other file in it is taken for an ordinary test."""

    def collect(self) -> Iterator[pytest.Collector]:
        file = TaskFile.from_parent(self, path=self.path / "task.yaml")
        # The grader is imported only if the task is selected, and then replaces this module.
        file.obj = ModuleType(self.path.name)
        yield with_unique_id(file)


class TaskFile(TaskNode):
    def collect(self) -> Iterator[TrialItem]:
        hooks = TrialHooks.of(self.config)
        setup = hooks.run_setup
        if setup.mode.saved and self.path.parent.name not in setup.mode.saved.tasks:
            return
        parameters = fixture_parameters(FIXTURE, self)
        try:
            self.task = task = read_task(self.path.parent)
            trials = list(list_trials(setup, task, parameters))
        except InputError as error:
            setup.problems.append(str(error))
            return
        self.extra_keyword_matches.update(task.labels)
        for label in ["claw", *task.labels]:
            name = re.sub(r"[^\w+.-]+", "_", label).lstrip("_")
            if name and name not in _ACTIVE_MARKS:
                self.add_marker(hooks.mark(name))
        for under_test, key in trials:
            item = TrialItem.create(self, setup, under_test, key)
            if under_test.parameter is not None:
                item.callspec = parameters[under_test.parameter]
                item.own_markers.extend(item.callspec.marks)
                if any(each.scope == "session" for each in definitions(FIXTURE, self)):
                    # Setting up the next parameter tears down the last, under trials that use it.
                    item.add_marker("claw_alone")
            yield item
