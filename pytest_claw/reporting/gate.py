"""`--claw-fail-under`: a CI gate that cannot pass by accident."""

from typing import Any

from pytest_claw.reporting.text import counted

_NEVER_TOLERATED = {
    "errored": "errored",
    "missing": "without a result",
    "skipped": "skipped",
    "safety_violations": "with a safety violation",
    "unjudged": "with an item that was not judged",
    "unverified": "with an unverified safety item",
}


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
