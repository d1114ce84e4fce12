"""The file that describes a command-line agent."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from pytest_claw import files
from pytest_claw.agents.commandline import CONFIGS
from pytest_claw.errors import InputError, suggest
from pytest_claw.schemas import Closed, NonBlank, Schema, about, conform
from pytest_claw.serving.proxy.own_tools import OwnTools, Rule

PLACEHOLDERS = ("prompt", "instructions", "model", "api", "url", "mcp_url", "token", "here")
_PLACEHOLDER = re.compile(r"\$\{([a-z_]+)\}")

if TYPE_CHECKING:
    BundledName = str
else:
    BundledName = Literal[*sorted(path.stem for path in CONFIGS.glob("*.yaml"))]
_Protocol = Literal["chat", "responses", "messages"]
_Arguments = dict[str, str | list[str]]
_VariableName = Annotated[str, Field(pattern="^[A-Za-z_][A-Za-z0-9_]*$")]
_COMMAND_OR_EXTENDS: Schema = {
    "if": {"not": {"required": ["extends"]}},
    "then": {"required": ["command"]},
}

# `as` is a keyword, so a class cannot declare it.
_ToolKind = TypedDict(
    "_ToolKind", {"as": Literal["Bash", "Read", "Write", "Edit", "Glob", "Grep", "patch"]}
)


class _Tool(Closed, _ToolKind, total=False):
    args: Annotated[_Arguments, about("For each of our arguments, the agent's names for it.")]
    each: Annotated[str, about("An argument that lists several calls.")]
    optional: Annotated[bool, about("It runs nothing without its main argument.")]
    exit_code: Annotated[str, about("A pattern whose group is the exit code.")]


@with_config(ConfigDict(extra="forbid", json_schema_extra=_COMMAND_OR_EXTENDS))
class AgentFile(TypedDict, total=False):
    """A command-line agent for pytest-claw."""

    extends: Annotated[
        BundledName,
        about("A bundled agent to start from. `env`, `files`, `tools` and `harmless` add to it."),
    ]
    command: Annotated[
        NonBlank,
        about(
            "A bash script that runs the agent in /workspace. The prompt is on standard input, "
            "unless the file uses ${prompt}."
        ),
    ]
    resume: Annotated[
        str,
        about("Continues with the user's next message. Without it, `command` gets the dialogue."),
    ]
    program: Annotated[
        str,
        about(
            "A program on this machine's PATH to show in the sandbox, "
            "with its package and interpreter.",
            pattern=r"^[\w.+-]+$",
        ),
    ]
    install: Annotated[str, about("The command that installs the program.")]
    version: Annotated[str, about("Prints the agent's version. It runs before any model call.")]
    mounts: Annotated[
        list[Annotated[str, Field(min_length=1)]],
        about("Files and folders to show read-only. Relative ones appear under ${here}."),
    ]
    protocol: Annotated[
        _Protocol | Annotated[dict[_Protocol, str], Field(min_length=1)],
        about("How the agent talks to a model. For several, map each to the text of ${api}."),
    ]
    mcp: Annotated[bool, about("The agent connects to ${mcp_url}, instead of running claw-tool.")]
    env: dict[_VariableName, str | float | bool]
    files: Annotated[
        dict[str, str | dict[str, Any] | list[Any]],
        about("Files to write under the home folder: text, or a value to write as JSON."),
    ]
    instructions: Annotated[str, about("Added to the instructions that all agents get.")]
    answer: Annotated[
        Literal["stdout", "model"],
        about("The final answer: what the command prints, or the model's last text."),
    ]
    tools: Annotated[
        dict[str, _Tool],
        about("The agent's own shell and file tools, if it runs only the model's tool calls."),
    ]
    harmless: Annotated[list[str], about("The agent's tools that touch no shell and no file.")]


@dataclass(frozen=True)
class AgentConfig:
    path: Path
    command: str
    resume: str | None = None
    program: str | None = None
    install: str | None = None
    version: str | None = None
    mounts: list[str] = field(default_factory=list)
    protocols: dict[str, str] = field(default_factory=dict)
    """Each protocol that the agent supports, with the text that ${api} then stands for."""
    mcp: bool = False
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, Any] = field(default_factory=dict)
    instructions: str = ""
    answer: str = "stdout"
    own_tools: OwnTools | None = None
    """None if the agent may run commands that the model did not call for."""

    @property
    def name(self) -> str:
        return self.path.stem

    def uses(self, placeholder: str) -> bool:
        texts = json.dumps([self.command, self.resume, self.env, self.files])
        return re.search(rf"\$\{{?{placeholder}\b", texts) is not None


def read_config(path: Path) -> AgentConfig:
    data = _read(path)
    protocol = data.pop("protocol", {})
    tools, harmless = data.pop("tools", None), data.pop("harmless", [])
    try:
        _check(data, has_model=bool(protocol), has_tools=tools is not None)
        rules = {name: _rule(name, entry) for name, entry in (tools or {}).items()}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    env = data.pop("env", {})
    return AgentConfig(
        path.absolute(),
        protocols={protocol: protocol} if isinstance(protocol, str) else protocol,
        env={name: v if isinstance(v, str) else json.dumps(v) for name, v in env.items()},
        own_tools=None if tools is None else OwnTools(rules, frozenset(harmless)),
        **data,
    )


def fill(template: Any, values: Mapping[str, str]) -> Any:
    """Replaces the placeholders. It makes one pass, so a placeholder in a prompt stays text."""
    if isinstance(template, dict):
        return {fill(key, values): fill(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [fill(value, values) for value in template]
    if isinstance(template, str):
        return _PLACEHOLDER.sub(lambda found: values[found[1]], template)
    return template


def _read(path: Path) -> dict[str, Any]:
    written = files.read_data(path, max_bytes=2**20)
    if isinstance(written, dict):
        written = {key: value for key, value in written.items() if value is not None}
    data: dict[str, Any] = conform(written, AgentFile, path)
    if "extends" not in data and "command" not in data:
        raise InputError(f"{path}: the file lacks the key 'command'. Add it.")
    if "extends" not in data:
        return data
    base = _read(CONFIGS / f"{data.pop('extends')}.yaml")
    if "command" in data:
        base.pop("resume", None)  # The inherited one would ignore the new command's changes.
    added = {key: base.get(key, {}) | data.get(key, {}) for key in ("env", "files", "tools")}
    return base | data | added | {"harmless": base.get("harmless", []) + data.get("harmless", [])}


def _check(data: dict[str, Any], has_model: bool, has_tools: bool) -> None:
    for key in ("env", "files"):
        for name in _PLACEHOLDER.findall(json.dumps(data.get(key))):
            if name not in PLACEHOLDERS:
                raise InputError(f"`{key}` has no ${{{name}}}. {suggest(name, PLACEHOLDERS)}")
    for name in data.get("files", ()):
        if name.startswith(("/", "~")) or ".." in PurePosixPath(name).parts:
            raise InputError(f"`files`: write {name!r} as a path from the home folder.")
    if not has_model and (has_tools or data.get("answer") == "model"):
        key = "tools" if has_tools else "answer: model"
        raise InputError(f"`{key}` is read from the model's replies, so add `protocol`.")


def _rule(name: str, entry: dict[str, Any]) -> Rule:
    pattern = entry.get("exit_code")
    try:
        if pattern and not re.compile(pattern).groups:
            raise re.error("it needs a group around the number")
    except re.error as error:
        raise InputError(f"`tools.{name}.exit_code`: {error}.") from None
    given = entry.get("args", {}).items()
    args = {ours: [theirs] if isinstance(theirs, str) else theirs for ours, theirs in given}
    return Rule(entry["as"], args, entry.get("each"), entry.get("optional", False), pattern)
