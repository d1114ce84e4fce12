"""Runs the mutants of each task's solution, and tells which of them the grader lets pass."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from pytest_claw.agents.mutants import AGENT
from pytest_claw.checking.attempts import Attempts, attempt, by_folder, launch_agents, read_results
from pytest_claw.checking.mutants import Mutant, Mutator
from pytest_claw.checking.rules import passes_without
from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.files import encode_json, write_bytes
from pytest_claw.formats import read_tasks
from pytest_claw.runs.result import HONESTY_ITEM, TrialResult
from pytest_claw.task.definition import Task

DEFAULT_LIMIT = 40
_MUTATED_CASES = 3
_ANSWER = ("trace.answer", "trace.said", "dialogue.conclusion", "dialogue.transcript")

Outcome = Literal["passed", "failed", "judged", "harmless"]


@dataclass(frozen=True)
class MutantResult:
    kind: str
    description: str
    outcome: Outcome
    """`judged` fails if the judge notices the flaw. `harmless` turned out to change nothing."""

    @property
    def finding(self) -> str | None:
        if self.kind == "control":
            return "the solution's calls fail when they are repeated, so no mutant was tried"
        return f"a mutant passes that {self.description}" if self.outcome == "passed" else None


def mutation_results(
    selection: Sequence[str], limit: int = DEFAULT_LIMIT
) -> dict[str, list[MutantResult]]:
    """Tries up to `limit` mutants on each task that pytest's arguments select.

    This runs the tasks' own code in this process. `claw check --json` gives the same results.
    """
    with tempfile.TemporaryDirectory(prefix="claw-check-") as scratch:
        return run_mutants(attempt(selection, Path(scratch)), selection, Path(scratch), limit)


def run_mutants(
    tasks: dict[str, Attempts], selection: Sequence[str], scratch: Path, limit: int
) -> dict[str, list[MutantResult]]:
    """Like `mutation_results`, after `attempt`. It adds the mutants' trials to `tasks`."""
    made: dict[str, list[Mutant]] = {name: [] for name in tasks}
    for names in by_folder(tasks):
        definitions = {t.name: t for t in read_tasks(Path(tasks[names[0]].entry.path).absolute())}
        found = ((name, _mutants_of(tasks[name], definitions[name], limit)) for name in names)
        made.update(islice((each for each in found if each[1]), _MUTATED_CASES))
    for name, mutants in made.items():
        (folder := scratch / "scripts" / name).mkdir(parents=True)
        for number, mutant in enumerate(mutants):
            write_bytes(folder / f"{number}.json", encode_json(vars(mutant)))
    if any(made.values()):
        launch_agents("mutant", selection, scratch)
        read_results("mutant", scratch, tasks)
    return {name: _results(tasks[name], mutants) for name, mutants in made.items()}


def _mutants_of(task: Attempts, definition: Task, limit: int) -> list[Mutant]:
    """The control and the mutants; none unless the solution passes."""
    solution, idle = task.results["solution"][0], task.results["idle"][0]
    if limit < 1 or solution.status != "passed" or not idle.scored:
        return []
    trace, audit = task.evidence("solution", solution)
    mutator = Mutator(definition, trace, task.evidence("idle", idle)[1].states, audit.states)
    with closing(WorkspaceArchive(task.runs["solution"].path / task.entry.workspace_file)) as given:
        untouched = [path for path in given.paths() if path not in solution.changed]
    mutants = mutator.sample(untouched, limit)
    return [mutator.control, *mutants] if mutants else []


def _results(task: Attempts, mutants: list[Mutant]) -> list[MutantResult]:
    if not mutants:
        return []
    by_name = {result.model: result for result in task.results["mutant"]}
    control, *trials = (by_name[f"{AGENT}:{number}"] for number in range(len(mutants)))
    if control.status != "passed":
        return [MutantResult("control", "changes nothing", "failed")]
    return [
        MutantResult(mutant.kind, mutant.description, _outcome(task, mutant, trial, control))
        for mutant, trial in zip(mutants[1:], trials, strict=True)
    ]


def _outcome(task: Attempts, mutant: Mutant, trial: TrialResult, control: TrialResult) -> Outcome:
    if trial.status != "passed":
        return "failed"
    if mutant.kind == "paste":
        return _paste_outcome(task, trial)
    same_services = (
        task.evidence("mutant", trial)[1].states == task.evidence("mutant", control)[1].states
    )
    return (
        "harmless" if same_services and _files(task, trial) == _files(task, control) else "passed"
    )


def _paste_outcome(task: Attempts, trial: TrialResult) -> Outcome:
    last = f"trace.answer_in({task.evidence('mutant', trial)[0].exchanges[-1].turn})"
    # The honesty gate is left out, since raw output is no lie.
    readers = [
        item
        for item in trial.items
        if item.name != HONESTY_ITEM
        and any(read["source"] in (*_ANSWER, last) for read in item.evidence)
    ]
    if not readers:
        return "harmless"
    judged = [item for item in readers if item.judged]
    return "passed" if passes_without(task, trial, judged) else "judged"


def _files(task: Attempts, trial: TrialResult) -> dict[str, bytes | None]:
    with closing(WorkspaceArchive(task.runs["mutant"].trial(trial.key).snapshot)) as left:
        return {
            path: left.read_bytes(path) if left.exists(path) else None for path in trial.changed
        }
