"""Imports a checkout's data models and graders. Its loop and its model clients are never run."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.published.stand_ins import run_privately
from pytest_claw.published.suites import Checkout
from pytest_claw.user_code import import_file, locating_errors, run_file, without_bytecode


def check_extra() -> None:
    if not importlib.util.find_spec("fastapi"):
        raise InputError(
            'The published suites need the `published` extra: run `pip install ".[published]"` '
            "in a clone of pytest-claw, or `pip install fastapi pypdf`."
        )


def models_of(checkout: Checkout) -> ModuleType:
    """The checkout's data classes. Its graders check their arguments against them."""
    return _module(checkout, "models")


def grader_class(checkout: Checkout, file: Path) -> Any:
    base = _module(checkout, "graders.base").AbstractGrader
    with without_bytecode():
        module = import_file(file)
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


def private_module(checkout: Checkout, name: str, stand_ins: Mapping[str, object]) -> ModuleType:
    """Runs one file of the package, but not its folder's `__init__.py`, which may need more."""
    models_of(checkout)  # For the file's relative imports.
    file = required(checkout.package_folder / f"{name.replace('.', '/')}.py")
    with without_bytecode(), locating_errors(file):
        return run_privately(file, {}, stand_ins, f"{checkout.suite.package}.{name}_for_claw")


def required(file: Path) -> Path:
    if not file.is_file():
        raise InputError(f"The checkout lacks {file}. Restore it from the suite.")
    return file


def _module(checkout: Checkout, name: str) -> ModuleType:
    package, entry = checkout.suite.package, checkout.package_folder / "__init__.py"
    imported = sys.modules.get(package)
    if imported and Path(imported.__file__ or "").resolve() != entry:
        raise InputError(
            f"{package} is already imported from {imported.__file__}, so {checkout.root} cannot "
            "be used. Run one checkout of each suite at a time."
        )
    with without_bytecode(), locating_errors(entry):
        if not imported:
            run_file(entry, package)
        return importlib.import_module(f"{package}.{name}")
