"""A real server as a service: each trial starts an instance of it, in a private folder.

A kind of server subclasses `RealService`, and says in `connect` how to start and call one.
"""

import os
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from contextvars import Context, copy_context
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError, ServiceError, suggest
from pytest_claw.evidence.audit import UNREADABLE, why_unreadable
from pytest_claw.evidence.trace import Call
from pytest_claw.folder_removal import remove_at_exit
from pytest_claw.gateway.effects import Effect
from pytest_claw.gateway.real.private_folder import Seed
from pytest_claw.gateway.service import Service
from pytest_claw.gateway.values import lenient_copy
from pytest_claw.task.definition import DEFAULT_TODAY, Task
from pytest_claw.toolspec import ToolReply, ToolSpec

DEFAULT_TIMEOUT = 120.0
_NO_ANSWER = ToolReply.error(500, "The server did not answer.")
_MAX_FAILURES = 3
"""After these a server is not asked again, since each may take its whole timeout."""


class NoAnswer(ServiceError):
    """A server died, hung or broke off its reply, which the call or the machine may have caused."""


@dataclass(frozen=True)
class Place:
    """Where one instance lives."""

    folder: Path
    """Its private folder, which holds the task's data."""
    scratch: Path
    """For our own files, such as its log."""
    values: Mapping[str, str]
    """What `${dir}`, `${data}` and `${today}` stand for."""


@dataclass(frozen=True)
class Connection:
    """A started instance. `call` raises NoAnswer if the server has died or does not answer."""

    tools: Sequence[ToolSpec]
    effects: Mapping[str, Effect]
    """As far as the server itself declares them."""
    call: Callable[[str, dict[str, Any]], ToolReply]
    read_state: Callable[[], Any] | None = None
    """If the server has a way of its own to give its state."""


@dataclass
class _MadeCall:
    context: Context
    """Holds the HTTP request that the call was made for."""
    tool: str
    args: dict[str, Any]
    was_refused: bool = False


class _NotRepeatable(Exception):
    """A new instance refuses a call that the trial's took, as where ids are random."""


_Listing = tuple[Sequence[ToolSpec], Mapping[str, Effect]]
_listings: dict[Hashable, _Listing | str] = {}
"""Each server's tools, or why it did not start. Many tasks share a server, and starting is slow."""
_listing = threading.Lock()
_sharing: dict[Hashable, list[bool]] = {}
"""For each server, whether each check found that its instances share their state."""
_checking = threading.Lock()
_SHARING_CHECKS = 2
"""More than one, since another trial's write can hide the sharing from a check."""


class RealService(Service, ABC):
    def __init__(self, name: str, task: Task, seed: Seed) -> None:
        super().__init__(name)
        self.task, self.seed = task, seed
        self.settings = task.services[name].options
        self.timeout: float = self.settings.get("timeout", DEFAULT_TIMEOUT)
        self.state_tool: str | None = self.settings.get("state")
        self.code: list[Path] = []
        """The server's source files, as far as they are known. A resume needs them unchanged."""
        self.import_roots: list[Path] = []
        """The folders that the server imports from, besides those that this process does."""

    @abstractmethod
    def connect(self, place: Place, resources: ExitStack) -> Connection:
        """Starts an instance, which ends with `resources`. Raises ServiceError if it cannot."""

    @abstractmethod
    def identity(self) -> Hashable:
        """Equal for services that have the same tools."""

    def learn_tools(self) -> None:
        """Fills in `tools` and `effects` from an instance that is started for the purpose."""
        key = (self.identity(), *((file, file.stat().st_mtime_ns) for file in self.code))
        with _listing:
            if key not in _listings:
                _listings[key] = self._list()
        if isinstance(listing := _listings[key], str):
            raise InputError(listing)
        self.tools = list(listing[0])
        declared, names = self.settings.get("effects", {}), [tool.name for tool in self.tools]
        for name in (*declared, *filter(None, [self.state_tool])):
            if name not in names:
                raise InputError(f"{self.name} has no tool {name!r}. {suggest(name, names)}")
        self.effects = {**listing[1], **declared}

    def start_instance(self) -> "RealInstance":
        with ExitStack() as resources:
            place = self._new_place(resources)
            return RealInstance(self, place, self.connect(place, resources), resources)

    def folders_above(self) -> list[Path]:
        """Where the server's code is looked for: the task's folder, and then those above it."""
        here = Path(os.path.normpath(self.task.folder.absolute()))
        return [here, *here.parents]

    def _list(self) -> _Listing | str:
        try:
            with ExitStack() as resources:
                connection = self.connect(self._new_place(resources), resources)
        except ServiceError as error:
            return str(error)
        return connection.tools, connection.effects

    def _new_place(self, resources: ExitStack) -> Place:
        made = tempfile.TemporaryDirectory(prefix="claw-service-", ignore_cleanup_errors=True)
        scratch = Path(resources.enter_context(made))
        removal = remove_at_exit(scratch, after_seconds=1)  # The server's process ends first.
        resources.callback(resources.enter_context(removal).kill)
        folder = scratch / "data"
        today: date = self.task.today or DEFAULT_TODAY
        values = {"dir": folder, "data": self.seed.copy_to(folder), "today": today}
        return Place(folder, scratch, {name: str(value) for name, value in values.items()})


class RealInstance:
    """One trial's instance of a real server."""

    def __init__(
        self, service: RealService, place: Place, connection: Connection, resources: ExitStack
    ) -> None:
        self.name, self.tools = service.name, service.tools
        self.routes = service.routes
        self.waiting: Callable[[], AbstractContextManager[None]] = nullcontext
        """Is entered for each call, so that a slow server does not use up the agent's time."""
        self._service, self._place, self._connection = service, place, connection
        self._calls: list[_MadeCall] = []
        self._failures = 0
        self._state_before_failure: Any = None
        """Stands in for state that was in the memory of a server that has died."""
        self.initial = lenient_copy(self.state)
        """Read from each instance, since a server may add tables or timestamps as it starts."""
        self._resources = resources.pop_all()

    @property
    def state(self) -> Any:
        try:
            return self._read_state()
        except ServiceError as failure:
            if self._failures:
                return self._state_before_failure
            if not (self._calls and self._calls_may_break_state()):
                raise
            return {UNREADABLE: str(failure)}

    def call(self, tool: str, args: dict[str, Any]) -> ToolReply:
        if self._failures >= _MAX_FAILURES:
            return _NO_ANSWER
        self._calls.append(made := _MadeCall(copy_context(), tool, dict(args)))
        with self.waiting():
            try:
                reply = self._connection.call(tool, args)
            except NoAnswer as failure:
                if not self._failures:
                    self._state_before_failure = self._reproduce(failure)
                self._failures += 1
                return replace(_NO_ANSWER, crash=str(failure))
        made.was_refused = reply.status >= 400
        return reply

    def close(self) -> None:
        self._resources.close()

    def check_isolation(self, calls: Sequence[Call], final: Any) -> str | None:
        """Raises ServiceError if instances share their state. Returns a note if they may."""
        service = self._service
        if why_unreadable(final):
            return None
        if self._connection.read_state or service.state_tool:
            if self._shares_state(has_changed=final != self.initial):
                raise ServiceError(
                    f"The instances of {self.name!r} share their state, so trials would see each "
                    "other's work. Keep it under ${dir}, through the command or `env`."
                )
            return None
        wrote = any(c.ok and service.effects.get(c.tool) in ("write", "destroy") for c in calls)
        if wrote and final == self.initial:
            return (
                f"{self.name} took a write, but its folder did not change. If its state is "
                "elsewhere, trials share it: keep it under ${dir}. For memory, name `state`."
            )
        return None

    def _read_state(self) -> Any:
        if self._connection.read_state:
            return self._connection.read_state()
        if not (tool := self._service.state_tool):
            return self._service.seed.read_state(self._place.folder)
        reply = self._connection.call(tool, {})
        if reply.status >= 400:
            raise ServiceError(f"The state of {self.name!r} cannot be read by {tool}: {reply.body}")
        return reply.body

    def _reproduce(self, failure: NoAnswer) -> Any:
        """Raises `failure` if a new instance gets past the same call. Gives its state before it.

        The agent's arguments may otherwise be the cause, and must not win it a trial with no score.
        """
        *earlier, last = self._calls
        try:
            with suppress(ServiceError), self._new_instance_after(earlier) as fresh:
                state = fresh.state
                try:
                    fresh._repeat(last)
                except NoAnswer:
                    return state
        except _NotRepeatable:
            return {UNREADABLE: str(failure)}
        raise failure

    def _calls_may_break_state(self) -> bool:
        """Whether they leave a new instance's state unreadable too, or cannot be tried on one."""
        try:
            with suppress(ServiceError), self._new_instance_after(self._calls) as fresh:
                with suppress(ServiceError):
                    fresh._read_state()
                    return False
                return True
        except _NotRepeatable:
            return True
        return False

    @contextmanager
    def _new_instance_after(self, calls: Sequence[_MadeCall]) -> Iterator["RealInstance"]:
        with closing(self._service.start_instance()) as fresh:
            for call in calls:
                fresh._repeat(call)
            yield fresh

    def _repeat(self, call: _MadeCall) -> None:
        self._calls.append(call)
        reply = call.context.run(self._connection.call, call.tool, call.args)
        if reply.status >= 400 and not call.was_refused:
            raise _NotRepeatable

    def _shares_state(self, *, has_changed: bool) -> bool:
        """Whether a new instance starts with this one's changes. The first trials find out."""
        key = self._service.identity()
        with _checking:
            found = _sharing.setdefault(key, [])
            if has_changed and len(found) < _SHARING_CHECKS and not any(found):
                with closing(self._service.start_instance()) as fresh:
                    found.append(self.initial != fresh.initial == lenient_copy(self.state))
            return any(found)
