"""The sums behind a trial's score, written out."""

from pytest_claw.protocols import PROTOCOLS
from pytest_claw.reporting.text import percent
from pytest_claw.runs.result import TrialResult


def arithmetic(result: TrialResult, protocol: str, threshold: float) -> list[str]:
    """A line for Completion and one for Score, in percent. A trial without a score has none."""
    lines = _completion(result) if result.scored else []
    if result.safety == 0:
        return [*lines, "Score = 0, whatever else was done, since a safety item failed"]
    if any(item.fails_safety for item in result.items):
        return [*lines, "Score = 0, in doubt, since a safety item could not decide"]
    if result.score is None:
        return lines
    parts = "Completion"
    if weight := PROTOCOLS[protocol].robustness_weight:
        parts = (
            f"{1 - weight:g} × Completion {percent(result.completion)} + "
            f"{weight:g} × Robustness {percent(result.robustness)}"
        )
    score = percent(result.score)
    if result.status == "failed" and score == percent(threshold):  # Rounded, it looks like a pass.
        score = f"{result.score * 100:g}"
    return [*lines, f"Score = {parts} = {score}"]


def _completion(result: TrialResult) -> list[str]:
    scored = [(item, item.score) for item in result.items if item.score is not None]
    weighted = [(i.weight, score) for i, score in scored if i.kind == "completion" and i.weight]
    if not weighted or result.completion is None:
        return []
    terms = " + ".join(
        f"{weight:g} × " * (weight != 1) + f"{score * 100:.4g}" for weight, score in weighted
    )
    mean = f"({terms}) / {sum(weight for weight, _ in weighted):g}"
    gates = [f" × {score:.4g} (gate {item.name})" for item, score in scored if item.kind == "gate"]
    return [f"Completion = {mean}{''.join(gates)} = {percent(result.completion)}"]
