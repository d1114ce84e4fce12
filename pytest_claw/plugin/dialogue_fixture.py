"""The `dialogue` fixture of rubric items."""

from typing import Any

import pytest

from pytest_claw.grading.dialogue import Dialogue
from pytest_claw.grading.judge import Judge
from pytest_claw.plugin.task_fixtures import grading_of
from pytest_claw.task.definition import Task


@pytest.fixture
def dialogue(
    request: pytest.FixtureRequest, task: Task, judge: Judge, metrics: dict[str, Any]
) -> Dialogue:
    """The conversation with the simulated user, and judged scores for it."""
    return Dialogue(task, grading_of(request).raw_trace, judge, metrics)
