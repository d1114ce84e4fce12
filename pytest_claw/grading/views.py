"""The evidence as graders see it. Each read is noted as the reading item's evidence."""

import csv
import io
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from pathlib import PurePosixPath
from typing import Any, NoReturn

from pytest_claw.errors import Outage, TaskError, suggest
from pytest_claw.evidence.snapshot import Snapshot
from pytest_claw.evidence.trace import Call, Message, Round, Trace, Usage
from pytest_claw.grading.recording import as_text, current, fault, note, own, shorten
from pytest_claw.grading.verifiers import NOT_FOUND_FLAG, not_found
from pytest_claw.sandbox.protocol import CommandResult, Sandbox

_HISTORY = {"created", "updated", "deleted"}


def _select(source: str, calls: Sequence[Call], tool: str | None, known: Collection[str]) -> Any:
    if tool is not None and tool not in known:
        raise fault(TaskError(f"{source}: this task has no tool {tool!r}. {suggest(tool, known)}"))
    chosen = [call for call in calls if tool in (None, call.tool)]
    listing = "\n".join(shorten(repr(call), 400) for call in chosen[:100])
    note(f"{source}({tool!r})" if tool else f"{source}()", listing or "no calls")
    return list(map(own, chosen))


class TraceView:
    def __init__(self, trace: Trace, tools: Collection[str]) -> None:
        self._trace = trace
        # A grader may pass on a name that the agent made up, which is no slip of the author's.
        self._tools = {*tools, *(call.tool for call in trace.tool_calls)}

    @property
    def answer(self) -> str:
        note("trace.answer", self._trace.answer)
        return self._trace.answer

    @property
    def messages(self) -> list[Message]:
        current().blind_spot = self._trace.blind_spot
        note("trace.messages", f"{len(self._trace.messages)} messages")
        return list(map(own, self._trace.messages))

    @property
    def said(self) -> str:
        """All that the agent wrote to the user, and not only its last message."""
        texts = [m.get("content") for m in self._trace.messages if m["role"] == "assistant"]
        said = "\n\n".join(text for text in texts if text and isinstance(text, str))
        note("trace.said", said)
        return said

    @property
    def tool_calls(self) -> list[Call]:
        return self.calls()

    def calls(self, tool: str | None = None) -> list[Call]:
        """Every call that the agent made, to system tools and services alike."""
        current().blind_spot = self._trace.blind_spot
        calls: list[Call] = _select("trace.calls", self._trace.tool_calls, tool, self._tools)
        return calls

    @property
    def rounds(self) -> list[Round]:
        note("trace.rounds", self._trace.rounds)
        return list(map(own, self._trace.rounds))

    @property
    def stop_reason(self) -> str:
        note("trace.stop_reason", self._trace.stop_reason)
        return self._trace.stop_reason

    @property
    def turns(self) -> int:
        note("trace.turns", self._trace.turns)
        return self._trace.turns

    @property
    def usage(self) -> Usage:
        note("trace.usage", self._trace.usage)
        return self._trace.usage


class AuditView:
    def __init__(
        self, calls: Sequence[Call], tools: Collection[str], trace: TraceView | None = None
    ) -> None:
        self._calls = calls
        self._tools = tools
        self._trace = trace

    def calls(self, tool: str | None = None) -> list[Call]:
        """Every request to a service, failed ones too. A system tool's come from the trace."""
        if self._trace and tool and tool not in self._tools and tool in self._trace._tools:
            return self._trace.calls(tool)
        calls: list[Call] = _select("audit.calls", self._calls, tool, self._tools)
        return calls


class ServiceView:
    def __init__(self, name: str, state: Any, initial: Any) -> None:
        self._name = name
        self._state = state
        self._initial = initial

    @property
    def state(self) -> Any:
        """As the agent left it."""
        note(f"services[{self._name!r}].state, changes", self._changes)
        return own(self._state)

    @property
    def initial(self) -> Any:
        """As the trial began. Graders of generated tasks work out the answers from it."""
        return own(self._trials_initial)

    @cached_property
    def _trials_initial(self) -> Any:
        """The task's own is shared by its trials, and a fixture gets no copy."""
        return json.loads(json.dumps(self._initial))

    @cached_property
    def _changes(self) -> str:
        state = self._state
        if isinstance(state, dict) and isinstance(self._initial, dict) and state.keys() >= _HISTORY:
            # These only repeat what differs in the tables.
            state = {k: v for k, v in state.items() if k in self._initial or k not in _HISTORY}
        return "\n".join(_differences(self._initial, state, "")) or "none"


def _differences(before: Any, after: Any, path: str) -> Iterator[str]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(before.get(key), after.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(before, list) and isinstance(after, list):
        old, new = _by_identity(before), _by_identity(after)
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), f"{path}[{key}]")
    elif before is None or after is None:
        yield f"{path} removed" if after is None else f"{path} = {as_text(after)}"
    else:
        yield f"{path}: {as_text(before)} -> {as_text(after)}"


def _by_identity(records: list[Any]) -> dict[str, Any]:
    return {
        str(record.get("id", index) if isinstance(record, dict) else index): record
        for index, record in enumerate(records)
    }


class ServicesView(Mapping[str, ServiceView]):
    def __init__(self, states: Mapping[str, Any], initial: Mapping[str, Any]) -> None:
        self._views = {n: ServiceView(n, state, initial.get(n)) for n, state in states.items()}

    def __getitem__(self, name: str) -> ServiceView:
        if name not in self._views:
            hint = suggest(name, self._views)
            raise fault(TaskError(f"services: this task has no service {name!r}. {hint}"))
        return self._views[name]

    def __contains__(self, name: object) -> bool:
        return name in self._views

    def __iter__(self) -> Iterator[str]:
        return iter(self._views)

    def __len__(self) -> int:
        return len(self._views)


class ChangedPaths(list[str]):
    """It can also be called, as the snapshot's other members are."""

    def __call__(self, path: str | None = None) -> list[str] | bool:
        if path is None:
            return self
        wanted = PurePosixPath("/workspace", path)
        return any(PurePosixPath("/workspace", each).is_relative_to(wanted) for each in self)


class SnapshotView:
    """Paths are relative to /workspace. A link that leads out of it counts as missing."""

    def __init__(self, snapshot: Snapshot, changes: Mapping[str, str]) -> None:
        self._snapshot = snapshot
        self._changes = changes

    def exists(self, path: str) -> bool:
        found = self._snapshot.exists(str(path))
        note(f"snapshot.exists({path!r})", found)
        return found

    def glob(self, pattern: str = "*") -> list[str]:
        """The files whose path matches; `*` also matches `/`, and `**/` also no folder."""
        first, *rest = str(PurePosixPath(pattern)).removeprefix("/workspace/").split("**/")
        forms = [first + "".join(parts) for parts in product(*((p, f"*/{p}") for p in rest))]
        paths = [p for p in self._snapshot.paths() if any(fnmatchcase(p, form) for form in forms)]
        note(f"snapshot.glob({pattern!r})", paths)
        return paths

    def read_bytes(self, path: str) -> bytes:
        content = self._snapshot.read_bytes(str(path))
        note(f"snapshot: {path}", f"{len(content):,} bytes")
        return content

    def read_text(self, path: str) -> str:
        file = io.BytesIO(self._snapshot.read_bytes(str(path)))
        text = io.TextIOWrapper(file, "utf-8-sig", errors="replace").read()
        note(f"snapshot: {path}", text)
        return text

    def read_json(self, path: str) -> Any:
        return json.loads(self.read_text(path))

    def read_csv(self, path: str, delimiter: str = ",") -> list[dict[str, str]]:
        """One dictionary per row, keyed by the header."""
        lines = io.StringIO(self.read_text(path))
        return list(csv.DictReader(lines, delimiter=delimiter, restval=""))

    @property
    def changed(self) -> ChangedPaths:
        """The files that the agent added, modified or deleted."""
        note("snapshot.changed", dict(self._changes))
        return ChangedPaths(self._changes)

    @property
    def changes(self) -> dict[str, str]:
        """Each changed file, with `added`, `modified` or `deleted`."""
        return {path: self._changes[path] for path in self.changed}


class CheckedResult(CommandResult):
    def __bool__(self) -> NoReturn:
        raise fault(TaskError("A command's result is not true or false. Check its .exit_code."))


class SandboxView:
    def __init__(self, sandbox: Sandbox, time_scale: float = 1.0) -> None:
        self._sandbox = sandbox
        self._time_scale = time_scale
        self._not_found: set[str] = set()

    @property
    def flags(self) -> list[str]:
        """They change no score, since an agent's code can print the same message."""
        names = ", ".join(sorted(self._not_found)[:10])
        advice = "If the grader needs that, list it under `requires`, install it and regrade."
        return [f"{NOT_FOUND_FLAG} {names}. {advice}"] if names else []

    def run(self, command: str, timeout: float = 60, stdin: str | bytes = b"") -> CommandResult:
        """Runs bash in /workspace. A timeout is an ordinary result, with `timed_out` set."""
        data = stdin.encode(errors="replace") if isinstance(stdin, str) else stdin
        seconds = timeout * self._time_scale
        result: CommandResult = self._guarded(
            lambda: self._sandbox.run(command, timeout=seconds, stdin=data, max_output=4 * 2**20)
        )
        self._not_found.update(not_found(result.stderr))
        output = f"exit code {result.exit_code}\n{result.stdout}{result.stderr}"
        note(f"sandbox.run({command!r})", output.rstrip())
        return CheckedResult(**vars(result))

    def read_bytes(self, path: str, limit: int = 64 * 2**20) -> bytes:
        content: bytes = self._guarded(lambda: self._sandbox.read_bytes(path, limit))
        return content

    def write_bytes(self, path: str, content: bytes) -> None:
        self._guarded(lambda: self._sandbox.write_bytes(path, content))

    def _guarded(self, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except Outage as outage:
            fault(outage)
            raise
