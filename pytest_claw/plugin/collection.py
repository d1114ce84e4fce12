"""A task folder is collected as one item per agent, error rate and trial."""

import re
from collections.abc import Iterator
from types import ModuleType

import pytest

from pytest_claw.errors import InputError
from pytest_claw.formats import read_task
from pytest_claw.plugin.evaluation import Evaluation
from pytest_claw.plugin.internals import with_unique_id
from pytest_claw.plugin.item import TrialItem
from pytest_claw.plugin.task_node import TaskNode
from pytest_claw.runs.result import TrialKey

# A tag of one of these names must not change how pytest or a plugin runs the trial.
_ACTIVE_MARKS = {
    *("skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings"),
    *("timeout", "flaky", "asyncio", "anyio", "xdist_group", "repeat"),
}


class TaskFolder(pytest.Directory):
    """Has no other children, so nothing inside it is taken for an ordinary test."""

    def collect(self) -> Iterator[pytest.Collector]:
        yield with_unique_id(TaskFile.from_parent(self, path=self.path / "task.yaml"))


class TaskFile(TaskNode):
    def _getobj(self) -> ModuleType:
        # The grader is imported only if the task is selected, and then takes this one's place.
        return ModuleType(self.path.parent.name)

    def collect(self) -> Iterator[TrialItem]:
        evaluation = Evaluation.of(self.config)
        if not evaluation.wants(self.path.parent.name):
            return
        try:
            self.task = task = read_task(self.path.parent)
            contenders = evaluation.cast.contenders(task, self.has_agent_fixture())
        except InputError as error:
            evaluation.problems.append(str(error))
            return
        self.extra_keyword_matches.update(task.labels)
        for label in ["claw", *task.labels]:
            name = re.sub(r"[^\w+.-]+", "_", label).lstrip("_")
            if name and name not in _ACTIVE_MARKS:
                self.add_marker(evaluation.mark(name))
        for contender in contenders:
            for rate in evaluation.settings.error_rate:
                for trial in range(1, evaluation.trials_for(task) + 1):
                    key = TrialKey(contender.label, rate, task.name, trial)
                    yield TrialItem.create(self, evaluation, contender, key)
