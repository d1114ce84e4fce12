"""The pytest plugin's entry point.

Every pytest run loads this, so it imports the rest only once it meets a task or a claw option.
"""

import atexit
import gc
import os
import re
from pathlib import Path
from typing import Any

import pytest

from pytest_claw.plugin import hookspecs, options, versions
from pytest_claw.plugin.controller import Controller
from pytest_claw.plugin.fixtures import audit, sandbox, services

__all__ = ["audit", "sandbox", "services"]

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)
    versions.import_without_rewriting(pluginmanager, "pytest_claw")


def pytest_addoption(parser: pytest.Parser) -> None:
    options.register(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claw: a trial of a pytest-claw task")
    config.addinivalue_line("markers", "claw_alone: run no other trial beside these in a process")
    # Undoes the freeze in scheduler.py. Added this early, it runs after pytest's last collections.
    config.add_cleanup(gc.unfreeze)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Controller(config), "claw-controller")
    if options.any_given(config):
        from pytest_claw.plugin.paths import choose_paths

        choose_paths(config)
    config.args[:] = map(_task_of_argument, config.args)


def _task_of_argument(argument: str) -> str:
    """Naming a task's grader or solution, as an editor's "run this file" does, runs the task."""
    folder, name = os.path.split(argument)
    is_task_code = name in ("grader.py", "solution.py") and _is_task(Path(folder))
    return folder or "." if is_task_code else argument


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> Any:
    if not _is_task(path):
        return None
    _collect_garbage_less_often(parent.config)
    from pytest_claw.plugin import assumptions

    assumptions.check(parent)
    from pytest_claw.plugin.collection import TaskFolder

    return TaskFolder.from_parent(parent, path=path)


def _collect_garbage_less_often(config: pytest.Config) -> None:
    """Imports and collection make many objects and little garbage. Scanning them is slow."""
    young, *older = gc.get_threshold()
    if 0 < young < _OBJECTS_BETWEEN_COLLECTIONS:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *older)
        config.add_cleanup(lambda: gc.set_threshold(young, *older))
        atexit.register(gc.freeze)  # Python would scan them several times as it exits.


def _is_task(folder: Path) -> bool:
    """True with both files, or with one that looks like ours: other tools use these names too."""
    definition, grader = folder / "task.yaml", folder / "grader.py"
    if os.path.isfile(definition):  # noqa: PTH113 (this one never raises)
        return grader.is_file() or _mentions(definition, rb"(?im)^\W{0,3}prompt *:")
    return os.path.isfile(grader) and _mentions(grader, rb"(?m)^@rubric")  # noqa: PTH113


def _mentions(file: Path, pattern: bytes) -> bool:
    with file.open("rb") as opened:
        return re.search(pattern, opened.read(2**16)) is not None


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    if config.stash.get(options.ONLY_TASKS, False) and not collection_path.is_dir():
        return True
    # A frozen release repeats the project's tasks, so it runs only when it is named.
    if os.path.isfile(collection_path / "claw-release.json"):  # noqa: PTH113
        return True
    if collection_path.name in ("trials", "graders", "workspaces", "images"):
        # A large run has a folder for each of thousands of trials, and copies of their graders.
        manifest = collection_path.with_name("run.json")
        if manifest.is_file() and _mentions(manifest, rb'\A\{"id": "[^"]+", "created": '):
            return True
    if collection_path.name in ("build", "dist", "venv") and _is_task(collection_path):
        # Pytest passes over these names, which would leave the task out without a word.
        return collection_path in (Path(path).absolute() for path in config.option.ignore or ())
    if collection_path.is_symlink():
        # A link back to a folder above it would be walked without end.
        target = os.path.realpath(collection_path)
        return any(os.path.realpath(p) == target for p in collection_path.parents) or None
    return None
