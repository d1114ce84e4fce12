"""Reads a published harness's `config_*.yaml`, as aliases like those of claw.yaml."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any, Required
from urllib.parse import urlencode

from typing_extensions import TypedDict

from pytest_claw.errors import InputError
from pytest_claw.files import read_data
from pytest_claw.models.config import ModelConfig, Role
from pytest_claw.models.spec import ModelSpec
from pytest_claw.schemas import NonBlank, conform

_VARIABLE = re.compile(r"\s*\$\{(\w+)\}\s*")
_SECTIONS = {"agent": "model", "judge": "judge", "user": "user_agent_model"}
_OPENAI, _OPENROUTER = "https://api.openai.com/v1", "https://openrouter.ai/api/v1"


class _Model(TypedDict, total=False):
    model_id: Required[NonBlank]
    api_key: str | None
    base_url: str | None
    extra_body: dict[str, Any] | None
    default_headers: dict[str, str] | None
    default_query: dict[str, Any] | None
    reasoning_effort: str | None
    temperature: float | None
    system_prompt_prefix: str | None
    enabled: bool


class _Config(TypedDict, total=False):
    model: _Model
    judge: _Model
    user_agent_model: _Model
    prompt: Any


def is_config(model: str) -> bool:
    return model.strip().lower().endswith((".yaml", ".yml"))


def resolve_model(config: ModelConfig, text: str, role: Role) -> ModelSpec:
    """Like `config.resolve`, but `text` may also be a published harness's configuration file."""
    if not is_config(text):
        return config.resolve(text, role)
    if (alias := alias_in(Path(text), role)) is None:
        raise InputError(f"{text}: it has no section for the {role}'s model.")
    name = alias["model"].partition("@http")[0]
    # One model may have other settings as the judge, so each role has a label of its own.
    label = name if role == "agent" else f"{name} ({role})"
    if config.aliases.setdefault(label, alias) != alias:
        raise InputError(f"{text}: {label} already has other settings. Run each by itself.")
    try:
        return config.resolve(label, role)
    except InputError as error:
        raise InputError(f"{text}: {error}") from None


def alias_in(file: Path, role: str) -> dict[str, Any] | None:
    """The file's model for a role, or None if it names none."""
    if not file.is_file():
        raise InputError(f"{file}: there is no such configuration file.")
    config: dict[str, Any] = conform(read_data(file), _Config, file)
    if not (section := config.get(_SECTIONS[role])):
        return None
    if config.get("prompt") or section.get("system_prompt_prefix"):
        raise InputError(f"{file}: a changed system prompt is not supported. Remove that setting.")
    if not section.get("enabled", True):
        raise InputError(f"{file}: the graders need a judge. Remove `enabled: false`.")
    if role == "user" and not section.get("api_key"):
        section["api_key"] = config.get("judge", {}).get("api_key")
    key = section.pop("api_key", None)
    section = _expanded(section, file)
    if not (section.get("base_url") or _OPENAI).lower().startswith(("http://", "https://")):
        raise InputError(f"{file}: `base_url` is not a URL like http://localhost:8000/v1.")
    return _alias(section, key, _OPENAI if role == "agent" else _OPENROUTER)


def _alias(section: dict[str, Any], key: str | None, default_url: str) -> dict[str, Any]:
    url = section.get("base_url") or default_url
    if query := section.get("default_query"):
        url += f"?{urlencode(query)}"
    named = {name: section.get(name) for name in ("extra_body", "reasoning_effort")}
    named["extra_headers"] = section.get("default_headers")
    params = {name: value for name, value in named.items() if value}
    if section.get("temperature", 0) != 0:
        params["temperature"] = section["temperature"]
    alias = {"model": f"{section['model_id']}@{url}", "params": params}
    key = key or ("${OPENAI_API_KEY}" if url == _OPENAI else None)
    return alias | {"key_env": _variable_with(key)} if key else alias


def _variable_with(key: str) -> str:
    """The variable that holds a key. One that is written out is put in one, and so kept hidden."""
    if named := _VARIABLE.fullmatch(key):
        return named[1]
    variable = f"CLAW_{hashlib.sha256(key.encode()).hexdigest()[:8]}_KEY"
    os.environ[variable] = key
    return variable


def _expanded(value: Any, file: Path) -> Any:
    if isinstance(value, dict):
        return {name: _expanded(entry, file) for name, entry in value.items()}
    if isinstance(value, list):
        return [_expanded(entry, file) for entry in value]
    if not (isinstance(value, str) and (named := _VARIABLE.fullmatch(value))):
        return value
    if named[1] not in os.environ:
        raise InputError(f"{file}: it uses the variable {named[1]}, which is not set. Set it.")
    return os.environ[named[1]]
