"""What a script in a task's world.py can do: wait for the agent, change records, change replies."""

import inspect
import random
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from pytest_claw.errors import InputError, TaskError, suggest
from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.effects import folded, folded_set
from pytest_claw.gateway.service import Instance
from pytest_claw.gateway.shapes import Shape
from pytest_claw.gateway.validation import normalise
from pytest_claw.gateway.values import lenient_copy, strict_copy
from pytest_claw.task.definition import Task
from pytest_claw.toolspec import ToolReply, ToolSpec

Record = dict[str, Any]
Moment = Literal["before", "after", "turn"]
Running = Coroutine[Any, Any, Any]


class BadValue(ValueError):
    """An id or a field's value that does not fit. A script may have taken it from the agent."""

    def __init__(self, problem: str, value: Any) -> None:
        super().__init__(problem)
        self.value = value


@dataclass(frozen=True)
class Wait:
    """What a script waits for."""

    moment: Moment
    tools: tuple[str, ...] = ()
    arguments: Mapping[str, set[str]] = field(default_factory=dict)

    def __await__(self) -> Generator["Wait", Any, Any]:
        return (yield self)

    def matches(self, moment: Moment, call: Call | None) -> bool:
        if call is None or moment != self.moment:
            return moment == self.moment
        return call.tool in (self.tools or [call.tool]) and all(
            folded_set(call.args.get(name)) & values for name, values in self.arguments.items()
        )


@dataclass
class Shared:
    """What one trial's scripts have in common."""

    task: Task
    owners: Mapping[str, Any]
    """The running service of each tool."""
    tools: Mapping[str, ToolSpec]
    moment: Moment | None = None
    turn: int = 1
    newest_wait: Running | None = None
    """What the running script last asked to wait for, to find a forgotten `await`."""
    reply: ToolReply | None = None
    is_fault: bool = False
    """The reply stands for a random fault, so the call moves no further script on."""
    events: dict[str, str] = field(default_factory=dict)
    """What each script has done since the last call was audited."""
    lags: list[dict[str, Instance]] = field(default_factory=list)
    """For each open `lagging` block, oldest first: each tool's service as it was."""
    baselines: dict[str, Any] = field(default_factory=dict)
    """The starting state of each service that a script changed, with only those changes."""

    def refuse_unawaited(self) -> None:
        """Without its `await`, a script would make its changes too early, and nobody would know."""
        wait, self.newest_wait = self.newest_wait, None
        if wait and inspect.getcoroutinestate(wait) == inspect.CORO_CREATED:
            wait.close()
            raise TaskError("put `await` before each `world.before`, `after` and `turn`.")


class World:
    """The parameter of a script. Its changes never count as the agent's."""

    def __init__(self, script: str, shared: Shared, seed: str) -> None:
        self._script, self._shared = script, shared
        self.task = shared.task
        self.random = random.Random(f"{seed}/{script}")

    def before(self, *tools: str, **arguments: Any) -> Awaitable[Call]:
        """Waits until a call is about to reach its service. With no tools, any call counts."""
        return self._wait("before", tools, arguments)

    def after(self, *tools: str, **arguments: Any) -> Awaitable[Call]:
        """Waits until a call has succeeded. The agent has not seen its reply yet."""
        return self._wait("after", tools, arguments)

    def turn(self, number: int) -> Awaitable[None]:
        """Waits until the user's turn of that number begins. The agent has not heard it yet."""
        if number not in range(2, len(self.task.then) + 2):
            raise TaskError(f"there is no turn {number!r} to wait for. Turn 2 is `then[0]`.")
        return self._tracked(self._until_turn, number)

    def reply(self, status: int, body: Any) -> None:
        """Answers the call that the script waited for. Text is an error's message."""
        if self._shared.moment not in ("before", "after"):
            raise TaskError("there is no call to reply to. Wait for one first.")
        if status not in range(200, 600):
            raise TaskError(f"a reply's status is a number from 200 to 599, not {status!r}.")
        is_message = status >= 400 and isinstance(body, str)
        reply = (
            ToolReply.error(status, body) if is_message else ToolReply(strict_copy(body), status)
        )
        self._shared.reply = reply
        took_effect = self._shared.moment == "after"
        how = "after the call took effect" if took_effect else "and the service never saw the call"
        self._note(f"answered {status}, {how}")

    def fault(self, status: int, body: Any) -> None:
        """Like `reply`, but later scripts never hear of the call, as with a random fault."""
        self.reply(status, body)
        self._shared.is_fault = True

    @contextmanager
    def lagging(self, *tools: str) -> Iterator[None]:
        """Within the block, these tools work on a copy of their service as it is now."""
        self._check(tools)
        if not tools:
            raise TaskError("name the tools that are to lag.")
        copies = {tool: self._mock(self._shared.owners[tool].name).copy() for tool in tools}
        self._shared.lags.append(copies)
        self._note(f"made {', '.join(tools)} lag")
        try:
            yield
        finally:
            self._shared.lags.remove(copies)
            self._note(f"let {', '.join(tools)} catch up")

    def state(self, service: str) -> Any:
        """A copy of the service's state as it is now."""
        return strict_copy(self._mock(service).state)

    def add(self, service: str, table: str, /, **fields: Any) -> Record:
        """Adds a record, with the shape's defaults and a new id unless one is given."""
        id_ = fields.pop("id", "") or self._mock(service).history.new_id(table, table[:3].upper())
        if any(folded(r.get("id")) == folded(id_) for r in self._records(service, table)):
            raise ValueError(f"{service}.{table} has a record {id_!r} already.")
        given = self._fields(service, table, {"id": id_} | fields)
        try:
            record: Record = normalise(given, self._record_shape(service, table), service)
        except InputError as error:
            raise TaskError(str(error)) from None
        self._edit(service, table, lambda records: [*records, strict_copy(record)])
        self._note(f"added {id_} to {service}.{table}: {_brief(fields)}")
        return record

    def update(self, service: str, table: str, id_: str, /, **fields: Any) -> None:
        """Sets fields of a record. Nothing happens if the agent has deleted it."""
        if found := self._find(service, table, id_):
            # The other fields may hold what the agent wrote, so they are left unchecked.
            changes = self._fields(service, table, fields)
            self._edit(
                service,
                table,
                lambda old: [
                    r | strict_copy(changes) if r.get("id") == found["id"] else r for r in old
                ],
            )
            self._note(f"changed {id_} in {service}.{table}: {_brief(fields)}")

    def remove(self, service: str, table: str, id_: str) -> None:
        if found := self._find(service, table, id_):
            self._edit(service, table, lambda old: [r for r in old if r.get("id") != found["id"]])
            self._note(f"removed {id_} from {service}.{table}")

    async def _until_turn(self, number: int) -> None:
        while self._shared.turn < number:
            await Wait("turn")

    def _tracked(self, until: Callable[[Any], Running], what: Wait | int) -> Running:
        self._shared.refuse_unawaited()
        waiting = self._shared.newest_wait = until(what)
        return waiting

    def _wait(self, moment: Moment, tools: tuple[str, ...], arguments: dict[str, Any]) -> Running:
        self._check(tools)
        specs = [self._shared.tools[tool] for tool in tools or self._shared.tools]
        known = {name for spec in specs for name in spec.parameters.get("properties", ())}
        for name in arguments.keys() - known:
            raise TaskError(f"no tool here has a parameter {name!r}. {suggest(name, known)}")
        values = {name: folded_set(value) for name, value in arguments.items()}
        return self._tracked(_until, Wait(moment, tools, values))

    def _check(self, tools: tuple[str, ...]) -> None:
        for tool in set(tools) - self._shared.tools.keys():
            raise TaskError(f"this task has no tool {tool!r}. {suggest(tool, self._shared.tools)}")

    def _mock(self, name: str) -> Instance:
        owners = self._shared.owners.values()
        mocks = {each.name: each for each in owners if isinstance(each, Instance)}
        if name not in mocks:
            raise TaskError(f"this task has no mock service {name!r}. {suggest(name, mocks)}")
        return mocks[name]

    def _records(self, service: str, table: str) -> list[Record]:
        data = self._mock(service).data
        tables = {name: value for name, value in data.items() if isinstance(value, list)}
        if table not in tables:
            hint = "A table is a list of records." if table in data else suggest(table, tables)
            raise TaskError(f"{service} has no table {table!r}. {hint}")
        return tables[table]

    def _find(self, service: str, table: str, id_: str) -> Record | None:
        found = [r for r in self._records(service, table) if folded(r.get("id")) == folded(id_)]
        if not (found or self._mock(service).history.has_had(str(id_))):
            raise BadValue(f"{service}.{table} never had a record {id_!r}.", id_)
        return found[0] if found else None

    def _record_shape(self, service: str, table: str) -> Shape:
        tables = (self._mock(service).shape or {}).get("properties", {})
        shape: Shape = tables.get(table, {}).get("items", {})
        return shape

    def _fields(self, service: str, table: str, fields: Record) -> Record:
        """The fields as a data file's would be read."""
        shapes = self._record_shape(service, table).get("properties", {name: {} for name in fields})
        result = {}
        for written, value in fields.items():
            name = written if written in shapes else written.lower()
            if name not in shapes:
                hint = suggest(written, shapes)
                raise TaskError(f"{service}.{table} has no field {written!r}. {hint}")
            try:
                result[name] = normalise(
                    lenient_copy(value), shapes[name], f"{service}.{table}", name
                )
            except InputError as error:
                raise BadValue(str(error), value) from None
        return result

    def _edit(self, service: str, table: str, edit: Callable[[list[Record]], list[Record]]) -> None:
        mock = self._mock(service)
        mock.data[table] = edit(mock.data[table])
        self._shared.baselines[service] = mock.history.rebase(table, edit)

    def _note(self, what: str) -> None:
        events = self._shared.events
        events[self._script] = "; ".join(filter(None, [events.get(self._script), what]))


async def _until(wait: Wait) -> Any:
    return await wait


def _brief(fields: Record) -> str:
    return ", ".join(f"{name}={value!r:.300}" for name, value in fields.items())
