"""Loads the Python code that users write: task files, services, agents and published suites."""

import ast
import hashlib
import importlib
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from pytest_claw.errors import ClawError, InputError
from pytest_claw.files import read_text

_NOT_USERS = {__package__, *sys.stdlib_module_names, "pytest", "_pytest"}


def run_file(path: Path, name: str, loader: Loader | None = None, **namespace: Any) -> ModuleType:
    """Runs a file as a new module, whose globals start with `namespace`."""
    spec = spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    assert spec.loader is not None
    module = module_from_spec(spec)
    vars(module).update(namespace)
    # Dataclasses and type hints look their module up here, maybe while another copy starts.
    is_first = sys.modules.setdefault(name, module) is module
    try:
        spec.loader.exec_module(module)
    except BaseException:
        if is_first:
            sys.modules.pop(name, None)
        raise
    return module


def import_file(path: Path, loader: Loader | None = None, version: str = "") -> ModuleType:
    """Runs a file with its folder as its package, so that `from .other import x` works.

    Files of one folder and `version` share the modules that they import in that way.
    """
    digest = hashlib.sha256(os.fsencode(path.parent) + version.encode()).hexdigest()
    package = ModuleSpec(f"claw_code_{digest[:16]}", None, is_package=True)
    package.submodule_search_locations = [str(path.parent)]
    sys.modules.setdefault(package.name, module_from_spec(package))
    name = f"{package.name}.{path.stem}"
    sys.modules.pop(name, None)
    with locating_errors(path), _loading_helpers_with(loader, path.parent):
        return run_file(path, name, loader)


class _HelperFinder:
    """Gives a loader to the user's modules that are in a folder, or that use pytest-claw."""

    def __init__(self, loader: Loader, folder: Path) -> None:
        self._loader = loader
        self._folder = folder

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] in _NOT_USERS:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        if not _is_helper(Path(spec.loader.path), self._folder):
            return None
        spec.loader = self._loader
        return spec


def _is_helper(file: Path, folder: Path) -> bool:
    return file.is_relative_to(folder) or b"pytest_claw" in file.read_bytes()


def modules_used_by(grader: ModuleType) -> list[ModuleType]:
    """The user's modules that a grader takes code from: those in its folder, or that use ours."""
    modules, seen = [grader], {grader.__name__}
    folder = Path(grader.__file__ or "").parent
    for module in modules:
        values = vars(module).values()
        names = {v.__name__ for v in values if type(v) is ModuleType}
        names |= {str(v.__module__) for v in values if type(v) is FunctionType}
        for name in sorted(names - seen):
            seen.add(name)
            file = str(getattr(sys.modules.get(name), "__file__", ""))
            is_users = name.partition(".")[0] not in _NOT_USERS and file.endswith(".py")
            if is_users and Path(file).is_file() and _is_helper(Path(file), folder):
                modules.append(sys.modules[name])
    return modules[1:]


@contextmanager
def _loading_helpers_with(loader: Loader | None, folder: Path) -> Iterator[None]:
    """Lets a grader that tasks share have its assertions rewritten, as `grader.py` has."""
    if loader is None:
        yield
        return
    finder = _HelperFinder(loader, folder)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def import_by_name(name: str, folder: Path) -> ModuleType:
    """Imports as `python -m` would in `folder`, which then stays at the end of `sys.path`."""
    path = folder / (name.replace(".", "/") + ".py")
    sys.path.insert(0, str(folder))
    try:
        with locating_errors(path):
            module = importlib.import_module(name)
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
    if path.is_file() and not path.samefile(module.__file__ or os.devnull):
        raise InputError(f"another {name!r} is in use. Rename {path}.")
    return module


def helpers_of(path: Path) -> dict[str, Path]:
    """The files that `path` reaches through relative imports, by their path from its folder.

    This reads the source, so it also finds an import in a function that has not run yet.
    """
    files = [path]
    for file in files:
        for module in _relative_imports(file, read_text(file)):
            forms = (module / "__init__.py", module.with_name(f"{module.name}.py"))
            files += [form for form in forms if form not in files and form.is_file()]
    inside = [file for file in files[1:] if file.is_relative_to(path.parent)]
    return {file.relative_to(path.parent).as_posix(): file for file in inside}


@cache
def _relative_imports(path: Path, code: str) -> list[Path]:
    """Each module or package that the code's relative imports may load, without a suffix."""
    if not re.search(r"from[\s\\]*\.[\w.\s\\]*import", code):  # Parsing is slow.
        return []
    with locating_errors(path):
        nodes = ast.walk(ast.parse(code, str(path)))
        return [
            path.parents[node.level - 1].joinpath(*parts[: end + 1])
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.level
            for alias in node.names
            for parts in [f"{node.module or ''}.{alias.name}".lstrip(".").split(".")]
            for end in range(len(parts))
        ]


@contextmanager
def locating_errors(path: Path) -> Iterator[None]:
    """Turns an exception from a user's file, or one beside it, into an InputError with its line."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except SyntaxError as error:
        where = f"{error.filename or path}, line {error.lineno or 1}"
        raise InputError(f"{where}: not valid Python: {error.msg}.") from None
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        beside = (frame for frame in frames if Path(frame.filename).parent == path.parent)
        own = [frame for frame in beside if frame.filename.endswith(".py")]
        where = f"{own[-1].filename}, line {own[-1].lineno}" if own else str(path)
        what = error if isinstance(error, ClawError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{where}: {what}") from None


@contextmanager
def without_bytecode() -> Iterator[None]:
    """Keeps imports from writing __pycache__ folders."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before
