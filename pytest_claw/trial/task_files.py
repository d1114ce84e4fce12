"""A task's workspace and hidden files. The cases of a folder share one reading of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytest_claw.errors import InputError, suggest
from pytest_claw.task.cases import Case, CaseFile
from pytest_claw.task.code import generated_files
from pytest_claw.task.contents import Files, digests_of, files_for_sandbox, fingerprint
from pytest_claw.task.definition import Task
from pytest_claw.task.placeholders import filled_files, templates_among


@dataclass(frozen=True)
class Subfolder:
    """workspace/ or hidden/, with what generate.py adds to it."""

    path: Path
    written: Files
    templates: Mapping[str, bytes]
    """The files that have placeholders."""

    def files(self, case: Case | None) -> Files:
        if not (case and self.templates):
            return self.written
        return {**self.written, **filled_files(self.templates, self.path, case)}

    def fingerprint(self, facts: object, files: Files) -> str:
        """Like `contents.fingerprint`, but reads none of these files a second time."""
        return fingerprint(facts, files, self._digests)

    @cached_property
    def _digests(self) -> dict[str, str]:
        return digests_of({n: file for n, file in self.written.items() if n not in self.templates})


@dataclass(frozen=True)
class TaskFiles:
    generated: Mapping[str, bytes]
    workspace: Subfolder
    hidden: Subfolder


def files_of(task: Task, variant: int) -> TaskFiles:
    files = task.once(_read, task.folder, variant, task.case.file if task.case else None)
    for name in task.attachments:
        source = files.workspace.written.get(name)
        if source is None or (
            isinstance(source, Path) and (source.is_symlink() or source.is_dir())
        ):
            hint = suggest(name, list(files.workspace.written)[:100])
            raise InputError(f"{task.file}: `attachments`: workspace/ has no file {name!r}. {hint}")
    return files


def _read(folder: Path, variant: int, cases: CaseFile | None) -> TaskFiles:
    generated = generated_files(folder, variant)

    def subfolder(name: str, own: Files) -> Subfolder:
        prefix = f"{name}/"
        made = {n.removeprefix(prefix): f for n, f in generated.items() if n.startswith(prefix)}
        files = {**own, **made}
        return Subfolder(folder / name, files, templates_among(files, cases) if cases else {})

    workspace = subfolder("workspace", _workspace(folder))
    return TaskFiles(generated, workspace, subfolder("hidden", _hidden(folder, cases)))


def _workspace(task_folder: Path) -> Files:
    folder = task_folder / "workspace"
    for secret in ("hidden", "data"):
        shown, kept = folder.resolve(), (task_folder / secret).resolve()
        if shown.is_relative_to(kept) or kept.is_relative_to(shown):
            raise InputError(f"{folder} would show {secret}/ to the agent. Make it a real folder.")
    return files_for_sandbox(folder)


def _hidden(folder: Path, cases: CaseFile | None) -> Files:
    paths = files_for_sandbox(folder / "hidden")
    files = {name: path.resolve() for name, path in paths.items() if path.is_file()}
    # The cases are no template, and an edit to one row must not change the others' hashes.
    return {n: path for n, path in files.items() if not (cases and path == cases.path.resolve())}
