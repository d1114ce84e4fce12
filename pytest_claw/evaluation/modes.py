"""How a new run, a resume, a regrade and a replay differ. Other code only asks the mode.

The controller of every xdist run imports this, so what reads run folders is imported on use.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from pytest_claw.errors import InputError
from pytest_claw.evaluation.options import RunOptions
from pytest_claw.runs.ids import new_run_id

if TYPE_CHECKING:
    from pytest_claw.runs.folder import RunFolder, TrialFolder
    from pytest_claw.runs.manifest import Manifest, Settings
    from pytest_claw.runs.result import TrialKey, TrialResult


@dataclass(frozen=True)
class RunMode:
    """A new run. The controller chooses the mode, and sends its fields to the workers."""

    name: ClassVar[str] = "new"
    runs_agents: ClassVar[bool] = True
    reopens: ClassVar[bool] = False
    """It writes to the saved run's folder."""
    id: str
    folder: str
    """On the controller's machine."""
    saved_json: str = ""
    unworked_json: str = ""
    """In a regrade, the trials that have no evidence."""
    begun_json: str = "[]"
    """In a resume, the places in the plan of the trials that have a folder."""

    def to_json(self) -> list[str]:
        return [self.name, *astuple(self)]

    @cached_property
    def saved(self) -> "Manifest | None":
        """The manifest of the run that is being continued or replayed."""
        if not self.saved_json:
            return None
        from pytest_claw.runs.manifest import Manifest

        return Manifest.from_json(json.loads(self.saved_json))

    @cached_property
    def saved_folders(self) -> set[str]:
        """The names of the saved run's task folders."""
        tasks = self.saved.tasks if self.saved else {}
        return {name.removesuffix(f".{e.case}") if e.case else name for name, e in tasks.items()}

    @cached_property
    def begun(self) -> "set[TrialKey]":
        """The trials that may have been paid for, wholly or in part. They go first."""
        return {self.saved.plan[n] for n in json.loads(self.begun_json)} if self.saved else set()

    @property
    def grading(self) -> int:
        return self.saved.grading if self.saved and self.reopens else 1

    @property
    def default_sandbox(self) -> str:
        saved = self.saved.sandbox if self.saved else ""
        return "auto" if saved in ("", "none") else saved

    def settings(self, options: RunOptions) -> "Settings":
        """A saved run keeps its settings, except for those on the command line."""
        from pytest_claw.runs.manifest import Settings

        values = options.on_command_line if self.saved else options.values
        given = {f.name: values[f.name] for f in fields(Settings) if values[f.name] is not None}
        return replace(self.saved.settings if self.saved else Settings(), **given)

    def max_cost(self, options: RunOptions) -> float | None:
        """A saved run keeps its budget, unless the options name another."""
        budget = options.values["max_cost"] or (self.saved.max_cost if self.saved else None)
        return None if budget == math.inf else budget

    def earlier_result(self, trial: "TrialFolder") -> "TrialResult | None":
        """The result to report in place of running the trial."""
        return None

    def skip_reason(self, key: "TrialKey", found: str | None) -> str | None:
        """Why to skip a trial, given the reason that the preflight has `found`."""
        return found


class Resume(RunMode):
    """Runs the missing and errored trials of a saved run."""

    name = "resume"
    reopens = True

    def earlier_result(self, trial: "TrialFolder") -> "TrialResult | None":
        """Finished trials are reported again, so that the exit status covers the whole run."""
        result = trial.result()
        return result if result and result.scored and result.grading == self.grading else None


class Regrade(RunMode):
    """Grades the evidence of a saved run again."""

    name = "regrade"
    runs_agents = False
    reopens = True

    @property
    def grading(self) -> int:
        return super().grading + 1

    @property
    def default_sandbox(self) -> str:
        return "auto"

    def skip_reason(self, key: "TrialKey", found: str | None) -> str | None:
        """A skipped trial stays skipped. Skipping one that has evidence would drop its score."""
        if found and key not in self._unworked:
            raise InputError(f"{key.task} cannot be graded here: {found}.")
        return self._unworked.get(key)

    @cached_property
    def _unworked(self) -> dict[tuple[str, float, str, int], str | None]:
        return {tuple(key): reason for key, reason in json.loads(self.unworked_json)}


class Replay(RunMode):
    """A new run of a saved run's trials, with its settings and its models' replies."""

    name = "replay"

    @property
    def default_sandbox(self) -> str:
        return "auto"

    def settings(self, options: RunOptions) -> "Settings":
        return replace(super().settings(options), replay=options.values["replay"])

    def max_cost(self, options: RunOptions) -> None:
        return None


def mode_from_json(data: list[Any]) -> RunMode:
    modes = {mode.name: mode for mode in (RunMode, Resume, Regrade, Replay)}
    return modes[data[0]](*data[1:])


def choose_mode(options: RunOptions) -> RunMode:
    named = [kind for kind in (Resume, Regrade, Replay) if options.values[kind.name]]
    if len(named) > 1:
        raise InputError(f"Give --claw-{named[0].name} or --claw-{named[1].name}, not both.")
    run_id, out = new_run_id(), options.values["out"]
    default = options.project_folder / ".claw" / "runs" / run_id
    new = RunMode(run_id, str(options.start_folder / out if out else default))
    return _from_saved_run(named[0], new, options) if named else new


def _from_saved_run(kind: type[RunMode], new: RunMode, options: RunOptions) -> RunMode:
    from pytest_claw.evaluation.roles import public
    from pytest_claw.runs.folder import RunFolder
    from pytest_claw.runs.reopening import check_settings

    run = RunFolder(options.start_folder / options.values[kind.name])
    out = options.on_command_line["out"]
    if kind.reopens and out and (options.start_folder / out).resolve() != run.path.resolve():
        raise InputError("A resume or regrade writes to its own folder. Leave out --claw-out.")
    saved = run.manifest()
    if options.on_command_line["shard"] not in (None, saved.shard):
        was = "shard {}/{}".format(*saved.shard) if saved.shard else "a whole run"
        raise InputError(f"{run.path} is {was}. Leave out --claw-shard.")
    unworked = [] if kind.runs_agents else list(_unworked(run, saved))
    place = (saved.id, str(run.path)) if kind.reopens else (new.id, new.folder)
    begun = [n for n, key in enumerate(saved.plan) if kind.reopens and run.trial(key).path.exists()]
    mode = kind(*place, *map(json.dumps, (saved.to_json(), unworked, begun)))
    check_settings(saved, public(mode.settings(options)), kind.name)
    return mode


def _unworked(run: "RunFolder", saved: "Manifest") -> "Iterator[tuple[TrialKey, str | None]]":
    """The trials that have no snapshot, each with its reason if it was skipped."""
    for key in saved.plan:
        if not run.trial(key).snapshot.exists():
            earlier = run.trial(key).result()
            yield key, earlier.reason if earlier and earlier.status == "skipped" else None
