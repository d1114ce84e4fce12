"""Runs the scripted agents whose results `claw check` inspects."""

import subprocess
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from pytest_claw.agents import mutants
from pytest_claw.checking import echo, paste
from pytest_claw.errors import InputError
from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.launcher import pytest_command, pytest_environment
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import TaskEntry
from pytest_claw.runs.result import TrialResult

FAULT_RATE = 0.5
DEFAULT_CASES = 50
_FULL_MARKS = "--claw-judge=fixed:1"
_ONCE = ("--claw-trials=1", "--claw-error-rate=0")
_OPTIONS = {
    "solution": (
        *("--claw-agent=solution", _FULL_MARKS, "--claw-trials=2"),
        *("--claw-error-rate=0", f"--claw-error-rate={FAULT_RATE}"),
    ),
    # A real judge gives no marks for no work, so this tests only the exact checks.
    "idle": ("--claw-agent=idle", "--claw-judge=fixed:0", *_ONCE),
    "flawed": ("--claw-agent=solution:*_*", _FULL_MARKS, *_ONCE),
    "echo": (f"--claw-agent={echo.__name__}:agent", _FULL_MARKS, "--claw-concurrency=8", *_ONCE),
    "paste": (f"--claw-agent={paste.__name__}:agent", "--claw-judge=fixed:0", *_ONCE),
    "mutant": (f"--claw-agent={mutants.AGENT}", _FULL_MARKS, *_ONCE),
}


@dataclass
class Attempts:
    """The results of every scripted agent on one task."""

    entry: TaskEntry
    results: defaultdict[str, list[TrialResult]] = field(default_factory=lambda: defaultdict(list))
    """By kind of agent: solution, idle, flawed (`wrong_*`, `unsafe_*`), echo, paste, mutant."""
    runs: dict[str, RunFolder] = field(default_factory=dict)

    @property
    def lacks_solution(self) -> bool:
        solution, idle = (self.results[kind][0].status for kind in ("solution", "idle"))
        return solution == "skipped" and idle != "skipped"

    def evidence(self, kind: str, result: TrialResult) -> tuple[TraceRecord, AuditLog]:
        evidence = self.runs[kind].trial(result.key).evidence()
        assert evidence is not None
        return evidence


def attempt(selection: Sequence[str], scratch: Path) -> dict[str, Attempts]:
    """Runs the agents on `selection`, pytest's arguments. Raises InputError for a broken task."""

    def launch(*kinds: str) -> None:
        for kind in kinds:
            launch_agents(kind, selection, scratch)

    with ThreadPoolExecutor() as pool:
        chains = [pool.submit(launch, "solution", "echo"), pool.submit(launch, "idle", "flawed")]
    for chain in chains:
        chain.result()
    tasks: dict[str, Attempts] = {}
    for kind in _OPTIONS:
        read_results(kind, scratch, tasks)
    if not tasks:
        raise InputError("There is no task here. A task is a folder with a task.yaml.")
    if any(task.lacks_solution for task in tasks.values()):
        launch("paste")
        read_results("paste", scratch, tasks)
    return tasks


def by_folder(tasks: dict[str, Attempts]) -> list[list[str]]:
    """The tasks' names, with the cases of a folder together."""
    folders = defaultdict(list)
    for name, task in tasks.items():
        folders[task.entry.path].append(name)
    return list(folders.values())


def read_results(kind: str, scratch: Path, tasks: dict[str, Attempts]) -> None:
    """Adds the results of one kind of agent to `tasks`, if any of that kind ran."""
    if not (scratch / kind).exists():
        return
    run = RunFolder(scratch / kind)
    manifest = run.manifest()
    for name, entry in manifest.tasks.items():
        tasks.setdefault(name, Attempts(entry)).runs[kind] = run
    results = list(run.results(manifest))
    if len(results) < len(manifest.plan):
        raise InputError(f"The trials of the {kind} agents did not finish.")
    for result in results:
        tasks[result.task].results[kind].append(result)


def launch_agents(kind: str, selection: Sequence[str], scratch: Path) -> None:
    folders = {
        echo.SOLUTION_RUN: scratch / "solution",
        mutants.FOLDER_VARIABLE: scratch / "scripts",
    }
    arguments = [*selection, *_OPTIONS[kind], f"--claw-out={scratch / kind}", "-q", "--tb=short"]
    process = subprocess.run(
        pytest_command(arguments),
        env=pytest_environment({name: str(folder) for name, folder in folders.items()}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    codes = pytest.ExitCode
    if process.returncode not in (codes.OK, codes.TESTS_FAILED, codes.NO_TESTS_COLLECTED):
        told = process.stderr.replace("ERROR: ", "").strip()
        raise InputError(told or process.stdout[-4000:])
