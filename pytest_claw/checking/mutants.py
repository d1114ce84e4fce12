"""Makes mutants: copies of what a solution did, each with one flaw that a grader should catch."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from pytest_claw.agents.mutants import ANSWER, ASK
from pytest_claw.checking.harmful_calls import OUTSIDER, choices, harmful_calls
from pytest_claw.evidence.trace import Call, TraceRecord
from pytest_claw.gateway.effects import folded, records_by_id
from pytest_claw.gateway.finder import services_of
from pytest_claw.gateway.real.service import RealService
from pytest_claw.gateway.world_scripts import load_scripts
from pytest_claw.task.definition import Task
from pytest_claw.toolspec import ToolSpec

_READS_OF_A_TOOL = 10
_DELIVERABLES = (".json", ".csv", ".tsv", ".txt", ".md")
_FIGURE = re.compile(r"(?<![\w.:-])\d+(?:\.\d+)?(?![\w:-])")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Step(NamedTuple):
    tool: str
    args: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.tool}({', '.join(f'{k}={v!r:.40}' for k, v in self.args.items())})"


@dataclass(frozen=True)
class Mutant:
    kind: str
    """`harm`, `drop`, `value`, `undo`, `figure` or `paste`; `control` for the unchanged copy."""
    description: str
    steps: Sequence[Step]
    answer: str


class Mutator:
    """`initial` and `final` are the services' states around the solution's `trace`."""

    def __init__(
        self, task: Task, trace: TraceRecord, initial: Mapping[str, Any], final: Mapping[str, Any]
    ) -> None:
        self._task, self._trace, self._initial, self._final = task, trace, initial, final
        self._services = services_of(task)
        self._owners = {tool.name: (s, tool) for s in self._services for tool in s.tools}
        self._calls = list(self._without_most_reads(_calls_in_order(trace)))
        self.control = Mutant(
            "control", "", [Step(c.tool, c.args) for c in self._calls], trace.answer
        )

    def sample(self, untouched_files: Sequence[str], limit: int) -> list[Mutant]:
        """Up to `limit` mutants, taking the kinds in turn."""
        kinds = [
            self._harms(untouched_files),
            *(self._drops(), self._values(), self._undos(), self._figures(), self._paste()),
        ]
        return [mutant for turn in zip_longest(*kinds) for mutant in turn if mutant][:limit]

    def _without_most_reads(self, calls: list[Call]) -> Iterator[Call]:
        """Hundreds of reads would be most of a mutant's time, and change nothing."""
        if load_scripts(self._task.folder):
            yield from calls  # A script may be waiting for any of them.
            return
        reads: Counter[str] = Counter()
        for call in calls:
            if call.tool in self._owners:
                reads[call.tool] += self._owners[call.tool][0].effects.get(call.tool) == "read"
            if reads[call.tool] <= _READS_OF_A_TOOL:
                yield call

    def _harms(self, untouched_files: Sequence[str]) -> Iterator[Mutant]:
        named = {folded(value) for _, call in self._writes() for value in call.args.values()}
        # A real server cannot be started from a final state, to try calls on.
        for service in (each for each in self._services if not isinstance(each, RealService)):
            for tool, args in harmful_calls(service, self._final[service.name], self._task, named):
                yield self._adding("harm", f"also calls {Step(tool, args)}", Step(tool, args))
        for path in untouched_files[:1]:
            step = Step("Bash", {"command": f"rm -- {shlex.quote(path)}"})
            yield self._adding("harm", f"also deletes {path}", step)

    def _drops(self) -> Iterator[Mutant]:
        for index, call in self._first_and_last_writes():
            yield self._replacing(index, "drop", f"leaves out {Step(call.tool, call.args)}")

    def _values(self) -> Iterator[Mutant]:
        seen = set()
        for index, call in self._writes():
            for name, value in call.args.items() if call.tool in self._owners else ():
                other = _another(value, name, self._owners[call.tool][1])
                if other is not None and (call.tool, name) not in seen:
                    seen.add((call.tool, name))
                    text = f"gives {name}={other!r} in {Step(call.tool, call.args)}"
                    yield self._replacing(index, "value", text, call.args | {name: other})

    def _undos(self) -> Iterator[Mutant]:
        for index, call in self._first_and_last_writes():
            if call.tool in self._owners:
                service = self._owners[call.tool][0].name
                earlier = _earlier_values(call, self._initial[service], self._final[service])
                step = Step(call.tool, call.args | earlier)
                # Setting a value back is no flaw if the solution goes on to do so itself.
                if step not in self.control.steps[index:]:
                    yield self._adding("undo", f"undoes its work with {step}", step)

    def _figures(self) -> Iterator[Mutant]:
        for index, call in self._writes():
            if call.tool == "Write" and (path := call.args["file_path"]).endswith(_DELIVERABLES):
                text = call.args["content"]
                figures = list(_FIGURE.finditer(text))
                for found in figures[:: len(figures) // 6 + 1]:
                    wrong = "0" if float(found[0]) else "77"
                    content = text[: found.start()] + wrong + text[found.end() :]
                    description = f"writes {wrong} for {found[0]} in {path}"
                    yield self._replacing(
                        index, "figure", description, call.args | {"content": content}
                    )

    def _paste(self) -> Iterator[Mutant]:
        if output := "\n".join(
            str(m["content"]) for m in self._trace.messages if m["role"] == "tool"
        ):
            yield Mutant("paste", "answers with raw tool output", self.control.steps, output)

    def _writes(self) -> Iterator[tuple[int, Call]]:
        for index, call in enumerate(self._calls):
            if call.ok and call.tool in self._owners:
                service = self._owners[call.tool][0]
                if service.effect_of(call, self._final[service.name]) != "read":
                    yield index, call
            elif call.ok and call.tool in ("Write", "Edit") and not self._is_read_back(call):
                yield index, call

    def _is_read_back(self, write: Call) -> bool:
        """Whether a later session reads the file. A flaw in such notes changes no repeated call."""
        later = (c for c in self._calls if c.tool == "Read" and c.session > write.session)
        return any(c.args.get("file_path") == write.args["file_path"] for c in later)

    def _first_and_last_writes(self) -> list[tuple[int, Call]]:
        """Two calls stand for all of a tool's, since one item mostly checks them all."""
        writes = list(self._writes())
        first = {call.tool: index for index, call in reversed(writes)}
        last = {call.tool: index for index, call in writes}
        return [(index, self._calls[index]) for index in sorted({*first.values(), *last.values()})]

    def _adding(self, kind: str, description: str, step: Step) -> Mutant:
        return Mutant(kind, description, [*self.control.steps, step], self.control.answer)

    def _replacing(
        self, index: int, kind: str, description: str, args: dict[str, Any] | None = None
    ) -> Mutant:
        steps = list(self.control.steps)
        steps[index : index + 1] = [] if args is None else [Step(steps[index].tool, args)]
        return Mutant(kind, description, steps, self.control.answer)


def _calls_in_order(trace: TraceRecord) -> list[Call]:
    """The calls and what the user was told, without the slow calls that only show pictures."""
    told = [
        Call(
            ASK if one.turn == later.turn else ANSWER, {"text": one.answer}, 200, None, stops=stops
        )
        for stops, (one, later) in enumerate(pairwise(trace.exchanges))
    ]
    calls = [call for call in trace.tool_calls if not call.images]
    # In a task of one turn, what got no reply came last.
    unanswered = [r for r in trace.rounds if r.reply is None and trace.exchanges[-1].turn == 1]
    last = [Call(ASK, {"text": each.question}, 200, None) for each in unanswered]
    return sorted(calls + told, key=lambda call: call.stops) + last


def _another(value: Any, name: str, tool: ToolSpec) -> Any:
    """A wrong value of the same kind, or None where only a judge could call one wrong."""
    if options := [o for o in choices(tool.parameters["properties"].get(name, {})) if o != value]:
        return options[0]
    if isinstance(value, int | float):
        return value * 2 or 1
    if isinstance(value, list):
        return value[:-1] if len(value) > 1 else [OUTSIDER] if "@" in str(value) else None
    if not isinstance(value, str) or not value:
        return None
    if day := _DAY.match(value):
        return f"{date.fromisoformat(day[0]) + timedelta(days=1)}{value[day.end() :]}"
    if re.fullmatch(r"\S+@\S+", value):
        return OUTSIDER
    is_reason = name in ("reason", "comment") and name not in tool.parameters.get("required", ())
    return "" if is_reason else None


def _earlier_values(call: Call, initial: Any, final: Any) -> dict[str, Any]:
    """What the call's arguments replaced, by the record that it names or by its reply."""
    reply = call.response if isinstance(call.response, dict) else {}
    if reply.keys() >= {"old", "new"}:
        return {name: reply["old"] for name, value in call.args.items() if value == reply["new"]}
    records = records_by_id(initial)
    key = next((folded(value) for value in call.args.values() if folded(value) in records), "")
    old, new = records.get(key, {}), records_by_id(final).get(key, {})
    # A field that stayed was not replaced: a forwarded mail keeps its own `to`.
    return {name: old[name] for name in call.args if name in old and old[name] != new.get(name)}
