"""The one place that tells task formats apart."""

from importlib.abc import Loader
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_claw.errors import InputError
from pytest_claw.files import read_data
from pytest_claw.task.definition import MAX_DEFINITION_BYTES, Task, parse_task

if TYPE_CHECKING:
    from pytest_claw.trial.loaded import LoadedTask


def read_task(folder: Path) -> Task:
    """Quick, since collection does it for every task."""
    file = folder / "task.yaml"
    if not file.is_file():
        raise InputError(f"{folder}: there is a grader.py but no task.yaml. Add or rename it.")
    return parse_task(folder, read_data(file, MAX_DEFINITION_BYTES))


def prepare_task(task: Task, variant: int, assertion_loader: Loader | None) -> "LoadedTask":
    """Imports and checks everything, and so is done only for the selected tasks."""
    from pytest_claw.trial.loaded import load_task

    return load_task(task, variant, assertion_loader)
