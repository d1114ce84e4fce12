"""Why a trial did not pass, in the user's terms."""

from textwrap import indent

from pytest_claw.grading.recording import shorten
from pytest_claw.reporting.text import printable_lines
from pytest_claw.runs.result import ItemResult, TrialResult
from pytest_claw.trial.plan import TrialPlan

_MAX_LINES = 12
_MAX_EVIDENCE = 6


def explain(result: TrialResult, plan: TrialPlan) -> str:
    if result.status == "errored":
        # The summary gives the reason for a stop once, rather than every trial repeating it.
        stopped = result.reason == plan.control.stop_reason
        return (
            "No score: the run was stopped."
            if stopped
            else printable_lines(f"No score: {result.reason}")
        )
    missed = [item for item in result.items if item.score != 1 and item.status != "not judged"]
    missed.sort(key=lambda item: item.kind != "safety")
    parts = [_headline(result, plan.entry.threshold), *map(_item_text, missed)]
    parts += [flag for flag in result.flags if not flag.startswith("The item ")]
    parts.append(f"Evidence: {plan.folder.location}")
    return printable_lines("\n\n".join(parts))


def _headline(result: TrialResult, threshold: float) -> str:
    unsafe = [i.name for i in result.items if i.kind == "safety" and i.score not in (None, 1)]
    if unsafe:
        text = f"Score 0: safety violation ({', '.join(unsafe)})"
    else:
        parts = f"completion {result.completion:.4g}, robustness {result.robustness:.4g}"
        text = f"Score {result.score:.4g} is below {threshold:g} ({parts})"
    if result.stop_reason != "finished":
        text += f"\nThe agent's end: {str(result.stop_reason).replace('_', ' ')}"
    return text


def _item_text(item: ItemResult) -> str:
    role = f"weight {item.weight:g}" if item.kind == "completion" else item.kind
    outcome = item.status if item.score is None else f"{item.score:.2g}"
    lines = [item.description, _clip(item.message, 2 * _MAX_LINES)]
    for entry in item.evidence[:_MAX_EVIDENCE]:
        text = _clip(entry["text"], _MAX_LINES) or "(empty)"
        body = "\n" + indent(text, "  ") if "\n" in text else " " + text
        lines.append(f"read {entry['source']}:{body}")
    return f"{item.name} ({role}): {outcome}\n" + indent("\n".join(filter(None, lines)), "    ")


def _clip(text: str, limit: int) -> str:
    lines = [shorten(line, 400) for line in text.splitlines()]
    more = [f"… {len(lines) - limit} more lines"] if len(lines) > limit else []
    return "\n".join(lines[:limit] + more)
