"""Copies tasks, services and signals into a release, with a hash of every file."""

import ast
import re
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.files import read_text, write_json
from pytest_claw.formats import read_tasks
from pytest_claw.gateway.finder import find_service, is_real
from pytest_claw.protocols import PROTOCOLS, ScoringProtocol
from pytest_claw.release.anchors import Anchors
from pytest_claw.release.folders import new_folder
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.task.contents import list_files
from pytest_claw.task.definition import Task
from pytest_claw.task.frozen_release import MANIFEST, Release, digests, is_executable
from pytest_claw.user_code import locating_errors

_ANCHORS = "tasks/anchors"
"""Holds the anchors with the services that they were frozen with, which they find first."""


def freeze(
    tasks: Sequence[Task],
    records: dict[str, Path],
    name: str,
    day: date,
    out: Path,
    scoring: ScoringProtocol = PROTOCOLS["claw-eval"],
    anchors: Anchors | None = None,
) -> Release:
    """Writes a release to `out`, wholly or not at all. `records` are the files for signals/."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"{name!r} cannot name a release. Use letters, digits, dots and dashes.")
    kept = anchors.tasks if anchors else []
    folders = _task_folders(tasks, kept)
    for task in (*tasks, *kept):
        _refuse_outside_data(task)
    _refuse_missing_cases(tasks)
    for task in folders.values():
        _refuse_outside_code(task)
        if out.resolve().is_relative_to(task.folder):
            raise InputError(f"{out} is inside the task {task.name}. Choose another --out=DIR.")
    files = _services(tasks) | {f"signals/{n}": path for n, path in records.items()}
    files |= {f"{_ANCHORS}/{target}": source for target, source in _services(kept).items()}
    with new_folder(out) as root:
        for target, task in folders.items():
            _copy_task(task.folder, root / target)
        for target, source in files.items():
            (root / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, root / target)
        found = digests(root)
        release = Release(
            name,
            day.isoformat(),
            sorted(task.name for task in (*tasks, *kept)),
            found,
            [file for file in found if is_executable(root / file)],
            protocol=scoring.name,
            threshold=scoring.threshold,
            trials=scoring.trials,
            anchors={task.name: anchors.release for task in kept} if anchors else {},
        )
        write_json(root / MANIFEST, {"hash": release.hash} | asdict(release), indent=2)
        # Git on Windows would otherwise change line ends, and with them the hashes.
        (root / ".gitattributes").write_text("* -text\n")
    return release


def _task_folders(tasks: Sequence[Task], anchors: Sequence[Task]) -> dict[str, Task]:
    """Each task by its folder in the release."""
    taken = {Path(_ANCHORS).name, *(task.name for task in anchors)} if anchors else set()
    if both := sorted(taken & {task.folder.name for task in tasks}):
        raise InputError(
            f"The anchors take the name {both[0]!r}, which one of the new tasks has too. Leave "
            "that task out, as with --selection=FILE, or rename it."
        )
    folders: dict[str, Task] = {}
    for task in tasks:
        if (known := folders.setdefault(f"tasks/{task.folder.name}", task)).folder != task.folder:
            raise InputError(f"{known.folder} and {task.folder} have one name. Rename one.")
    return folders | {f"{_ANCHORS}/tasks/{task.name}": task for task in anchors}


def records_of(snapshot: SignalsFolder) -> dict[str, Path]:
    """The collected signals, and the files that later stages made from them, by name."""
    files = [snapshot.needs(snapshot.signals_file, "collect"), snapshot.about_file]
    files += [snapshot.patterns_file, snapshot.weights_file]
    files += [snapshot.screening_file, snapshot.pilot_file]
    return {file.name: file for file in files if file.is_file()}


def _copy_task(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for name in sorted(list_files(source)):
        origin, copy = source / name, target / name
        # A link in the workspace stays a link. Any other is replaced by its target.
        if origin.is_symlink() and (source.name == "workspace" or name.startswith("workspace/")):
            copy.symlink_to(origin.readlink())
        elif origin.is_symlink() and origin.is_dir():
            _copy_task(origin, copy)
        elif origin.is_dir():
            copy.mkdir()
        else:
            shutil.copyfile(origin, copy)
            copy.chmod(0o755 if is_executable(origin.resolve()) else 0o644)


def _services(tasks: Sequence[Task]) -> dict[str, Path]:
    """The tasks' services and their helpers. Bundled ones too, so an upgrade changes no score."""
    sources: dict[str, Path] = {}
    used = dict.fromkeys((name, task.folder) for task in tasks for name in task.services)
    for service in (find_service(name, folder) for name, folder in used):
        for name, file in ({service.source.name: service.source} | service.helpers).items():
            known = sources.setdefault(f"services/{name}", file)
            if known.read_bytes() != file.read_bytes():
                raise InputError(f"{known} and {file} differ, but have one name. Rename one.")
    return sources


def _refuse_missing_cases(tasks: Sequence[Task]) -> None:
    """A folder is copied whole, so the release would run the cases that were left out."""
    chosen = {task.name for task in tasks}
    for folder in {task.folder for task in tasks if task.case}:
        if left_out := [task.name for task in read_tasks(folder) if task.name not in chosen]:
            raise InputError(
                f"A release holds all the cases of {folder} or none, but {left_out[0]} is not "
                "selected. Remove its row."
            )


def _refuse_outside_data(task: Task) -> None:
    """Refuses a task that needs outside files, which could change scores but not the hash."""
    if type(task) is not Task:
        raise InputError(
            f"{task.file} is in a published format, whose services and helpers lie outside the "
            "task. Pin that suite by its commit instead."
        )
    for name, use in task.services.items():
        if is_real(use.options):
            raise InputError(f"{task.file}: `services.{name}` is a real server. Freeze a mock.")
        data = Path((use.data or "").replace("\\", "/"))
        if data.is_absolute() or ".." in data.parts:
            raise InputError(f"{task.file}: `services.{name}` is outside the task. Move it in.")
    cases = task.case.file.path if task.case else task.folder
    if not cases.is_relative_to(task.folder) or ".." in cases.relative_to(task.folder).parts:
        raise InputError(f"{task.file}: `cases` is outside the task. Move it in.")


def _refuse_outside_code(task: Task) -> None:
    grader = task.folder / "grader.py"
    own = _functions(grader)
    wanted = {arg.arg for function in own.values() for arg in function.args.args} - own.keys()
    for conftest in (folder / "conftest.py" for folder in task.folder.parents):
        defined = _functions(conftest) if conftest.is_file() else {}
        if used := sorted(n for n in wanted & defined.keys() if defined[n].decorator_list):
            raise InputError(
                f"{grader} uses the fixture {used[0]!r} of {conftest}, which a release would not "
                "hold. Move the fixture into the grader."
            )


def _functions(path: Path) -> dict[str, ast.FunctionDef]:
    code = read_text(path)
    with locating_errors(path):
        module = ast.parse(code, str(path))
    return {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
