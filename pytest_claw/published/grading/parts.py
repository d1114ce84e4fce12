"""A row for each judged criterion and each verifier of a published grader.

The rows have no weight, since the grader alone adds them up. They say what failed.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pytest_claw.grading.recording import MAX_NOTE_CHARACTERS, shorten
from pytest_claw.runs.result import ItemResult

_NAME_CHARACTERS = 60
_FALLBACK = re.compile(r"\|\| echo ['\"]?([^'\"]+)['\"]?$")
_SCRIPT = re.compile(r"\S+ /workspace/(?:\S+/)?(\S+\.(?:py|sh))(?: |$)")


def rubric_names(grader: type, namespaces: Sequence[dict[str, Any]]) -> dict[str, str]:
    """Names for the rubrics that a grader keeps in constants: `_TONE_RUBRIC` gives `tone`."""
    names = {}
    for namespace in (*namespaces, *map(vars, reversed(grader.__mro__))):
        for name, value in namespace.items():
            if isinstance(value, str) and name.isupper():
                names[value] = name.lower().replace("rubric", "").strip("_") or "rubric"
    return names


def judged(rubric: str, score: float, reasoning: str, names: Mapping[str, str]) -> ItemResult:
    name = names.get(rubric) or _brief(rubric.strip().partition("\n")[0])
    return replace(_row(f"judge: {name}", score, rubric, reasoning), judged=True)


def verified(env_snapshot: Mapping[str, dict[str, Any]]) -> Iterator[ItemResult]:
    """A command fails by its exit code, its `|| echo` branch, or a false check in its JSON."""
    for key, entry in env_snapshot.items():
        if not key.startswith("cmd:"):
            continue
        command, stdout = key.removeprefix("cmd:"), entry.get("stdout", "")
        script, fallback = _SCRIPT.match(command), _FALLBACK.search(command)
        name = f"verifier: {script[1] if script else _brief(command)}"
        output = stdout + entry.get("stderr", "") + entry.get("error", "")
        fell_back = fallback is not None and stdout.splitlines()[-1:] == [fallback[1]]
        checks = _checks(stdout)
        passed = entry.get("exit_code") == 0 and not fell_back and all(checks.values())
        failed = ", ".join(check for check, holds in checks.items() if not holds)
        yield _row(name, passed, command, f"False: {failed}\n{output}" if failed else output)


def numbered(rows: Sequence[ItemResult]) -> Iterator[ItemResult]:
    """Tells rows of one name apart."""
    seen: Counter[str] = Counter()
    for row in rows:
        seen[row.name] += 1
        yield row if seen[row.name] == 1 else replace(row, name=f"{row.name} ({seen[row.name]})")


def question_precision(rows: Sequence[ItemResult]) -> float | None:
    """The mean of a dialogue's two verdicts. Graders give 0 for clarification if none was made."""
    scores = {row.name: row.score or 0.0 for row in rows}
    if "judge: trajectory" not in scores:
        return None
    return (scores.get("judge: clarification", 0.0) + scores["judge: trajectory"]) / 2


def _checks(stdout: str) -> dict[str, bool]:
    try:
        printed = json.loads(stdout)
        printed |= printed.get("checks", {})
        return {name: value for name, value in printed.items() if isinstance(value, bool)}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}


def _row(name: str, score: float, description: str, message: str) -> ItemResult:
    description, message = (shorten(text, MAX_NOTE_CHARACTERS) for text in (description, message))
    return ItemResult(name, "completion", 0, "scored", float(score), description, message)


def _brief(text: str) -> str:
    return text if len(text) <= _NAME_CHARACTERS else text[: _NAME_CHARACTERS - 1] + "…"
