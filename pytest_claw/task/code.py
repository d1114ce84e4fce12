"""Runs a task's solution.py and generate.py."""

import random
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.files import encode_json
from pytest_claw.user_code import import_file, locating_errors

VALUES = "values"


def scripted_agents(folder: Path) -> dict[str, Callable[..., Any]]:
    """`solve`, and the `wrong_*` and `unsafe_*` agents, of the folder's solution.py."""
    path = folder / "solution.py"
    if not path.is_file():
        return {}
    return {
        name: value
        for name, value in vars(import_file(path)).items()
        if callable(value) and (name == "solve" or name.startswith(("wrong_", "unsafe_")))
    }


def generated_files(folder: Path, variant: int) -> dict[str, bytes]:
    """What the folder's generate.py makes for one variant, by path within the task folder.

    Its values for the task's texts are under `VALUES`, as JSON.
    """
    path = folder / "generate.py"
    if not path.is_file():
        return {}
    module = import_file(path)
    with locating_errors(path):
        made = module.generate(random.Random(f"{folder.name}/{variant}"))
        if not isinstance(made.get(VALUES, {}), dict):
            raise InputError(f"{VALUES!r} must be a dict, with a value for each {{{{ name }}}}.")
        return {_checked(name): _encoded(content) for name, content in made.items()}


def _checked(name: str) -> str:
    if name == VALUES:
        return name
    parts = PurePosixPath(name).parts
    if len(parts) < 2 or parts[0] not in ("workspace", "data", "hidden") or ".." in parts:
        raise InputError(f"{name!r} must be a path under workspace/, data/ or hidden/.")
    return "/".join(parts)


def _encoded(content: Any) -> bytes:
    if isinstance(content, bytes):
        return content
    return content.encode() if isinstance(content, str) else encode_json(content, indent=1)
