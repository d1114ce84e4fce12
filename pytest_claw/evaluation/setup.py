"""A run's settings and shared objects, as each process that collects trials has them."""

from functools import cached_property
from pathlib import Path

from pytest_claw.concurrency import Concurrency
from pytest_claw.control import RunControl
from pytest_claw.evaluation.modes import RunMode
from pytest_claw.evaluation.options import RunOptions
from pytest_claw.evaluation.roles import ModelRoles
from pytest_claw.protocols import PROTOCOLS, ScoringProtocol
from pytest_claw.runs.folder import RunFolder
from pytest_claw.task.definition import Task
from pytest_claw.task.frozen_release import scoring_of

LEAST_CONCURRENCY, MOST_CONCURRENCY = 8, 256
_MOST_WITH_MANY_WORKERS = 32
"""For each worker, where that is more than its share."""


class RunSetup:
    def __init__(
        self, options: RunOptions, mode: RunMode, control: RunControl, run: RunFolder, workers: int
    ) -> None:
        self.options = options
        self.mode = mode
        self.control = control
        self.run = run
        self.workers = workers
        self.settings = mode.settings(options)
        replayed = self.settings.replay if mode.runs_agents else None
        self.recording = RunFolder(options.start_folder / replayed) if replayed else None
        """In a replay, and in its resume, the run whose replies stand in for all models."""
        self.shard: tuple[int, int] | None = None if mode.saved else options.values["shard"]
        self.problems: list[str] = []
        """What is wrong with tasks and settings, gathered to be shown in one message."""
        self.matched_patterns: set[str] = set()
        """Each `solution:PATTERN` among the agents that fits a function of some task."""

    @cached_property
    def roles(self) -> ModelRoles:
        folders = (self.options.start_folder, self.options.project_folder, self.options.root)
        files = (folder / "claw.yaml" for folder in folders)
        saved = self.mode.saved.models if self.mode.saved else ()
        config = next(filter(Path.is_file, files), None)
        return ModelRoles(self.settings, config, saved, offline=bool(self.recording))

    def protocol_for(self, task: Task) -> ScoringProtocol:
        frozen = task.once(scoring_of, task.folder)
        if frozen and self.settings.protocol in (None, frozen.name):
            return frozen
        return PROTOCOLS[self.settings.protocol or task.protocol]

    def trials_for(self, task: Task) -> int:
        if self.mode.saved:
            return self.mode.saved.tasks[task.name].k
        return self.settings.trials or self.protocol_for(task).trials

    def concurrency_of(self, slot: int) -> Concurrency:
        """One worker's share of the trials that the run keeps going at once."""
        asked: int | None = self.options.values["concurrency"]
        whole, rest = divmod(asked or max(LEAST_CONCURRENCY, self.workers), self.workers)
        least = whole + (slot < rest)
        # On a wall clock, a wait in any queue would count against the agent.
        if asked or self.settings.clock == "wall":
            return Concurrency(least)
        return Concurrency(least, max(MOST_CONCURRENCY // self.workers, _MOST_WITH_MANY_WORKERS))
