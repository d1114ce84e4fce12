"""Importing a task's Python files: grader.py, solution.py and generate.py."""

import hashlib
import importlib.util
import os
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from pytest_claw.errors import ClawError, InputError
from pytest_claw.files import encode_json


def import_task_file(path: Path, loader: Loader | None = None) -> ModuleType:
    """Each task folder is a package of its own, so its files can use `from .other import x`."""
    package = "claw_task_" + hashlib.sha256(os.fsencode(path.parent)).hexdigest()[:16]
    if package not in sys.modules:
        sys.modules[package] = importlib.util.module_from_spec(
            ModuleSpec(package, None, is_package=True)
        )
        sys.modules[package].__path__ = [str(path.parent)]
    name = f"{package}.{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    with blaming(path):
        spec.loader.exec_module(module)
    return module


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turns an exception from an author's file into one line that says where and what."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}.") from None
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename) == path]
        where = f"{path}, line {lines[-1]}" if lines else str(path)
        what = error if isinstance(error, ClawError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{where}: {what}") from None


def scripted_agents(folder: Path) -> dict[str, Callable[..., Any]]:
    """`solve`, and the `wrong_*` and `unsafe_*` agents, of the folder's solution.py."""
    path = folder / "solution.py"
    if not path.is_file():
        return {}
    return {
        name: value
        for name, value in vars(import_task_file(path)).items()
        if callable(value) and (name == "solve" or name.startswith(("wrong_", "unsafe_")))
    }


def generated_files(folder: Path, variant: int) -> dict[str, bytes]:
    """What the folder's generate.py makes for one variant, by path within the task folder."""
    path = folder / "generate.py"
    if not path.is_file():
        return {}
    module = import_task_file(path)
    with blaming(path):
        made = module.generate(random.Random(f"{folder.name}/{variant}"))
        return {_checked(name): _encoded(content) for name, content in made.items()}


def _checked(name: str) -> str:
    parts = PurePosixPath(name).parts
    if len(parts) < 2 or parts[0] not in ("workspace", "data", "hidden") or ".." in parts:
        raise InputError(f"{name!r} must be a path under workspace/, data/ or hidden/.")
    return "/".join(parts)


def _encoded(content: Any) -> bytes:
    if isinstance(content, bytes):
        return content
    return content.encode() if isinstance(content, str) else encode_json(content, indent=1)
