"""A run's settings, tasks and planned trials, as `run.json` holds it."""

from dataclasses import dataclass, field
from typing import Any, Self

from pytest_claw.evidence.records import Record
from pytest_claw.runs.result import TrialKey

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Settings:
    """The options that decide scores, as the user gave them. None means "by default"."""

    model: list[str] = field(default_factory=list)
    agent: list[str] = field(default_factory=list)
    judge: str | None = None
    user: str | None = None
    protocol: str | None = None
    trials: int | None = None
    threshold: float | None = None
    error_rate: list[float] = field(default_factory=lambda: [0.0])
    seed: int = 0
    variant: int = 0
    web: str = "off"
    time_scale: float = 1.0
    clock: str = "agent"
    replay: str | None = None
    """The run whose saved replies stand in for all models."""


@dataclass(frozen=True)
class TaskEntry:
    """A task's labels and hashes at the time of the run."""

    path: str
    """Its folder, relative to where pytest was started."""
    group: str
    category: str
    family: str
    surface: str
    tags: list[str]
    protocol: str
    k: int
    threshold: float
    inputs_hash: str
    """Covers all that the agent can see: prompt, limits, workspace and data."""
    grader_hash: str
    services_hash: str = ""
    """Covers the services' code. A resume checks it, and a regrade does not."""
    agent_hash: str = ""
    """Covers the agent's file, and is empty for the built-in loop. Only a resume checks it."""
    judge: str | None = None
    """A key of the manifest's `models`, as is `user`."""
    user: str | None = None
    release: str | None = None
    """The name and hash of the frozen release that the task belongs to."""
    wording: str = ""
    """Whose prompts and tool schemas the task was run with, if not pytest-claw's own."""
    caveat: str = ""
    """How the task departed from its definition."""
    agent_modules_hash: str = ""
    """Covers what a Python agent's file imports, and the variables that this code reads."""
    grader_modules_hash: str = ""
    """The same for the grader, and for each conftest.py whose fixtures it uses."""
    case: str = ""
    """If it is one of its folder's cases, the part of its name that stands for the row."""
    workspace_hash: str = ""
    """Only for a case, so that the run keeps one copy of a workspace that many have."""
    shared_row_hash: str = ""
    """Covers the row, if a fixture had it while the agent worked, and so may have passed it on."""

    @property
    def workspace_file(self) -> str:
        """A path relative to the run folder, like `grader_file`."""
        return f"workspaces/{self.workspace_hash or self.inputs_hash}.tar"

    @property
    def grader_file(self) -> str:
        return f"graders/{self.grader_hash}.py"


@dataclass(frozen=True)
class Manifest(Record):
    id: str
    created: str
    settings: Settings
    tasks: dict[str, TaskEntry]
    plan: list[TrialKey]
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What each model name stood for, without keys."""
    sampling: list[str] = field(default_factory=list)
    """Each model's effort and temperature in each role, as planned. Trials record what was sent."""
    sandbox: str = ""
    other_sandboxes: list[str] = field(default_factory=list)
    """Sandboxes that only some tasks needed, such as Docker for a task that names an image."""
    versions: dict[str, str] = field(default_factory=dict)
    grading: int = 1
    max_cost: float | None = None
    shard: tuple[int, int] | None = None
    """This shard's number, from 1, and the number of shards."""
    selection: dict[str, list[str]] = field(default_factory=dict)
    """In a shard: hashes of each task of the whole run, which all shards must agree on."""
    label: str | None = None
    commit: str | None = None
    """The project's git commit as the run began, with `-dirty` if tracked files had changed."""
    shared_services: list[str] = field(default_factory=list)
    """Real servers whose instances shared their state. Every score that used one is in doubt."""
    format: int = FORMAT_VERSION

    @classmethod
    def from_json(cls, data: Any) -> Self:
        match data:
            case {"settings": {"agent": str() | None as agent}}:  # As version 0.2.0 stored it.
                data = data | {"settings": data["settings"] | {"agent": [agent] if agent else []}}
        return super().from_json(data)
