"""A task folder is collected as one item per case, agent, error rate and trial."""

import re
from collections.abc import Iterator
from types import ModuleType

import pytest

from pytest_claw.agents.registry import FIXTURE
from pytest_claw.errors import InputError
from pytest_claw.evaluation.run import list_trials
from pytest_claw.formats import read_tasks
from pytest_claw.plugin.internals import definitions, fixture_parameters, with_unique_id
from pytest_claw.plugin.item import TrialItem
from pytest_claw.plugin.task_node import TaskNode
from pytest_claw.plugin.trials import TrialHooks
from pytest_claw.task.definition import Task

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
        saved = setup.mode.saved
        if saved and self.path.parent.name not in setup.mode.saved_folders:
            return
        parameters = self.agent_parameters = fixture_parameters(FIXTURE, self)
        try:
            tasks = [t for t in read_tasks(self.path.parent) if not saved or t.name in saved.tasks]
            trials = [(t, *each) for t in tasks for each in list_trials(setup, t, parameters)]
        except InputError as error:
            setup.problems.append(str(error))
            return
        self.add_marker(hooks.mark("claw"))
        shared = _shared_labels(tasks)
        _add_labels(self, shared, hooks)
        for task, under_test, key in trials:
            item = TrialItem.create(self, setup, task, under_test, key)
            _add_labels(item, [label for label in task.labels if label not in shared], hooks)
            if under_test.parameter is not None:
                item.callspec = parameters[under_test.parameter]
                item.own_markers.extend(item.callspec.marks)
                if any(each.scope == "session" for each in definitions(FIXTURE, self)):
                    # Setting up the next parameter tears down the last, under trials that use it.
                    item.add_marker("claw_alone")
            yield item


def _shared_labels(tasks: list[Task]) -> list[str]:
    first = tasks[0].labels if tasks else []
    return [label for label in first if all(label in task.labels for task in tasks)]


def _add_labels(node: TaskFile | TrialItem, labels: list[str], hooks: TrialHooks) -> None:
    node.extra_keyword_matches.update(labels)
    for label in labels:
        name = re.sub(r"[^\w+.-]+", "_", label).lstrip("_")
        if name and name not in _ACTIVE_MARKS:
            node.add_marker(hooks.mark(name))
