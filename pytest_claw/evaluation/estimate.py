"""What a run is likely to cost, from results of the same work. Nothing is guessed without them."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pytest_claw.errors import InputError
from pytest_claw.reporting.text import counted
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.result import TrialResult

FEWEST_TRIALS = 3
"""Fewer finished trials say too little about the others."""
_RUNS_SEARCHED = 5


class Estimate(NamedTuple):
    dollars: float
    """For the whole run."""
    basis: str


def estimate_cost(run: RunFolder, manifest: Manifest, *, resumed: bool) -> Estimate | None:
    if not manifest.models or manifest.settings.replay:
        return None
    if resumed:
        return _from_finished_trials(run, manifest) if (run.path / "spend.log").exists() else None
    if run.path.parent.parent.name != ".claw":
        return None
    # Their names start with the time.
    for path in sorted(set(run.path.parent.iterdir()) - {run.path})[: -_RUNS_SEARCHED - 1 : -1]:
        with suppress(InputError):
            if found := _from_earlier_run(RunFolder(path), manifest):
                return found
    return None


def _from_finished_trials(run: RunFolder, manifest: Manifest) -> Estimate | None:
    results = [result for result in run.results(manifest) if result.scored]
    if not FEWEST_TRIALS <= len(results) < len(manifest.plan) or not all(map(_is_priced, results)):
        return None
    mean = sum(result.total_usage.cost for result in results) / len(results)
    return Estimate(mean * len(manifest.plan), f"its {counted(len(results), 'finished trial')}")


def _from_earlier_run(earlier: RunFolder, manifest: Manifest) -> Estimate | None:
    """Goes by the first trial of each task, if that run had all of them with the same models."""
    before = earlier.manifest()
    same_settings = replace(before.settings, trials=manifest.settings.trials) == manifest.settings
    same_tasks = all(
        name in before.tasks and before.tasks[name].inputs_hash == entry.inputs_hash
        for name, entry in manifest.tasks.items()
    )
    if not (same_settings and same_tasks and manifest.models.items() <= before.models.items()):
        return None
    dollars = 0.0
    for key, trials in Counter(key._replace(trial=1) for key in manifest.plan).items():
        result = earlier.trial(key).result()
        if not (result and result.status != "errored" and _is_priced(result)):
            return None
        dollars += trials * result.total_usage.cost
    return Estimate(dollars, f"run {earlier.path.name}") if dollars else None


def _is_priced(result: TrialResult) -> bool:
    return not result.total_usage.unpriced
