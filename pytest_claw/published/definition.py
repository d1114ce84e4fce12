"""Reading a published `task.yaml`. Collection reads every one, so this imports little."""

import posixpath
import re
import sys
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Any, NotRequired, Required

from pydantic import Field, NonNegativeInt, PositiveInt
from typing_extensions import TypedDict

from pytest_claw.errors import InputError
from pytest_claw.files import read_text
from pytest_claw.published.labels import labels_of
from pytest_claw.published.suites import Checkout, checkout_of
from pytest_claw.schemas import NonBlank, conform, json_schema, parse_date
from pytest_claw.task.definition import Seconds, Task, TaskLimits, UserDefinition

MAX_RESULT_CHARACTERS = 2_000_000
"""The OCR service answers with a whole document, and cannot be asked for a part."""

_PICTURE = re.compile(r"(?i)\.(png|jpe?g|gif|webp|bmp)$")
_PROGRAMS = re.compile(r"\b(python3?|ffmpeg|ffprobe)(?= )")
_IMPORT = re.compile(r"(?m)^(?:import|from) (\w+)(?=[.,]| import| as|\s*$)")


class _Prompt(TypedDict, total=False):
    text: Required[NonBlank]
    language: str
    attachments: list[str]


class _Tool(TypedDict):
    name: str
    description: str
    input_schema: NotRequired[dict[str, Any]]


class _Endpoint(TypedDict):
    tool_name: str
    url: Annotated[str, Field(pattern=r"^https?://[^/:]+:\d{1,5}/")]
    method: NotRequired[str]


class _Service(TypedDict):
    name: str
    command: str
    port: int
    reset_endpoint: NotRequired[str]
    env: NotRequired[dict[str, str]]


class _Environment(TypedDict, total=False):
    timeout_seconds: Seconds
    max_turns: PositiveInt
    mock_today: str
    fixtures: list[str]
    env_snapshot_timeout: Seconds


class _User(TypedDict, total=False):
    enabled: bool
    persona: str
    max_rounds: NonNegativeInt
    system_prompt_suffix: str


class _PublishedFile(TypedDict, total=False):
    """The keys that affect a run. Other keys are kept, but not checked."""

    task_id: Required[str]
    task_name: Required[str]
    prompt: Required[_Prompt]
    category: str
    difficulty: str
    tags: list[str]
    tools: list[_Tool]
    tool_endpoints: list[_Endpoint]
    services: list[_Service]
    environment: _Environment
    user_agent: _User
    sandbox_files: list[str]
    sandbox_grader_files: list[str]
    local_grader_files: list[str]
    env_snapshot_commands: list[str]
    env_snapshot_files: list[str]


@dataclass(frozen=True, kw_only=True)
class PublishedTask(Task):
    checkout: Checkout
    written: dict[str, Any] = field(repr=False)
    """The file's content, checked, and without its empty keys."""

    def listed(self, key: str) -> list[Any]:
        return list(self.written.get(key, []))


def is_published(written: Any) -> bool:
    if not isinstance(written, dict):
        return False
    prompt = written.get("prompt")
    return "task_id" in written or (isinstance(prompt, dict) and "text" in prompt)


def parse_published(folder: Path, content: dict[str, Any]) -> PublishedTask:
    file = folder / "task.yaml"
    content = _without_empty_keys(content, json_schema(_PublishedFile))
    written: dict[str, Any] = conform(content, _PublishedFile, file)
    checkout = checkout_of(folder)
    prompt, environment = written["prompt"], written.get("environment", {})
    labels = labels_of(folder.resolve().name, written, checkout.suite)
    attachments = [workspace_path(name, file) for name in prompt.get("attachments", [])]
    return PublishedTask(
        folder,
        prompt["text"],
        title=written["task_name"],
        language=prompt.get("language", ""),
        today=_today(environment, file),
        limits=TaskLimits(
            environment.get("max_turns", 20),
            environment.get("timeout_seconds", 300),
            MAX_RESULT_CHARACTERS,
        ),
        user=_user(written.get("user_agent", {})),
        attachments=attachments,
        vision=labels["group"] == "multimodal" or any(map(_PICTURE.search, attachments)),
        requires=_requirements(folder, written),
        # These tasks ask about a paper that they do not include, so the agent must download it.
        network=written.get("category") == "doc_extraction" and not written.get("sandbox_files"),
        protocol=checkout.suite.protocol,
        checkout=checkout,
        written=written,
        **labels,
    )


def workspace_path(name: str, file: Path) -> str:
    path = posixpath.normpath(name.replace("\\", "/"))
    if path.split("/")[0] in ("", ".", ".."):
        raise InputError(f"{file}: the file {name!r} would land outside /workspace.")
    return path


def _without_empty_keys(value: Any, schema: dict[str, Any]) -> Any:
    """Drops keys whose value is null, except in free-form parts such as a tool's own schema."""
    if isinstance(value, list):
        return [_without_empty_keys(entry, schema.get("items", {})) for entry in value]
    if not isinstance(value, dict) or "properties" not in schema:
        return value
    known = schema["properties"]
    return {k: _without_empty_keys(v, known.get(k, {})) for k, v in value.items() if v is not None}


def _requirements(folder: Path, written: dict[str, Any]) -> list[str]:
    """The programs and libraries that the verifier needs. Without them, every agent scores 0."""
    programs = _PROGRAMS.findall("\n".join(written.get("env_snapshot_commands", [])))
    scripts = [folder / name for name in written.get("sandbox_grader_files", [])]
    code = [read_text(file) for file in scripts if file.suffix == ".py" and file.is_file()]
    imported = set(_IMPORT.findall("\n".join(code))) - {file.stem for file in scripts}
    libraries = [f"python3-{name}" for name in sorted(imported - sys.stdlib_module_names)]
    return list(dict.fromkeys([*programs, *libraries]))


def _today(environment: dict[str, Any], file: Path) -> date | None:
    try:
        return parse_date(environment["mock_today"]) if environment.get("mock_today") else None
    except ValueError as error:
        raise InputError(f"{file}: `environment.mock_today`: {error}") from None


def _user(written: dict[str, Any]) -> UserDefinition | None:
    if not written.get("enabled"):
        return None
    return UserDefinition(written.get("persona", ""), max_rounds=written.get("max_rounds", 3))
