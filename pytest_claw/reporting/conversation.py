"""Turns a trace into steps, with each tool call beside its result, for reports and exports."""

import json
import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pytest_claw.evidence.images import ImageStore
from pytest_claw.evidence.trace import Call, Message, TraceRecord
from pytest_claw.task.history import as_transcript


@dataclass
class ToolUse:
    id: str
    tool: str
    args: dict[str, Any]
    output: str | None = None
    """The result, as the agent read it."""
    call: Call | None = None
    """None for a request that never ran, such as one made as the time ran out."""
    number: int = 0
    """Its place among the trial's calls, from 1."""
    is_own: bool = False
    """True for a tool of the agent's own, whose status we do not know."""
    is_from_code: bool = False
    """True for a call that no model asked for, of an agent that has tools of its own."""


@dataclass
class Step:
    role: str
    """`system`, `user` or `assistant`; `history` for what came before, `turn` for a heading."""
    text: str = ""
    images: list[str] = field(default_factory=list)
    reasoning: str = ""
    exchanges: list[ToolUse] = field(default_factory=list)


def steps_of(trace: TraceRecord) -> list[Step]:
    steps = [Step("history", as_transcript(trace.history))] if trace.history else []
    headings = _headings(trace)
    unanswered: dict[str, deque[ToolUse]] = defaultdict(deque)
    for index, message in enumerate(trace.messages):
        steps += headings.pop(index, [])
        text, images = _content(message)
        if message.get("role") != "tool":
            role = "system" if message["role"] == "developer" else message["role"]
            fields = ("reasoning_content", "reasoning", "inline_reasoning")
            reasoning = str(next(filter(None, map(message.get, fields)), ""))
            exchanges = [_requested(request) for request in message.get("tool_calls") or ()]
            steps.append(Step(role, text, images, reasoning, exchanges))
            for exchange in exchanges:
                unanswered[exchange.id].append(exchange)
        elif waiting := unanswered[message.get("tool_call_id", "")]:
            waiting.popleft().output = text
    steps += [step for rest in headings.values() for step in rest]
    steps = _with_calls(steps, trace.tool_calls)
    said = "".join(step.text for step in steps if step.role == "assistant")
    if trace.answer not in said:
        steps.append(Step("assistant", trace.answer))
    for number, use in enumerate(tool_uses(steps), 1):
        use.number, use.is_own = number, use.tool in trace.own_tools
        # The runtime gives such an id to a call that no reply through the proxy asked for.
        use.is_from_code = bool(trace.own_tools) and use.id.startswith("request_")
    return steps


def steps_to_read(trace: TraceRecord) -> list[Step]:
    """The steps without the user messages that only carry the tools' pictures to the model."""
    steps = steps_of(trace)
    for use in tool_uses(steps):
        if is_pending(use.call):
            use.output = "The call has not returned."
    return steps[:1] + [step for before, step in pairwise(steps) if not _repeats(step, before)]


def _headings(trace: TraceRecord) -> dict[int, list[Step]]:
    """A step for each later turn of the user's, by the index of its first message."""
    headings: dict[int, list[Step]] = defaultdict(list)
    for before, each in pairwise(trace.exchanges):
        if each.turn != before.turn:
            title = f"Turn {each.turn}"
            if each.session != before.session:
                title += f": session {each.session}, a fresh conversation"
                title += f", on {each.today}" * bool(each.today)
            events = (f"[{name}: {what}]" for name, what in each.events.items())
            headings[each.start].append(Step("turn", "\n".join([title, *events])))
    return headings


def _repeats(step: Step, before: Step) -> bool:
    pictures = [name for use in before.exchanges if use.call for name in use.call.images]
    return step.role == "user" and bool(pictures) and step.images == pictures


def is_pending(call: Call | None) -> bool:
    """True for a call that is running, or was when its trial ended. It is recorded with a 499."""
    return call is not None and call.status == 499 and not call.seconds


def tool_uses(steps: list[Step]) -> list[ToolUse]:
    return [use for step in steps for use in step.exchanges]


class CallOutcome(NamedTuple):
    kind: Literal["plain", "failed", "injected"]
    label: str


def outcome_of(use: ToolUse) -> CallOutcome:
    """How a call ended. A command's status is 200 even if it failed, so its exit code is given."""
    call = use.call
    if call is None:
        return CallOutcome("plain", "not run")
    if is_pending(call):
        return CallOutcome("plain", "no result")
    if use.is_own:
        return (
            CallOutcome("plain", "own tool")
            if call.ok
            else CallOutcome("failed", "own tool, failed")
        )
    if call.injected:
        return CallOutcome("injected", f"injected {call.status}")
    response = call.response if isinstance(call.response, dict) else {}
    if call.ok and response.keys() >= {"exit_code", "stdout"}:
        if response.get("timed_out"):
            return CallOutcome("failed", "timed out")
        if (code := response["exit_code"]) is not None:
            return CallOutcome("failed" if code else "plain", f"exit {code}")
    return CallOutcome("plain" if call.ok else "failed", str(call.status))


def _with_calls(steps: list[Step], calls: list[Call]) -> list[Step]:
    """Attaches calls to their requests. One that no message mentions becomes its own step."""
    requests: dict[str, deque[tuple[int, ToolUse]]] = defaultdict(deque)
    for index, step in enumerate(steps):
        for exchange in step.exchanges:
            requests[exchange.id].append((index, exchange))
    ends_in_answer = bool(steps) and steps[-1].role == "assistant" and not steps[-1].exchanges
    before: dict[int, list[Step]] = defaultdict(list)
    loose: list[Step] = []
    for number, call in enumerate(calls, 1):
        if requests[call.id]:
            index, exchange = requests[call.id].popleft()
            before[index] += loose
            loose = []
        else:
            exchange = ToolUse(call.id or f"call_{number}", call.tool, call.args)
            loose.append(Step("assistant", exchanges=[exchange]))
        exchange.call, exchange.args = call, call.args
        if exchange.output is None:
            exchange.output = json.dumps(call.response, ensure_ascii=False)
    before[len(steps) - ends_in_answer] += loose
    merged = [each for index, step in enumerate(steps) for each in (*before[index], step)]
    return merged + before[len(steps)]


def _content(message: Message) -> tuple[str, list[str]]:
    content = message.get("content") or ""
    if not isinstance(content, list):
        return str(content), []
    texts = [part["text"] for part in content if part.get("type") == "text"]
    return "\n".join(texts), [part["image"] for part in content if part.get("type") == "image"]


def _requested(request: dict[str, Any]) -> ToolUse:
    function = request["function"]
    try:
        args = json.loads(function.get("arguments") or "{}")
    except (ValueError, RecursionError):
        args = None
    args = args if isinstance(args, dict) else {"raw_arguments": function["arguments"]}
    return ToolUse(request.get("id") or "", function["name"], args)


def copy_image(store: ImageStore, name: str, folder: Path) -> bool:
    """Copies a picture from the run into `folder`. False if the run has no such picture."""
    if not re.fullmatch(r"[0-9a-f]+\.(png|jpg)", name) or not (store.folder / name).is_file():
        return False
    if not (folder / name).exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(store.read(name))
    return True
