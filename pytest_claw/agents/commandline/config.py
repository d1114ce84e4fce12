"""The file that describes a command-line agent."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_claw import files, schemas
from pytest_claw.agents.commandline import CONFIGS
from pytest_claw.errors import InputError, suggest
from pytest_claw.serving.proxy.recovery import OwnTools, Rule

SCHEMA_PATH = Path(__file__).with_name("agent.schema.json")
PLACEHOLDERS = ("prompt", "instructions", "model", "api", "url", "mcp_url", "token", "here")
_PLACEHOLDER = re.compile(r"\$\{([a-z_]+)\}")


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
    """Each protocol that it speaks, with its own word for it."""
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
    """In one pass, so that a placeholder in a prompt stays text."""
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
        if isinstance(protocol := written.get("protocol"), str):
            written["protocol"] = protocol.lower()
    data: dict[str, Any] = schemas.conform(written, json.loads(SCHEMA_PATH.read_bytes()), path)
    if "extends" not in data:
        return data
    base = _read(CONFIGS / f"{data.pop('extends')}.yaml")
    if "command" in data:
        base.pop("resume", None)  # It would lose whatever the new command changes.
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
