"""The one place that tells task formats apart."""

from importlib.abc import Loader
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_claw.errors import InputError
from pytest_claw.files import read_data
from pytest_claw.published.definition import PublishedTask, is_published, parse_published
from pytest_claw.schemas import fold_name, json_schema
from pytest_claw.task.cases import read_cases
from pytest_claw.task.definition import MAX_DEFINITION_BYTES, Task, TaskFile, parse_task
from pytest_claw.task.placeholders import Filler

if TYPE_CHECKING:
    from pytest_claw.runs.manifest import Settings, TaskEntry
    from pytest_claw.trial.loaded import LoadedTask


def read_task(folder: Path) -> Task:
    """The folder's task, or the first of its cases."""
    return read_tasks(folder)[0]


def read_tasks(folder: Path) -> list[Task]:
    """Reads only task.yaml and its cases, since collection does this for every folder."""
    file = folder / "task.yaml"
    if not file.is_file():
        raise InputError(f"{folder}: there is a grader.py but no task.yaml. Add or rename it.")
    written = read_data(file, MAX_DEFINITION_BYTES)
    if is_published(written):
        return [parse_published(folder, written)]
    if not (path := _cases_file(folder, written)):
        return [parse_task(folder, written)]
    schema = json_schema(TaskFile)
    return [
        parse_task(folder, Filler(case, file).definition(written, schema), case)
        for case in read_cases(path)
    ]


def _cases_file(folder: Path, written: Any) -> Path | None:
    entries = written.items() if isinstance(written, dict) else ()
    name = next((value for key, value in entries if fold_name(str(key)) == "cases"), None)
    if not isinstance(name, str):
        return None
    path = folder / name.replace("\\", "/")
    if path.resolve().is_relative_to((folder / "workspace").resolve()):
        raise InputError(f"{path}: the agent can read workspace/. Move it beside task.yaml.")
    return path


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
