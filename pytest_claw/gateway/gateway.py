"""Passes every call to a trial's services: checks arguments, injects faults and audits."""

import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from pytest_claw.blame import Blame, blame_for_raising
from pytest_claw.errors import InputError, ServiceError, suggest
from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.faults import Fault, FaultPlan
from pytest_claw.gateway.rest.exchange import current_request
from pytest_claw.gateway.service import Instance
from pytest_claw.gateway.values import lenient_copy, strict_copy
from pytest_claw.gateway.world import Shared
from pytest_claw.gateway.world_scripts import Script, WorldScripts, with_effect
from pytest_claw.models.keys import redact
from pytest_claw.task.definition import Task
from pytest_claw.toolspec import ToolReply, ToolSpec

MAX_ARGUMENT_DEPTH = 32
LAST_CALL_SECONDS = 60.0
"""How long a call may go on once its agent has ended."""
_ENDED = {"error": "The trial has ended."}


class RunningService(Protocol):
    """One trial's instance of a service. It gets one call at a time.

    One that validates arguments for itself says so with a true `checks_arguments` attribute.
    """

    @property
    def name(self) -> str: ...

    @property
    def tools(self) -> Sequence[ToolSpec]: ...

    @property
    def state(self) -> Any: ...

    def call(self, tool: str, args: dict[str, Any]) -> ToolReply:
        """Raises ServiceError if the service is down; any other exception is a handler's bug."""

    def close(self) -> None: ...


class Gateway:
    def __init__(
        self,
        services: Iterable[RunningService] = (),
        faults: FaultPlan = FaultPlan(),  # noqa: B008 (it is frozen)
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.services: dict[str, RunningService] = {}
        self.tools: dict[str, ToolSpec] = {}
        self.calls: list[Call] = []
        self.store_image: Callable[[bytes], str] | None = None
        """Saves a picture in a reply, and gives its name."""
        self.place: dict[str, Any] = {}
        """The `turn`, `session` and `stops` that calls are audited with."""
        self._faults = faults
        self._sleep = sleep
        self._owners: dict[str, RunningService] = {}
        self._busy: dict[str, threading.Lock] = {}
        self._counts: Counter[str] = Counter()
        self._lock = threading.Lock()
        self._sealed = False
        self._outage: ServiceError | None = None
        self.world: WorldScripts | None = None
        self.stuck_tools: list[str] = []
        """Those whose calls were still unanswered when `seal` gave up waiting."""
        for service in services:
            self.add(service)

    def start_world(self, scripts: Mapping[str, Script], task: Task, seed: str) -> None:
        # A script may change any service at any call, so all calls take turns.
        self._busy = dict.fromkeys(self._busy, threading.Lock())
        self.world = WorldScripts(scripts, Shared(task, self._owners, self.tools), seed)

    def add(self, service: RunningService) -> None:
        with self._lock:
            if service.name in self.services:
                raise InputError(f"The service {service.name!r} is started twice. Keep one.")
            if clash := next((t.name for t in service.tools if t.name in self.tools), None):
                raise InputError(
                    f"The services {self._owners[clash].name!r} and {service.name!r} both have "
                    f"a tool {clash!r}. Rename one."
                )
            self.services[service.name] = service
            self._busy[service.name] = threading.Lock()
            self._owners |= {tool.name: service for tool in service.tools}
            self.tools |= {tool.name: tool for tool in service.tools}

    def call(self, tool: str, args: Any) -> Call:
        """Runs and audits one call. Returns a copy, so that the caller cannot change the log."""
        started = time.monotonic()
        tool = tool if isinstance(tool, str) else str(lenient_copy(tool))
        args, refusal = self._check_call(tool, args)
        # Logged as unfinished first, so that it counts even if the trial ends before the reply.
        attempt = Call(tool, args, 410, dict(_ENDED), **self.place)
        with self._lock:
            if self._sealed:
                return attempt
            fault = Fault() if refusal else self._next_fault(tool)
            attempt = replace(attempt, delay=fault.delay)
            if reply := refusal or fault.error:
                call = replace(_answered(attempt, reply), injected=not refusal)
                if self.world and call.injected:
                    call = with_effect(call, self._owners[tool])
                self.calls.append(call)
                return _copy_of(call)
            index = len(self.calls)
            self.calls.append(attempt)
        if fault.delay:
            self._sleep(fault.delay)
        service = self._owners[tool]
        with self._busy[service.name]:
            if not self._sealed:
                dispatch = partial(_dispatch, store_image=self.store_image)
                with self._keeping_outage():
                    if self.world:
                        answered = self.world.around(attempt, service, dispatch)
                    else:
                        answered = dispatch(service, attempt)
                self.calls[index] = replace(answered, seconds=time.monotonic() - started)
        return _as_told(self.calls[index])

    def begin_turn(self, number: int, today: date | None) -> dict[str, str]:
        """Moves the services on to `today`, if given. Returns what the world's scripts then did."""
        for service in self.services.values():
            if today and isinstance(service, Instance):
                service.today = today
        with next(iter(self._busy.values()), self._lock), self._keeping_outage():
            return self.world.begin_turn(number) if self.world and not self._sealed else {}

    def seal(self, *, despite_outage: bool = False) -> AuditLog:
        """Ends the trial's calls. Raises ServiceError if a service failed at any time."""
        with self._lock:
            self._sealed = True
        for busy in set(self._busy.values()):
            if busy.acquire(timeout=LAST_CALL_SECONDS):
                busy.release()
            else:
                self.stuck_tools = sorted({c.tool for c in self.calls if c.response == _ENDED})
        states = {name: lenient_copy(_state_of(each)) for name, each in self.services.items()}
        # An agent that swallowed the outage must not be scored on a broken service.
        if self._outage and not despite_outage:
            raise self._outage
        baselines = self.world.shared.baselines if self.world else {}
        return AuditLog([_copy_of(call) for call in self.calls], states, baselines)

    def close(self) -> None:
        with self._lock:
            self._sealed = True
        with ExitStack() as closing:
            for service in self.services.values():
                closing.callback(service.close)

    def _check_call(self, tool: str, args: Any) -> tuple[dict[str, Any], ToolReply | None]:
        """The arguments as they are audited, and the reply if the call may not go on."""
        problem = None if isinstance(args, dict) else "Invalid arguments: not a JSON object"
        given = args if isinstance(args, dict) else {"arguments": args}
        try:
            copy = strict_copy(given, MAX_ARGUMENT_DEPTH)
        except ValueError as error:
            copy, problem = lenient_copy(given, MAX_ARGUMENT_DEPTH), f"Invalid arguments: {error}"
        if tool not in self.tools:
            name = tool[:100]
            return copy, ToolReply.error(404, f"No tool {name!r}. {suggest(name, self.tools)}")
        if (request := current_request()) and request.is_too_large:
            return copy, ToolReply.error(413, "The request is too large.")
        if not problem and not getattr(self._owners[tool], "checks_arguments", False):
            problem = self.tools[tool].argument_error(copy)
        return copy, ToolReply.error(422, problem) if problem else None

    def _next_fault(self, tool: str) -> Fault:
        self._counts[tool] += 1
        return self._faults.fault(tool, self._counts[tool] - 1)

    @contextmanager
    def _keeping_outage(self) -> Iterator[None]:
        try:
            yield
        except ServiceError as error:
            self._outage = error
            raise


def _dispatch(
    service: RunningService, attempt: Call, store_image: Callable[[bytes], str] | None
) -> Call:
    try:
        reply = service.call(attempt.tool, strict_copy(attempt.args))
        images = list(map(store_image, reply.images)) if store_image else []
        return replace(_answered(attempt, reply), images=images)
    except ServiceError:
        raise
    except (Exception, SystemExit) as error:
        if blame_for_raising(error) is Blame.OTHER:
            problem = f"The service tool {attempt.tool} has a mistake:"
            raise ServiceError(f"{problem}\n{_handler_traceback(error)}") from None
        failed = _answered(attempt, ToolReply.error(500, "Internal server error."))
        return replace(failed, crash=_handler_traceback(error))


def _handler_traceback(error: BaseException) -> str:
    """The traceback from the handler on. The frames before it are the same every time."""
    report = traceback.TracebackException.from_exception(error)
    leading = (__file__, str(Path(__file__).with_name("service.py")))
    last = max(n for n, frame in enumerate(report.stack) if frame.filename in leading)
    del report.stack[: last + 1]
    return redact("".join(report.format()))


def _answered(attempt: Call, reply: ToolReply) -> Call:
    return replace(
        attempt, status=reply.status, response=strict_copy(reply.body), crash=reply.crash
    )


def _copy_of(call: Call) -> Call:
    return replace(
        call,
        args=strict_copy(call.args),
        response=strict_copy(call.response),
        images=[*call.images],
    )


def _as_told(call: Call) -> Call:
    return _copy_of(replace(call, **call.told, told=None, images=[]) if call.told else call)


def _state_of(service: RunningService) -> Any:
    try:
        return service.state
    except ServiceError:
        raise
    except Exception as error:
        raise ServiceError(f"The state of {service.name!r} cannot be read: {error}") from error
