"""Importing a checkout's data models and graders. Its runner and its judge are never imported."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.published.suites import Checkout
from pytest_claw.task.code import blaming, import_task_file


def check_extra() -> None:
    if not all(importlib.util.find_spec(library) for library in ("fastapi", "pydantic")):
        raise InputError(
            'The published suites need the `published` extra: run `pip install ".[published]"` '
            "in a clone of pytest-claw, or `pip install fastapi pypdf`."
        )


def models_of(checkout: Checkout) -> ModuleType:
    """Graders test types with isinstance, so their arguments must be made of these classes."""
    return _module(checkout, "models")


def grader_class(checkout: Checkout, file: Path) -> Any:
    base = _module(checkout, "graders.base").AbstractGrader
    with _without_bytecode():
        module = import_task_file(file)
    for _, found in inspect.getmembers(module, inspect.isclass):
        if found.__module__ == module.__name__ and issubclass(found, base):
            return found
    raise InputError(f"{file}: defines no subclass of AbstractGrader.")


def helpers_of(checkout: Checkout) -> list[Path]:
    """The shared code that a grader's verdict may depend on."""
    return sorted((checkout.package_folder / "graders").glob("*.py"))


def namespaces_of(grader: type) -> list[dict[str, Any]]:
    """The globals of every file that a grader's methods come from, another task's included."""
    members = (inspect.unwrap(value) for cls in grader.__mro__ for value in vars(cls).values())
    found = {id(m.__globals__): m.__globals__ for m in members if inspect.isfunction(m)}
    return list(found.values())


def _module(checkout: Checkout, name: str) -> ModuleType:
    package, entry = checkout.suite.package, checkout.package_folder / "__init__.py"
    imported = sys.modules.get(package)
    if imported and Path(imported.__file__ or "").resolve() != entry:
        raise InputError(
            f"{package} is already imported from {imported.__file__}, so {checkout.root} cannot "
            "be used. Run one checkout of each suite at a time."
        )
    with _without_bytecode(), blaming(entry):
        if not imported:
            spec = importlib.util.spec_from_file_location(package, entry)
            assert spec is not None
            assert spec.loader is not None
            sys.modules[package] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[package])
        return importlib.import_module(f"{package}.{name}")


@contextmanager
def _without_bytecode() -> Iterator[None]:
    """Keeps __pycache__ folders out of the checkout."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before
