"""Runs a published `server.py` in this process, with no port and nothing shared between trials.

Each trial executes the file afresh, so its records and its audit log are that trial's alone. The
file's imports of the environment, the clock and the FastAPI application get private stand-ins.
"""

import builtins
import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from pytest_claw.published.declarations import Route
from pytest_claw.published.stand_ins import StandIn, run_privately

Handler = Callable[..., Any]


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
            "fastapi": StandIn("fastapi", FastAPI=lambda **settings: application),
            # Faults are injected by the gateway, and nothing listens on a port.
            "mock_services._base": StandIn(builtins, add_error_injection=lambda app: None),
            "uvicorn": object(),
            **modules,
        },
    )
    return application


@cache
def stopped_clock(today: datetime.date) -> StandIn:
    """The `datetime` module, at noon UTC for ever."""

    class Stopped(datetime.datetime):
        @classmethod
        def now(cls, tz: datetime.tzinfo | None = None) -> "Stopped":
            noon = cls(today.year, today.month, today.day, 12)
            return noon.replace(tzinfo=datetime.UTC).astimezone(tz) if tz else noon

    return StandIn(datetime, datetime=Stopped)
