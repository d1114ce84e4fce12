"""The one place that tells task formats apart."""

from importlib.abc import Loader
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_claw.errors import InputError
from pytest_claw.files import read_data
from pytest_claw.published.definition import PublishedTask, is_published, parse_published
from pytest_claw.task.definition import MAX_DEFINITION_BYTES, Task, parse_task

if TYPE_CHECKING:
    from pytest_claw.runs.manifest import Settings, TaskEntry
    from pytest_claw.trial.loaded import LoadedTask


def read_task(folder: Path) -> Task:
    """Reads only task.yaml, since collection does this for every task."""
    file = folder / "task.yaml"
    if not file.is_file():
        raise InputError(f"{folder}: there is a grader.py but no task.yaml. Add or rename it.")
    written = read_data(file, MAX_DEFINITION_BYTES)
    return (parse_published if is_published(written) else parse_task)(folder, written)


def prepare_task(
    task: Task,
    settings: "Settings",
    assertion_loader: Loader | None,
    *,
    regrading: bool = False,
    saved: "TaskEntry | None" = None,
) -> "LoadedTask":
    """Imports and checks all of a task's files. That is slow, so only selected tasks get it.

    `saved` describes the task in a run that is being continued, which keeps its wording.
    """
    if isinstance(task, PublishedTask):
        from pytest_claw.published.loading import load_published

        own_wording = saved is not None and not saved.wording
        return load_published(task, settings.web, regrading=regrading, own_wording=own_wording)
    from pytest_claw.trial.loaded import load_task

    return load_task(task, settings.variant, assertion_loader)
