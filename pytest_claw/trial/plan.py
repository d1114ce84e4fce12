"""All that one trial needs before it starts."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pytest_claw.control import RunControl
from pytest_claw.files import encode_json, write_bytes
from pytest_claw.models.client import ModelClient
from pytest_claw.runs.folder import RunFolder, TrialFolder
from pytest_claw.runs.manifest import Manifest, TaskEntry
from pytest_claw.runs.result import TrialKey
from pytest_claw.sandbox.lazy import LazySandbox
from pytest_claw.sandbox.protocol import Backend, SandboxSpec
from pytest_claw.task.contents import Files, pack
from pytest_claw.trial.loaded import LoadedTask

_packing = threading.Lock()


@dataclass(frozen=True, slots=True)
class TrialPlan:
    key: TrialKey
    loaded: LoadedTask
    run: RunFolder
    manifest: Manifest
    control: RunControl
    backend: Backend
    private: tuple[Path, ...]
    """Host folders that no sandbox may show."""
    model: ModelClient | None
    judge: ModelClient | float | None
    user: ModelClient | None
    scripted: bool = False
    tries_the_task: bool = False
    """True for a scripted agent or a person at `claw play`, who need no judge."""
    may_have_own_tools: bool = False
    is_asked_for: bool = True
    """False in a plain `pytest`, which skips an agent that lacks a model and goes on."""
    debugging: bool = False
    on_timeout: Callable[[], object] = tuple
    recording: RunFolder | None = None
    """In a replay, the run whose replies answer all model requests."""
    other_models: Mapping[str, ModelClient] = field(default_factory=dict)
    """By the name that the agent asks the proxy for. `model` answers all other names."""

    @property
    def entry(self) -> TaskEntry:
        return self.manifest.tasks[self.key.task]

    @property
    def folder(self) -> TrialFolder:
        return self.run.trial(self.key)

    @property
    def recorded(self) -> TrialFolder | None:
        return self.recording.trial(self.key) if self.recording else None

    def starting_workspace(self) -> Path:
        """The task's workspace as an archive, which the run keeps once, as it does the grader."""
        archive = self.run.path / self.entry.workspace_file
        source = self.run.path / self.entry.grader_file
        if not (archive.exists() and source.exists()):
            with _packing:
                archive.parent.mkdir(exist_ok=True)
                source.parent.mkdir(exist_ok=True)
                write_bytes(source, self._grader_source())
                if not archive.exists():
                    pack(self.loaded.workspace, archive)
        return archive

    def _grader_source(self) -> bytes:
        source = (self.loaded.task.folder / "grader.py").read_bytes()
        for file in self.loaded.inherited_graders:
            source += f"\n\n# From {file.parent.name}/{file.name}\n".encode() + file.read_bytes()
        if case := self.loaded.task.case:
            source += b"\n\n# case = " + encode_json(dict(case)) + b"\n"
        return source

    def sandbox(self, workspace: Path, hidden: Files, mounts: dict[str, Path]) -> LazySandbox:
        task = self.loaded.task
        cases = [task.case.file.path.resolve().parent] if task.case else []
        spec = SandboxSpec(
            self.manifest.id,
            workspace=workspace,
            hidden=hidden,
            image=task.image,
            network=task.network,
            mounts=mounts,
            private=(*self.private, task.folder, *cases),
        )
        time_scale = self.manifest.settings.time_scale
        return LazySandbox(self.backend, spec, time_scale, self.on_timeout)
