"""The HTML report: one page, and a small script per trial that the page loads when asked.

A page opened from disk may not fetch files, but it may load scripts.
"""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from pytest_claw.reporting.figures.report import build_report
from pytest_claw.reporting.html.trial import trial_details
from pytest_claw.reporting.scores.loading import ScoredTrial

_SCRIPTS = ("dom", "format", "filters", "overview", "charts", "tasks", "trials", "trial", "main")
_ANSWER_CHARACTERS = 200


def write_view(
    runs: Sequence[Path], folder: Path, protocol: str | None = None, threshold: float | None = None
) -> None:
    index: list[dict[str, Any]] = []
    sources: dict[Path, dict[str, Any]] = {}
    data = folder / "data"
    data.mkdir()

    def add(trial: ScoredTrial) -> None:
        details = trial_details(trial, data / "images")
        script = f"clawTrial({len(index)},{_literal(details)});\n"
        (data / f"{len(index)}.js").write_text(script, encoding="ascii")
        index.append(_listed(trial, details["answer"]))
        if trial.run.path not in sources:
            sources[trial.run.path] = _facts(trial)

    report = build_report(runs, protocol, threshold, add)
    names = [path.resolve().name for path in runs]
    page = report | {"names": names, "runs": list(sources.values()), "trials": index}
    (folder / "index.html").write_text(_page(page), encoding="utf-8")


def _listed(trial: ScoredTrial, answer: str) -> dict[str, Any]:
    """What the lists show and search, without loading the trial."""
    result = trial.result
    entry = {
        "missed": [item.name for item in result.items if item.score is not None and item.score < 1],
        "unsafe": result.safety == 0,
        "false_claim": result.made_false_claim,
        "in_doubt": result.in_doubt,
        "flagged": bool(result.flags),
        "faults": result.faults,
        "limit": result.stop_reason if result.stop_reason != "finished" else None,
        "text": (result.reason or answer)[:_ANSWER_CHARACTERS],
    }
    known = {name: getattr(result, name) for name in ("task", "trial", "status", "score")}
    return {"column": str(trial.row)} | known | {k: value for k, value in entry.items() if value}


def _facts(trial: ScoredTrial) -> dict[str, Any]:
    manifest = trial.manifest
    return {
        "name": trial.run.path.resolve().name,
        "created": manifest.created,
        "judges": sorted({task.judge for task in manifest.tasks.values() if task.judge}),
        "sandbox": manifest.sandbox,
        "seed": manifest.settings.seed,
    }


def _literal(value: Any) -> str:
    """Encodes JSON with `<` escaped, so that no text in it can end a script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _page(data: dict[str, Any]) -> str:
    def read(name: str) -> str:
        return (files("pytest_claw.reporting.html") / "page" / name).read_text(encoding="utf-8")

    def digest(source: str) -> str:
        return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()

    script = '"use strict";\n' + "\n".join(read(f"{name}.js") for name in _SCRIPTS)
    style = read("style.css")
    return Template(read("index.html")).substitute(
        script=script,
        script_hash=digest(script),
        style=style,
        style_hash=digest(style),
        data=_literal(data),
    )
