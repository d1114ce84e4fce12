"""The steps of one run, in order. `plugin/` calls them from pytest's hooks.

1. Settings: `modes.choose_mode` and `RunSetup` resolve the options.
2. `list_trials` names each task's trials, and pytest selects among them.
3. `plan_run` has the preflight check the selection, and gives each trial its `TrialPlan`.
4. `Run` opens the run folder in the controller, once all workers agree on the plan.
5. Trials: each plan goes to a `trial.Trial`, which saves its own result.
6. `Run.close` summarises the saved results.

Collection, workers and the controller each need only some steps, so those import their own code.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_claw.agents.registry import agent_names
from pytest_claw.control import RunControl
from pytest_claw.errors import InputError
from pytest_claw.evaluation.modes import RunMode
from pytest_claw.evaluation.roles import AgentUnderTest
from pytest_claw.evaluation.setup import RunSetup
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.reopening import reopened
from pytest_claw.runs.result import TrialKey, TrialResult
from pytest_claw.runs.shards import selection
from pytest_claw.task.definition import Task

if TYPE_CHECKING:
    from pytest_claw.evaluation.preflight import SelectedTrial
    from pytest_claw.evaluation.terminal import Outcome

_SHARED = "Its server shared its state between trials, so it may have seen another's work."


def list_trials(
    setup: RunSetup, task: Task, agent_fixture: Collection[str | None]
) -> Iterator[tuple[AgentUnderTest, TrialKey]]:
    for name in setup.settings.agent:
        is_open = name.startswith("solution:") and name not in setup.matched_patterns
        if is_open and agent_names(name, task):
            setup.matched_patterns.add(name)
    for agent in setup.roles.agents_under_test(task, agent_fixture):
        for rate in setup.settings.error_rate:
            for number in range(1, setup.trials_for(task) + 1):
                yield agent, TrialKey(agent.label, rate, task.name, number)


def plan_run(
    setup: RunSetup,
    trials: "Sequence[SelectedTrial]",
    in_other_shards: "Sequence[SelectedTrial]",
    *,
    runs_here: bool,
) -> Manifest:
    """Describes the run. What is wrong with single tasks is added to `setup.problems`."""
    from pytest_claw.evaluation.preflight import Preflight
    from pytest_claw.runs.git import current_commit

    # First, since where a key may go depends on all the servers that the whole run names.
    elsewhere = Preflight(setup).describe(in_other_shards).tasks if setup.shard else {}
    preflight = Preflight(setup)
    manifest = preflight.prepare(trials) if runs_here else preflight.describe(trials)
    commit = current_commit(setup.options.project_folder)
    manifest = replace(manifest, label=setup.options.values["label"], commit=commit)
    if not setup.shard or setup.problems:
        return manifest
    hashes = selection((t.key for t in [*trials, *in_other_shards]), elsewhere | manifest.tasks)
    return replace(manifest, shard=setup.shard, selection=hashes)


class Run:
    """An open run folder. Only the controller has one."""

    def __init__(
        self, mode: RunMode, selected: Manifest, at_exit: Callable[[Callable[[], None]], None]
    ) -> None:
        from pytest_claw.runs.ownership import Ownership, refuse_if_used

        path, saved = Path(mode.folder), mode.saved if mode.reopens else None
        self.folder = RunFolder(path)
        self.manifest = self._selected = selected
        if saved:
            self.manifest = reopened(saved, selected, regrade=not mode.runs_agents)
        else:
            refuse_if_used(path)
        self.ownership = Ownership(path)
        at_exit(self.ownership.release)
        # Checked again, since another process may have written before the lock was ours.
        if not saved:
            refuse_if_used(path)
        elif self.folder.manifest() != saved:
            raise InputError(f"{path} was changed by another process. Try again.")
        else:
            self.ownership.remove_partial_files()
            self._clean_up_sandboxes()
            # Until this run ends, the old summary would be mistaken for its outcome.
            (path / "summary.json").unlink(missing_ok=True)
        if path.parent.parent.name == ".claw":
            (path.parent.parent / ".gitignore").write_text("*\n")
        self.folder.save_manifest(self.manifest)

    def record_lost(self, key: TrialKey, reason: str) -> None:
        """Errors a trial whose worker died, unless its score was saved in time."""
        trial, grading = self.folder.trial(key), self.manifest.grading
        saved = trial.result()
        if not (saved and saved.scored and saved.grading == grading):
            lost = TrialResult(*key, status="errored", reason=reason, grading=grading)
            with suppress(OSError):
                trial.save_result(lost)

    def has_unselected_failures(self) -> bool:
        """Whether a trial of a resumed run failed that pytest has not reported this time."""
        unselected = set(self.manifest.plan) - set(self._selected.plan)
        results = self.folder.results(replace(self.manifest, plan=list(unselected)))
        return any(result.status == "failed" for result in results)

    def close(self, totals: RunControl) -> "Outcome":
        from pytest_claw.evaluation.terminal import Outcome

        self._clean_up_sandboxes()
        with suppress(OSError):  # The run has been stopped, and so fails either way.
            self._doubt_shared_state(totals.shared_services)
        outcome = Outcome(self.folder, self.manifest, totals)
        try:
            self.folder.save_summary(outcome.summary)
        except OSError as error:
            outcome.stop_reason = f"{self.folder.path} cannot be written: {error.strerror}."
        return outcome

    def _doubt_shared_state(self, found: set[str]) -> None:
        """A trial that ended before the sharing was found may have seen another's work.

        The names are saved, so that this holds for a resume and a regrade too.
        """
        if not (shared := found.union(self.manifest.shared_services)):
            return
        self.manifest = replace(self.manifest, shared_services=sorted(shared))
        self.folder.save_manifest(self.manifest)
        for result in self.folder.results(self.manifest):
            trial = self.folder.trial(result.key)
            evidence = trial.evidence() if result.scored else None
            if evidence and shared & evidence[1].initial.keys() and _SHARED not in result.doubts:
                trial.save_result(replace(result, doubts=[*result.doubts, _SHARED]))

    def _clean_up_sandboxes(self) -> None:
        from pytest_claw.sandbox.select import clean_up

        for name in {self._selected.sandbox, *self._selected.other_sandboxes}:
            clean_up(name, self._selected.id)
