"""Run folders made without running anything."""

from pytest_claw.protocols import PROTOCOLS, passes
from pytest_claw.reporting.summary import summarise
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest, Settings, TaskEntry
from pytest_claw.runs.result import TrialResult


def task_entry(protocol="claw-eval", **changes):
    rules = PROTOCOLS[protocol]
    fields = {
        "path": "tasks/any",
        "group": "general",
        "category": "easy",
        "family": "finance",
        "surface": "service",
        "tags": [],
        "protocol": protocol,
        "k": rules.trials,
        "threshold": rules.threshold,
        "inputs_hash": "inputs",
        "grader_hash": "grader",
    }
    return TaskEntry(**fields | changes)


def trial(task, number, outcome, model="m", error_rate=0.0, **changes):
    """`outcome` is a score, or "errored" or "skipped"."""
    fields = {"status": outcome}
    if not isinstance(outcome, str):
        fields = {"status": "passed" if passes(outcome, 0.75) else "failed", "score": outcome}
        fields |= {"completion": outcome, "safety": 1.0, "robustness": outcome}
    return TrialResult(model, error_rate, task, number, **fields | changes)


def trials(outcomes, **changes):
    """From each task's list of outcomes."""
    return [
        trial(task, number, outcome, **changes)
        for task, listed in outcomes.items()
        for number, outcome in enumerate(listed, 1)
    ]


def manifest_for(results, tasks=None, **changes):
    entries = {result.task: task_entry() for result in results} | (tasks or {})
    fields = {"id": "run", "created": "2026-05-01T12:00:00+00:00", "settings": Settings()}
    return Manifest(tasks=entries, plan=[result.key for result in results], **fields | changes)


def write_run(path, results, tasks=None, missing=(), **changes):
    """`missing` are planned, but leave no result."""
    path.mkdir(parents=True)
    run = RunFolder(path)
    manifest = manifest_for([*results, *missing], tasks, **{"id": str(path)} | changes)
    run.save_manifest(manifest)
    for result in results:
        run.trial(result.key).save_result(result)
    run.save_summary(summarise(manifest, results))
    return run
