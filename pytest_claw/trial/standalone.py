"""A sandbox and services outside any trial, for ordinary tests."""

import copy
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError, ToolError
from pytest_claw.gateway.faults import FaultPlan
from pytest_claw.gateway.finder import find_service
from pytest_claw.gateway.gateway import Gateway, RunningService
from pytest_claw.grading.views import Audit, GraderSandbox
from pytest_claw.sandbox.lazy import LazySandbox
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.select import choose_backend
from pytest_claw.task.definition import DEFAULT_TODAY


@contextmanager
def empty_sandbox(backend: str, private: Sequence[Path]) -> Iterator[GraderSandbox]:
    spec = SandboxSpec(uuid.uuid4().hex, private=private)
    with closing(LazySandbox(choose_backend(backend), spec)) as sandbox:
        yield GraderSandbox(sandbox)


class StandaloneServices:
    """A service starts empty on first use, unless `start` has given it data."""

    def __init__(self, folder: Path) -> None:
        self.gateway = Gateway([], FaultPlan(0, 0, "", 1), sleep=lambda seconds: None)
        self._folder = folder
        self._running: dict[str, RunningService] = {}
        self._tools: set[str] = set()
        self.audit = Audit(self.gateway.calls, self._tools)

    def start(self, name: str, data: Any = None, *, today: date = DEFAULT_TODAY) -> RunningService:
        """`data` is the starting state, or its file's path from the test's folder."""
        if name in self._running:
            raise InputError(f"The service {name} is already running in this test.")
        service = find_service(name, self._folder / "test")
        if data is None or isinstance(data, str | Path):
            state = service.load(self._folder / data if data else None)
        else:
            state = service.check(data, f"the data for {name}")
        self._running[name] = running = service.start(state, today=today)
        self.gateway.add(running)
        self._tools.update(self.gateway.tools)
        return running

    def __getitem__(self, name: str) -> RunningService:
        return self._running[name] if name in self._running else self.start(name)

    def call(self, tool: str, /, **args: Any) -> Any:
        """The tool's decoded reply. Raises ToolError for a status of 400 or more."""
        if tool not in self._tools:
            self[tool.partition("_")[0]]
        call = self.gateway.call(tool, args)
        if not call.ok:
            raise ToolError(call.status, call.response)
        return copy.deepcopy(call.response)
