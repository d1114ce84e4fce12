"""The HTML report: one page, and a small script per trial that the page loads when asked.

A page opened from disk may not fetch files, but it may load scripts.
"""

import base64
import hashlib
import json
import zlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from pytest_claw.reporting.html.listing import Entry, entry_of, page_data
from pytest_claw.reporting.html.trial import trial_details
from pytest_claw.reporting.scores.loading import ScoredTrial

_SCRIPTS = (
    *("dom", "format", "data", "filters", "place"),
    *("overview", "causes", "charts", "tasks", "trials"),
    *("trial", "conversation", "files", "rubric", "compare"),
    *("watch", "main"),
)
_STYLES = ("frame", "tables", "charts", "trial")


class ReportWriter:
    def __init__(
        self, runs: Sequence[Path], folder: Path, protocol: str | None, threshold: float | None
    ) -> None:
        self.runs = runs
        self.folder = folder
        self._protocol = protocol
        self._threshold = threshold
        self._data = folder / "data"
        self._data.mkdir()

    def write(self) -> None:
        data = self.page_data()
        (self.folder / "index.html").write_text(page(data), encoding="utf-8")

    def page_data(self) -> dict[str, Any]:
        """Writes the trials' scripts, and returns the data that refers to them."""
        return page_data(self.runs, self._protocol, self._threshold, self.add)

    def add(self, trial: ScoredTrial, status: str) -> Entry:
        result = trial.result
        protocol = self._protocol or trial.manifest.tasks[result.task].protocol
        details = trial_details(trial, protocol, self._data)
        # Named by the trial, so that a page that is open during a rewrite loads no other one.
        key = literal([trial.row, result.task, result.trial])
        name = hashlib.sha256(key.encode()).hexdigest()[:16]
        script = f'clawTrial("{name}",{literal(details)});\n'.encode()
        self.save(self._data / f"{name}.js", script)
        where = {"file": name, "version": zlib.crc32(script)}
        return entry_of(trial, status, details["answer"]) | where

    def save(self, file: Path, content: bytes) -> None:
        file.write_bytes(content)


def literal(value: Any) -> str:
    """Encodes JSON with `<` escaped, so that no text in it can end a script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def page(data: dict[str, Any]) -> str:
    def read(name: str) -> str:
        return (files("pytest_claw.reporting.html") / "page" / name).read_text(encoding="utf-8")

    def digest(source: str) -> str:
        return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()

    script = '"use strict";\n' + "\n".join(read(f"{name}.js") for name in _SCRIPTS)
    style = "\n".join(read(f"{name}.css") for name in _STYLES)
    return Template(read("index.html")).substitute(
        script=script,
        script_hash=digest(script),
        style=style,
        style_hash=digest(style),
        connect="'self'" if data.get("watched") else "'none'",
        data=literal(data),
    )
