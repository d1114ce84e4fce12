"""What `task.yaml` says."""

import json
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.media.kinds import kind_of_name
from pytest_claw.schemas import conform, parse_date

DEFAULT_TODAY = date(2026, 1, 5)
"""The services' date in a task that names none: never the real one, so that trials repeat."""
MAX_DEFINITION_BYTES = 2**20
SCHEMA_FILE = Path(__file__).with_name("task.schema.json")
_SCHEMA = json.loads(SCHEMA_FILE.read_bytes())


@dataclass(frozen=True)
class TaskLimits:
    turns: int = 24
    seconds: float = 300
    result_characters: int = 100_000
    """Of one tool result, as the model sees it."""


@dataclass(frozen=True)
class UserDefinition:
    persona: str
    intent: str = ""
    facts: list[str] = field(default_factory=list)
    strategy: str = ""
    max_rounds: int = 8


@dataclass(frozen=True)
class ServiceUse:
    data: str | None = None
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    folder: Path
    prompt: str
    title: str = ""
    group: str = "general"
    category: str = ""
    family: str = ""
    surface: str = ""
    language: str = ""
    tags: list[str] = field(default_factory=list)
    today: date | None = None
    services: dict[str, ServiceUse] = field(default_factory=dict)
    limits: TaskLimits = TaskLimits()
    user: UserDefinition | None = None
    attachments: list[str] = field(default_factory=list)
    vision: bool = False
    requires: list[str] = field(default_factory=list)
    image: str | None = None
    network: bool = False
    protocol: str = "claw-eval"
    """The protocol that goes with the task's format, unless the user names another."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def file(self) -> Path:
        return self.folder / "task.yaml"

    @property
    def labels(self) -> list[str]:
        """The words that select this task with `-k` and `-m`."""
        return [word for word in (self.group, self.category, self.family, *self.tags) if word]


def parse_task(folder: Path, written: Any) -> Task:
    """`written` is the content of the folder's task.yaml."""
    file = folder / "task.yaml"
    if isinstance(written, dict):
        # A key with nothing after it, as left by commenting out its entries, means "none".
        written = {k: v for k, v in written.items() if v is not None or k == "prompt"}
    fields: dict[str, Any] = conform(written, _SCHEMA, file)
    for label in ("group", "category", "family"):
        if label in fields:
            fields[label] = fields[label].strip().lower()
    if "today" in fields:
        try:
            fields["today"] = parse_date(str(fields["today"]))
        except ValueError as error:
            raise InputError(f"{file}: `today`: {error}") from None
    if "user" in fields:
        fields["user"] = UserDefinition(**fields["user"])
        fields.setdefault("group", "multi-turn")
    services = fields.get("services", {})
    fields["services"] = {}
    for name, use in services.items():
        if name.lower() in fields["services"]:
            raise InputError(f"{file}: the service {name.lower()!r} appears twice. Keep one.")
        fields["services"][name.lower()] = _service_use(use)
    fields["limits"] = TaskLimits(**fields.get("limits", {}))
    fields.setdefault("surface", "service" if services else "workspace")
    pictured = any(kind_of_name(name) == "image" for name in fields.get("attachments", []))
    fields.setdefault("vision", pictured or fields.get("group") == "multimodal")
    return Task(folder, **fields)


def _service_use(written: str | dict[str, Any] | None) -> ServiceUse:
    if not isinstance(written, dict):
        return ServiceUse(written)
    return ServiceUse(written.get("data"), {k: v for k, v in written.items() if k != "data"})
