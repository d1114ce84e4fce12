"""A trial's conversation and rubric as text, for a failed test and for `claw show`."""

import json
from collections.abc import Iterable, Iterator
from textwrap import indent
from typing import NamedTuple

from pytest_claw.reporting.conversation import Step, ToolUse, outcome_of
from pytest_claw.reporting.text import counted, duration, without_own_frames
from pytest_claw.runs.result import ItemResult, TrialResult

_ENDINGS = {"crashed": "The agent crashed.", "refused": "The model refused to go on."}
_SPEAKERS = {
    "system": "System",
    "user": "User",
    "assistant": "Agent",
    "history": "Earlier conversation",
}


class Room(NamedTuple):
    """How much of each text is printed."""

    lines: int
    characters: int
    """On each line."""

    def fit(self, text: str) -> str:
        lines = text.splitlines()
        shown = [self._cut(line) for line in lines[: self.lines]]
        rest = len(lines) - len(shown)
        return "\n".join(shown + [f"… {counted(rest, 'more line')}"] * (rest > 0))

    def _cut(self, line: str) -> str:
        if len(line) <= self.characters:
            return line
        return f"{line[: self.characters]}… [{len(line):,} characters in all]"


BRIEF, USUAL, WHOLE = Room(3, 160), Room(24, 400), Room(10**9, 10**9)


def conversation_parts(steps: Iterable[Step], room: Room) -> Iterator[str]:
    """Each message and each call, in order."""
    for step in steps:
        if step.reasoning:
            yield titled("Reasoning", room.fit(step.reasoning))
        if step.role == "turn":
            yield f"== {room.fit(step.text)}"
        elif step.text or step.images:
            pictures = [f"[picture: images/{name}]" for name in step.images]
            text = "\n".join([room.fit(step.text), *pictures]).strip("\n")
            yield titled(_SPEAKERS.get(step.role, step.role), text)
        yield from (call_text(use, room) for use in step.exchanges)


def call_text(use: ToolUse, room: Room) -> str:
    arguments = ", ".join(
        f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in use.args.items()
    )
    call = use.call
    delay = f", after an injected delay of {duration(call.delay)}" if call and call.delay else ""
    head = f"#{use.number} {use.tool}({room.fit(arguments)}) -> {outcome_of(use).label}{delay}"
    head += ", sent by the agent's code" * use.is_from_code
    pictures = [f"[picture: images/{name}]" for name in (call.images if call else ())]
    events = [room.fit(f"[{n}: {what}]") for n, what in (call.events if call else {}).items()]
    body = "\n".join([room.fit(_result_text(use)), *pictures, *events]).strip("\n")
    return f"{head}\n{indent(body, '    ')}".rstrip()


def _result_text(use: ToolUse) -> str:
    """A command's output with its own line breaks, and any other result as the agent read it."""
    response = use.call.response if use.call else None
    if isinstance(response, dict) and response.keys() >= {"exit_code", "stdout", "stderr"}:
        return "\n".join(str(response[name]).rstrip() for name in ("stdout", "stderr")).strip("\n")
    return use.output or ""


def item_text(item: ItemResult, room: Room, most_evidence: int | None = None) -> str:
    role = f"weight {item.weight:g}" if item.kind == "completion" else item.kind
    outcome = item.status if item.score is None else f"{item.score:.4g}"
    lines = [item.description, room.fit(item.message)]
    for entry in item.evidence[:most_evidence]:
        text = room.fit(evidence_text(item, entry["text"])) or "(empty)"
        lines.append(titled(f"read {entry['source']}", text))
    return f"{item.name} ({role}): {outcome}\n" + indent("\n".join(filter(None, lines)), "    ")


def evidence_text(item: ItemResult, text: str) -> str:
    """Leaves out a judge's reasoning where the item's message already gives it."""
    return text.removesuffix(f": {item.message}") if item.judged and item.message else text


def warnings_of(result: TrialResult) -> list[str]:
    """How the agent ended, and the trial's doubts and flags, less what its items already say."""
    said = tuple(f"The item {item.name} raised" for item in result.items)
    flags = [without_own_frames(f).rstrip() for f in result.flags if not f.startswith(said)]
    doubts = [f"Graded in doubt: {cause}" for cause in result.doubts if result.in_doubt]
    stop = result.stop_reason or "finished"
    if stop == "finished" or any(flag.startswith("The agent crashed") for flag in flags):
        return doubts + flags
    return [_ENDINGS.get(stop, f"The agent reached its {stop.replace('_', ' ')}."), *doubts, *flags]


def titled(title: str, text: str) -> str:
    return f"{title}:\n{indent(text, '    ')}" if "\n" in text else f"{title}: {text}"
