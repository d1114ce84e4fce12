"""Decides whether a run passes `--claw-fail-under`. Any gap in the results fails it."""

from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.reporting.text import counted
from pytest_claw.runs.manifest import Manifest

_NEVER_TOLERATED = {
    "errored": "errored",
    "missing": "without a result",
    "skipped": "skipped",
    "safety_violations": "with a safety violation",
    "crashed": "in which the agent crashed",
    "in_doubt": "graded in doubt",
    "unjudged": "with an item that was not judged",
    "unverified": "with an unverified safety item",
}


def check_can_gate(manifest: Manifest) -> None:
    """Raises InputError if the run cannot be gated, as its scores say nothing about an agent."""
    if ran_solutions_by_default(manifest):
        raise InputError(
            "--claw-fail-under would gate the reference solutions. Name what to test with "
            "--claw-model or --claw-agent."
        )
    if has_fixed_judge(manifest):
        raise InputError("--claw-fail-under needs a real judge, not a fixed score.")


def ran_solutions_by_default(manifest: Manifest) -> bool:
    return not manifest.settings.agent and any(key.model == "solution" for key in manifest.plan)


def has_fixed_judge(manifest: Manifest) -> bool:
    return (manifest.settings.judge or "").startswith("fixed:")


def objections(summary: dict[str, Any], minimum: float) -> list[str]:
    """Why the gate fails; empty if it passes."""
    found = []
    for row in summary["results"]:
        who = row["model"] + (f" at error rate {row['error_rate']:g}" if row["error_rate"] else "")
        for field, words in _NEVER_TOLERATED.items():
            if row[field]:
                found.append(f"{who}: {counted(row[field], 'trial')} {words}")
        name, figure = f"Pass^{row['k']}", row["pass_hat_k"]
        if figure is None:
            found.append(f"{who}: {name} is unavailable")
        elif round(figure, 9) < minimum:
            found.append(f"{who}: {name} is {figure:.1%}, below {minimum:.1%}")
    return found
