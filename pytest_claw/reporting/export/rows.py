"""Results as flat rows, and trajectories, for other tools."""

import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

from pytest_claw.files import encode_json
from pytest_claw.reporting.conversation import copy_image
from pytest_claw.reporting.export.atif import trajectory
from pytest_claw.reporting.scores.loading import ScoredTrial, load_scores
from pytest_claw.reporting.scores.table import LABELS
from pytest_claw.spreadsheet import csv_text

_TRIAL_FIELDS = (
    *("status", "score", "completion", "safety", "robustness", "reason", "stop_reason"),
    *("turns", "tool_calls", "faults", "rounds", "seconds"),
)
_ITEM_FIELDS = ("kind", "weight", "status", "score", "judged", "description", "message")


def export(runs: Sequence[Path], formats: Collection[str], folder: Path) -> Counter[str]:
    """Writes each trial as it is read. Returns how many entries each file or folder got."""
    with ExitStack() as stack:
        writer = _Writer(folder, formats, stack)
        load_scores(runs, visit=writer.add)
    return writer.written


class _Writer:
    def __init__(self, folder: Path, formats: Collection[str], stack: ExitStack) -> None:
        self.written: Counter[str] = Counter()
        self._folder, self._formats, self._stack = folder, formats, stack
        self._files: dict[str, BinaryIO] = {}

    def add(self, trial: ScoredTrial) -> None:
        result = trial.result
        key = {"run": trial.manifest.id} | result.key._asdict()
        path = self._trajectory(trial) if "atif" in self._formats else None
        self._row("trials", key | _trial_row(trial) | {"trajectory": path})
        for item in result.items:
            fields = {name: getattr(item, name) for name in _ITEM_FIELDS}
            self._row("items", key | {"item": item.name} | fields)

    def _row(self, kind: str, row: dict[str, Any]) -> None:
        for name in (f"{kind}.{suffix}" for suffix in ("csv", "jsonl") if suffix in self._formats):
            if name not in self._files:
                self._files[name] = self._stack.enter_context((self._folder / name).open("wb"))
            if name.endswith(".csv"):
                cells = [json.dumps(v) if isinstance(v, dict) else v for v in row.values()]
                lines = [cells] if self.written[name] else [list(row), cells]
                self._files[name].write(csv_text(lines).encode(errors="backslashreplace"))
            else:
                self._files[name].write(encode_json(row) + b"\n")
            self.written[name] += 1

    def _trajectory(self, trial: ScoredTrial) -> str | None:
        trace = trial.trace()
        if trace is None:
            return None
        folder = self._folder / "trajectories"
        folder.mkdir(exist_ok=True)

        def locate(name: str) -> str | None:
            copied = copy_image(trial.run.images, name, folder / "images")
            return f"images/{name}" if copied else None

        self.written["trajectories"] += 1
        task = re.sub(r"[^A-Za-z0-9_-]+", "-", trial.result.task)[:80]
        name = f"{self.written['trajectories']:05}-{task}-{trial.result.trial}.json"
        (folder / name).write_bytes(_strict_json(trajectory(trial, trace, locate)))
        return f"trajectories/{name}"


def _strict_json(value: Any) -> bytes:
    """Encodes JSON, replacing lone surrogates: models emit them, and other parsers refuse them."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def _trial_row(trial: ScoredTrial) -> dict[str, Any]:
    result, task = trial.result, trial.manifest.tasks[trial.result.task]
    row = {name: getattr(task, name) for name in (*LABELS, "protocol", "threshold")}
    row |= {name: getattr(result, name) for name in _TRIAL_FIELDS}
    usages = {"": result.usage, "judge_": result.judge_usage, "user_": result.user_usage}
    for prefix, usage in usages.items():
        row |= {prefix + name: getattr(usage, name) for name in ("input_tokens", "output_tokens")}
        row[f"{prefix}cost"] = None if usage.unpriced else usage.cost
    partial = any(item.status in ("not judged", "unverified") for item in result.items)
    row |= {"partial": partial, "in_doubt": result.in_doubt, "replayed": result.replayed}
    return row | {"flags": len(result.flags), "metrics": result.metrics}
