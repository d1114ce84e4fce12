"""What else changed between two runs, and could explain a change in their scores."""

from collections.abc import Sequence
from typing import Any

from pytest_claw.reporting import text
from pytest_claw.reporting.scores.loading import describe_agent, describe_model
from pytest_claw.runs.manifest import Manifest

_TASK_PARTS = {
    "inputs_hash": "prompt, data or limits",
    "grader_hash": "grader",
    "grader_modules_hash": "grader's modules or variables",
    "services_hash": "services",
}


def differences(
    a: Manifest, model_a: str, b: Manifest, model_b: str, tasks: Sequence[str]
) -> list[str]:
    first, second = _facts(a, model_a, tasks), _facts(b, model_b, tasks)
    found = [
        f"{name}: {first.get(name)} in A, {second.get(name)} in B"
        for name in first | second
        if first.get(name) != second.get(name)
    ]
    for part, what in _TASK_PARTS.items():
        hashes = {task: {getattr(run.tasks[task], part) for run in (a, b)} for task in tasks}
        # A hash is empty in a run of a version that did not record it.
        if changed := [task for task in tasks if len(hashes[task] - {""}) > 1]:
            found.append(
                f"the {what} of {text.counted(len(changed), 'task')}: {text.some(changed)}"
            )
    return found


def _facts(manifest: Manifest, model: str, tasks: Sequence[str]) -> dict[str, Any]:
    entries = [manifest.tasks[task] for task in tasks]

    def listed(values: Any) -> str:
        return ", ".join(sorted({str(value) for value in values if value is not None})) or "none"

    settings = manifest.settings
    return {
        "model": describe_agent(manifest, model),
        "judge": listed(e.judge and describe_model(manifest, e.judge) for e in entries),
        "simulated user": listed(e.user and describe_model(manifest, e.user) for e in entries),
        "prompts and tool schemas": listed(e.wording or "pytest-claw's own" for e in entries),
        "departure from the tasks": listed(entry.caveat or None for entry in entries),
        "protocol": listed(entry.protocol for entry in entries),
        "threshold": listed(entry.threshold for entry in entries),
        "trials": listed(entry.k for entry in entries),
        "release": listed(entry.release for entry in entries),
        "error rate": listed(key.error_rate for key in manifest.plan),
        "seed": settings.seed,
        "variant": settings.variant,
        "time scale": settings.time_scale,
        "clock": settings.clock,
        "model replies": "replayed" if settings.replay else "live",
        "sandbox": manifest.sandbox,
    } | {f"{name} version": version for name, version in manifest.versions.items()}
