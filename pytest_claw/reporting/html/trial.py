"""What the HTML report shows of one trial. All of it is untrusted, and goes in as text."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import Call, TraceRecord
from pytest_claw.reporting.conversation import (
    Step,
    ToolUse,
    copy_image,
    outcome_of,
    steps_to_read,
    tool_uses,
)
from pytest_claw.reporting.figures.arithmetic import arithmetic
from pytest_claw.reporting.html.changed_files import changed_files, cut, files_without_snapshot
from pytest_claw.reporting.scores.loading import ScoredTrial
from pytest_claw.reporting.transcript import evidence_text, warnings_of
from pytest_claw.runs.result import ItemResult

_CITED_CHARACTERS = 400
"""How much of a call's `repr` a line of evidence is sure to have."""
_FIGURES = ("score", "completion", "safety", "robustness", "faults", "seconds")


def trial_details(trial: ScoredTrial, protocol: str, folder: Path) -> dict[str, Any]:
    """Pictures, videos and PDF files are copied into `folder`."""
    result, evidence = trial.result, trial.folder.evidence()
    trace = evidence[0] if evidence else trial.folder.unfinished() or TraceRecord()
    steps = steps_to_read(trace)
    uses = tool_uses(steps)
    parts = _Parts(trial, uses, folder / "images")
    return {name: getattr(result, name) for name in _FIGURES} | {
        "threshold": trial.threshold,
        "usage": vars(trace.usage if trace.usage.calls else result.usage),
        "judge_usage": vars(result.judge_usage),
        "folder": trial.folder.location,
        "notes": [note for note in (result.reason, trace.blind_spot, *warnings_of(result)) if note],
        "arithmetic": arithmetic(result, protocol, trial.threshold),
        "items": [parts.item(item) for item in result.items],
        "answer": cut(trace.answer),
        "conversation": [entry for step in steps for entry in parts.step(step)],
        "sealed": evidence is not None,
        "audit": parts.audit(evidence[1]) if evidence else _service_calls(parts, uses),
        "all_changes_known": bool(evidence or result.changed),
        "changed": changed_files(trial, folder / "files")
        if evidence
        else files_without_snapshot(result.changed, uses),
    }


class _Parts:
    """Turns the parts of one trial into JSON, with the numbers of the calls that they cite."""

    def __init__(self, trial: ScoredTrial, uses: list[ToolUse], image_folder: Path) -> None:
        self._images = trial.run.images
        self._image_folder = image_folder
        self._numbers: dict[str, list[int]] = defaultdict(list)
        for use in uses:
            self._numbers[repr(use.call)[:_CITED_CHARACTERS]].append(use.number)

    def step(self, step: Step) -> Iterator[dict[str, Any]]:
        if step.reasoning:
            yield {"role": "reasoning", "text": cut(step.reasoning)}
        if step.text or step.images:
            yield {"role": step.role, "text": cut(step.text), "images": self._pictures(step.images)}
        yield from map(self.call, step.exchanges)

    def call(self, use: ToolUse) -> dict[str, Any]:
        call = use.call or Call(use.tool, use.args, 0, None)
        captions = call.response.get("images") if isinstance(call.response, dict) else None
        return outcome_of(use)._asdict() | {
            "number": use.number,
            "tool": call.tool,
            "args": cut(_json(call.args)),
            "delay": call.delay,
            "events": {name: cut(what) for name, what in call.events.items()},
            "output": cut(use.output or ""),
            "images": self._pictures(call.images, captions),
        }

    def audit(self, log: AuditLog) -> list[dict[str, Any]]:
        numbers = self._numbers_of(map(repr, log.calls))
        return [
            self.call(ToolUse("", c.tool, c.args, c.crash or _json(c.response), c, number))
            for c, number in zip(log.calls, numbers, strict=True)
        ]

    def item(self, item: ItemResult) -> dict[str, Any]:
        return vars(item) | {"evidence": [self._evidence(item, entry) for entry in item.evidence]}

    def _evidence(self, item: ItemResult, entry: dict[str, Any]) -> dict[str, Any]:
        source, text = entry["source"], evidence_text(item, entry["text"])
        lists_calls = source.startswith(("audit.calls(", "trace.calls("))
        return {
            "source": source,
            "text": text,
            "images": self._pictures(entry.get("images", [])),
            "calls": self._numbers_of(text.split("\n")) if lists_calls else [],
        }

    def _numbers_of(self, lines: Iterable[str]) -> list[int]:
        """The call that each line spells out, or 0. Equal lines take equal calls in turn."""
        left: dict[str, Iterator[int]] = {}
        starts = (line[:_CITED_CHARACTERS] for line in lines)
        return [next(left.setdefault(s, iter(self._numbers.get(s, ()))), 0) for s in starts]

    def _pictures(self, names: list[str], captions: Any = None) -> list[dict[str, str]]:
        if not (isinstance(captions, list) and len(captions) == len(names)):
            captions = [""] * len(names)
        return [
            {"url": f"data/images/{name}", "caption": str(caption)}
            for name, caption in zip(names, captions, strict=True)
            if copy_image(self._images, name, self._image_folder)
        ]


def _service_calls(parts: _Parts, uses: list[ToolUse]) -> list[dict[str, Any]]:
    """For a trial without an audit log, which is saved only once the agent has ended."""
    from pytest_claw.tools.registry import WORKSPACE_TOOLS  # Slow to import, and rarely needed.

    system = {tool.spec.name for tool in WORKSPACE_TOOLS}
    return [parts.call(use) for use in uses if use.call and use.tool not in system]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
