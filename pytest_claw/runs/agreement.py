"""What the parts of one run, be they workers or shards, must have in common."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from pytest_claw.runs.manifest import Manifest

_HASHES = {
    "inputs_hash": "prompt, workspace or data",
    "grader_hash": "grader, fixtures or hidden files",
    "services_hash": "services",
    "agent_hash": "agent's or solution's files",
    "agent_modules_hash": "agent's modules, or the variables that they read,",
}


def differences(one: Manifest, other: Manifest, where: str) -> Iterator[str]:
    """Says how `one` differs from `other`, which `where` names: "on the controller"."""
    settings = list(unequal(_settings(one), _settings(other), where))
    yield from settings
    if settings:
        return  # They would show again in every task.
    for name in sorted(one.models.keys() & other.models.keys()):
        if one.models[name] != other.models[name]:
            yield f"{name} stands for {one.models[name]}, and for {other.models[name]} {where}."
    for name in sorted(one.tasks.keys() & other.tasks.keys()):
        ours, theirs = vars(one.tasks[name]), vars(other.tasks[name])
        for field, value in ours.items():
            if field in _HASHES and value != theirs[field]:
                yield f"{name}: its {_HASHES[field]} are not the same as {where}."
            elif field != "path" and value != theirs[field]:
                yield f"{name}: its {_contrast(field, value, theirs[field], where)}"


def unequal(ours: Mapping[str, Any], theirs: Mapping[str, Any], where: str) -> Iterator[str]:
    for name, value in ours.items():
        if value != theirs.get(name):
            yield _contrast(name, value, theirs.get(name), where)


def _settings(manifest: Manifest) -> dict[str, Any]:
    return {"pytest-claw's version": manifest.versions.get("pytest-claw")} | {
        "--claw-" + name.replace("_", "-"): sorted(value) if isinstance(value, list) else value
        for name, value in asdict(manifest.settings).items()
    }


def _contrast(name: str, ours: Any, theirs: Any, where: str) -> str:
    return f"{name} is {_shown(ours)}, and {_shown(theirs)} {where}."


def _shown(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return "not set" if value is None or not text else text
