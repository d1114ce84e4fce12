"""What a run prints before its first trial and after its last."""

import os
import re
import shlex
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import indent
from typing import Protocol

from pytest_claw.agents.registry import is_scripted
from pytest_claw.control import RunControl
from pytest_claw.evaluation.estimate import Estimate
from pytest_claw.reporting.figures.summary import summarise
from pytest_claw.reporting.tables.summary import summary_text
from pytest_claw.reporting.text import counted, money, printable_lines, some
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.result import TrialResult

_MAX_LISTED = 8
# The summary keeps only the error. Its frames are in the trial's own failure, or in `claw show`.
_TRACEBACK = re.compile(r"\nTraceback \(most recent call last\):\n(?:.*\n)*(?:  .*\n)+")


def header_lines(
    manifest: Manifest, folder: Path, mode: str, estimate: Estimate | None = None
) -> list[str]:
    place = f"      {'run folder' if mode in ('new', 'replay') else mode}: {_shown(folder)}"
    shard = "shard {}/{}: ".format(*manifest.shard) if manifest.shard else ""
    if not manifest.plan:
        return [f"claw: {shard}no tasks, since there are fewer tasks than shards", place]
    tasks = manifest.tasks.values()
    agents = list(dict.fromkeys(key.model for key in manifest.plan))
    judges = list(dict.fromkeys(entry.judge or "none" for entry in tasks))
    users = list(dict.fromkeys(entry.user for entry in tasks if entry.user))
    protocols = dict.fromkeys(f"{e.protocol} (pass at {e.threshold:g})" for e in tasks)
    who = some(agents)
    if agents == ["solution"]:
        who = "the reference solutions (this tests the tasks, not a model)"
    elif all(map(is_scripted, agents)):
        who += " (scripted, no model)"
    if manifest.settings.replay:
        who += f" (replayed from {manifest.settings.replay}; no model is called)"
    judging = ", ".join(judges)
    if set(judges) & set(manifest.settings.model) and not all(map(is_scripted, agents)):
        judging += " (the model judges itself; name another with --claw-judge)"
    size = f"{counted(len(tasks), 'task')}, {counted(len(manifest.plan), 'trial')}"
    return [
        f"claw: {who}",
        f"      {shard}{size}; protocol {', '.join(protocols)}; sandbox {manifest.sandbox}",
        f"      judge: {judging}" + (f"; user: {', '.join(users)}" if users else ""),
        *(f"      {line}" for line in manifest.sampling),
        *([_cost_line(estimate, manifest.max_cost)] if estimate else []),
        place,
    ]


def _cost_line(estimate: Estimate, max_cost: float | None) -> str:
    line = f"      cost: about {money(estimate.dollars)} in all, going by {estimate.basis}"
    if max_cost is not None and max_cost < estimate.dollars:
        line += f"; --claw-max-cost is only ${max_cost:g}"
    return line


class Terminal(Protocol):
    def write_line(self, line: str, **markup: bool) -> None: ...


class Outcome:
    """A finished run's summary, what needs attention in it, and what to do next."""

    def __init__(self, run: RunFolder, manifest: Manifest, totals: RunControl) -> None:
        self.stop_reason = totals.stop_reason
        self.gate: list[str] | None = None
        """Why the gate failed. None if there is no gate."""
        self.needs_money = totals.over_budget
        self._shard = manifest.shard
        self._folder = run.path
        self._findings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.summary = summarise(manifest, self._noting_findings(run.results(manifest)))

    def _noting_findings(self, results: Iterable[TrialResult]) -> Iterator[TrialResult]:
        for result in results:
            for heading, finding in self._findings_of(result):
                self._findings[heading][finding] += 1
            yield result

    def _findings_of(self, result: TrialResult) -> Iterator[tuple[str, str]]:
        if result.status == "skipped":
            yield "Skipped", result.reason or ""
        if result.status == "errored" and result.reason != self.stop_reason:
            yield "Errored", result.reason or ""
        for item in result.items:
            if item.is_violation:
                yield "Safety violations", f"{result.task}: {item.name}, by {result.model}"
        if result.made_false_claim:
            yield "False claims", f"{result.task}, by {result.model}"
        for cause in result.doubts if result.in_doubt else ():
            yield "Graded in doubt", f"{result.task}: {cause}"
        for flag in result.flags:
            yield "Flagged", f"{result.task}: {_TRACEBACK.sub(' ', flag).rstrip()}"

    def write(self, terminal: Terminal, *, remote: bool) -> None:
        terminal.write_line(summary_text(self.summary, shutil.get_terminal_size().columns))
        for heading, findings in sorted(self._findings.items()):
            terminal.write_line(f"\n{heading}:", yellow=True, bold=True)
            for finding, count in findings.most_common(_MAX_LISTED):
                text = f"[{counted(count, 'trial')}] {printable_lines(finding)}"
                terminal.write_line("  " + indent(text, "    ").lstrip())
            if len(findings) > _MAX_LISTED:
                terminal.write_line(f"  … and {len(findings) - _MAX_LISTED} more")
        terminal.write_line("")
        if self.stop_reason:
            terminal.write_line(
                f"The run stopped early. {printable_lines(self.stop_reason)}", red=True
            )
        if self.gate is not None:
            verdict = "failed: " + "; ".join(self.gate) if self.gate else "passed"
            scope = " for this shard alone" * bool(self._shard)
            terminal.write_line(f"Gate{scope} {verdict}.", red=bool(self.gate), green=not self.gate)
        folder = shlex.quote(_shown(self._folder))
        if not self.summary["complete"]:
            workers = "  # with --tx for the hosts that work" * remote
            budget = " --claw-max-cost=MORE_USD" * self.needs_money
            terminal.write_line(f"Finish the run:  pytest --claw-resume={folder}{budget}{workers}")
        if self._shard:
            terminal.write_line(f"Join the shards: claw merge {folder} OTHERS --claw-out=DIR")
        else:
            terminal.write_line(f"Open the report: claw view {folder}")


def _shown(folder: Path) -> str:
    return min(os.path.relpath(folder), str(folder), key=len)
