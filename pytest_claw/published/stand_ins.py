"""Runs a checkout's files with stand-ins for the environment and for some of their imports."""

import builtins
import os
import sys
from collections.abc import Callable, Coroutine, Mapping
from functools import cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import pydantic

from pytest_claw.errors import ServiceError
from pytest_claw.user_code import run_file

_models: dict[tuple[str, CodeType], Any] = {}


class StandIn:
    """A module with some of its names replaced. One given by name is imported only if needed."""

    def __init__(self, module: ModuleType | str, **replaced: Any) -> None:
        self._module = module
        vars(self).update(replaced)

    def __getattr__(self, name: str) -> Any:
        module = self._module
        return getattr(import_module(module) if isinstance(module, str) else module, name)


def run_privately(
    file: Path, variables: Mapping[str, str], modules: Mapping[str, object], name: str = ""
) -> ModuleType:
    """Runs a file afresh, with `variables` as its environment and `modules` for those imports."""
    environ = dict(variables)
    stand_ins = {
        "os": StandIn(os, environ=environ, getenv=environ.get),
        "sys": StandIn(sys, path=[]),
        **modules,
    }

    def import_(name: str, *details: Any) -> Any:
        return stand_ins[name] if name in stand_ins else __import__(name, *details)

    name = name or f"published_{file.parent.name}_{hash(file):x}"
    private = vars(builtins) | {"__import__": import_, "__build_class__": _class, "open": _open}
    return run_file(file, name, _CompilingOnce(name, str(file)), __builtins__=private)


def run_coroutine(call: Coroutine[Any, Any, Any], subject: str) -> Any:
    """Runs a coroutine that never waits. It needs no event loop, so it works in an agent's."""
    try:
        call.send(None)
    except StopIteration as end:
        return end.value
    call.close()
    raise ServiceError(f"{subject} awaits input or output, which is not supported.")


class _CompilingOnce(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return _compiled(Path(self.path))


@cache
def _compiled(file: Path) -> CodeType:
    return compile(file.read_bytes(), file, "exec", dont_inherit=True)


def _class(body: Callable[[], Any], name: str, *bases: Any, **options: Any) -> Any:
    """Builds a class, but each pydantic model only once: that is most of a server's start-up."""
    if pydantic.BaseModel not in bases:
        return builtins.__build_class__(body, name, *bases, **options)
    key = (body.__code__.co_filename, body.__code__)
    if key not in _models:
        _models[key] = builtins.__build_class__(body, name, *bases, **options)
    return _models[key]


def _open(file: Any, mode: str = "r", **options: Any) -> Any:
    """Opens text as UTF-8: the servers read Chinese records without naming an encoding."""
    if "b" not in mode:
        options.setdefault("encoding", "utf-8-sig" if mode == "r" else "utf-8")
    return open(file, mode, **options)  # noqa: PTH123
