"""The tasks under some folders, read without running any of their code."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.formats import read_tasks
from pytest_claw.task.definition import Task
from pytest_claw.task.frozen_release import MANIFEST


def read_suite(paths: Sequence[Path]) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    for path in paths:
        if not (folders := list(_task_folders(path.resolve()))):
            raise InputError(f"{path}: holds no task folder, which is one with a task.yaml.")
        for task in (task for folder in folders for task in read_tasks(folder)):
            known = tasks.setdefault(task.name, task)
            if known.folder != task.folder:
                raise InputError(f"{known.folder} and {task.folder} have one name. Rename one.")
    return tasks


def _task_folders(root: Path) -> Iterator[Path]:
    seen = set()
    for parent, folders, files in os.walk(root, followlinks=True):
        here = Path(parent)
        other_release = MANIFEST in files and here != root
        if "task.yaml" in files:
            yield here
        ends = "task.yaml" in files or other_release or here.resolve() in seen
        folders[:] = [] if ends else sorted(name for name in folders if not name.startswith("."))
        seen.add(here.resolve())
