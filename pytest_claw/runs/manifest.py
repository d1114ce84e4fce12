"""What a run set out to do, as `run.json` holds it."""

import os
import time
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from pytest_claw.runs.result import TrialKey

FORMAT_VERSION = 1


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"


@dataclass(frozen=True)
class Settings:
    """The options that decide scores, as the user gave them. None means "by default"."""

    model: list[str] = field(default_factory=list)
    agent: str | None = None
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


@dataclass(frozen=True)
class TaskEntry:
    """A task as this run met it."""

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
    """Of all that the agent can meet: prompt, limits, workspace and data."""
    grader_hash: str
    services_hash: str = ""
    """Of the services' code, which matters to a resume but not to a regrade."""
    agent_hash: str = ""
    """Likewise, of the file that defines the agent, unless that is the built-in loop."""
    judge: str | None = None
    """A key of the manifest's `models`, as is `user`."""
    user: str | None = None
    release: str | None = None
    """The name and hash of the frozen release that the task belongs to."""

    @property
    def workspace_file(self) -> str:
        """Within the run folder, as is `grader_file`."""
        return f"workspaces/{self.inputs_hash}.tar"

    @property
    def grader_file(self) -> str:
        return f"graders/{self.grader_hash}.py"


@dataclass(frozen=True)
class Manifest:
    id: str
    created: str
    settings: Settings
    tasks: dict[str, TaskEntry]
    plan: list[TrialKey]
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What each model name stood for, without keys."""
    sandbox: str = ""
    other_sandboxes: list[str] = field(default_factory=list)
    """Those that single tasks needed, such as Docker for a task that names an image."""
    versions: dict[str, str] = field(default_factory=dict)
    grading: int = 1
    max_cost: float | None = None
    shard: tuple[int, int] | None = None
    """Its number, from 1, and how many there are."""
    selection: dict[str, list[str]] = field(default_factory=dict)
    """In a shard: hashes of each task of the whole run, which all shards must agree on."""
    format: int = FORMAT_VERSION

    def to_json(self) -> dict[str, Any]:
        tasks = {name: vars(entry) for name, entry in self.tasks.items()}
        return vars(self) | {"settings": asdict(self.settings), "tasks": tasks}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "settings": Settings(**data["settings"]),
            "tasks": {name: TaskEntry(**entry) for name, entry in data["tasks"].items()},
            "plan": [TrialKey(*key) for key in data["plan"]],
            "shard": data["shard"] and tuple(data["shard"]),
        }
        return cls(**(data | nested))
