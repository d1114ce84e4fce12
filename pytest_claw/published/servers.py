"""Runs a published `server.py` in this process, with no port and nothing shared between trials.

Each trial executes the file afresh, so its records and its audit log are that trial's alone. The
file's imports of the environment, the clock and the FastAPI application get private stand-ins.
"""

import builtins
import datetime
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import fastapi
import pydantic

from pytest_claw.published.declarations import Route
from pytest_claw.user_code import run_file

Handler = Callable[..., Any]

_models: dict[tuple[str, CodeType], Any] = {}


class StandIn:
    """A module with some of its names replaced."""

    def __init__(self, module: ModuleType, **replaced: Any) -> None:
        self._module = module
        vars(self).update(replaced)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)


@dataclass
class Application:
    """Takes FastAPI's place in the file, and only notes its routes."""

    handlers: dict[Route, Handler] = field(default_factory=dict)
    options: dict[Route, dict[str, Any]] = field(default_factory=dict)

    def __getattr__(self, name: str) -> Callable[..., Callable[[Handler], Handler]]:
        if name not in ("get", "post", "put", "patch", "delete"):
            raise AttributeError(f"pytest-claw runs a service's routes, but not `app.{name}`")
        return partial(self._decorator, name.upper())

    def _decorator(self, method: str, path: str, **options: Any) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.handlers.setdefault(Route(method, path), handler)
            self.options.setdefault(Route(method, path), options)
            return handler

        return register


def start_server(
    file: Path, variables: Mapping[str, str], modules: Mapping[str, object]
) -> Application:
    """`modules` are further stand-ins, by the name that the file imports."""
    application = Application()
    run_privately(
        file,
        variables,
        {
            "fastapi": StandIn(fastapi, FastAPI=lambda **settings: application),
            # Faults are injected by the gateway, and nothing listens on a port.
            "mock_services._base": StandIn(builtins, add_error_injection=lambda app: None),
            "uvicorn": object(),
            **modules,
        },
    )
    return application


def run_privately(
    file: Path, variables: Mapping[str, str], modules: Mapping[str, object]
) -> ModuleType:
    environ = dict(variables)
    stand_ins = {
        "os": StandIn(os, environ=environ, getenv=environ.get),
        "sys": StandIn(sys, path=[]),
        **modules,
    }

    def import_(name: str, *details: Any) -> Any:
        return stand_ins[name] if name in stand_ins else __import__(name, *details)

    name = f"published_{file.parent.name}_{hash(file):x}"
    private = vars(builtins) | {"__import__": import_, "__build_class__": _class, "open": _open}
    return run_file(file, name, _CompilingOnce(name, str(file)), __builtins__=private)


@cache
def stopped_clock(today: datetime.date) -> StandIn:
    """The `datetime` module, at noon UTC for ever."""

    class Stopped(datetime.datetime):
        @classmethod
        def now(cls, tz: datetime.tzinfo | None = None) -> "Stopped":
            noon = cls(today.year, today.month, today.day, 12)
            return noon.replace(tzinfo=datetime.UTC).astimezone(tz) if tz else noon

    return StandIn(datetime, datetime=Stopped)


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
