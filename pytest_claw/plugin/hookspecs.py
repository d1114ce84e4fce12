"""The hooks that pytest-claw adds. Implement them in a conftest.py or a plugin."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from pytest_claw.runs.result import TrialResult
    from pytest_claw.task.definition import Task


@pytest.hookspec(firstresult=True)
def pytest_claw_skip_task(config: pytest.Config, task: "Task") -> str | None:
    """Return a reason to skip a task's trials. Called once per task, before any model call."""


def pytest_claw_trial_finished(item: pytest.Item, result: "TrialResult") -> None:
    """Called on the main thread of the process that ran the trial, once its result is saved."""


def pytest_claw_run_finished(config: pytest.Config, folder: Path, summary: dict[str, Any]) -> None:
    """Called once per run, on the controller, with the content of summary.json."""
