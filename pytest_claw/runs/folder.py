"""Where each file of a run lives. docs/run-folder.md describes the format."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.images import ImageStore
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.files import write_json
from pytest_claw.runs.journal import JOURNAL, Journal, read_attempts, trace_so_far
from pytest_claw.runs.manifest import FORMAT_VERSION, Manifest
from pytest_claw.runs.result import TrialKey, TrialResult

_DAMAGED = (OSError, ValueError, KeyError, TypeError)


class TrialFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def location(self) -> str:
        """The path to show to the user."""
        return os.path.relpath(self.path)

    @property
    def snapshot(self) -> Path:
        return self.path / "snapshot.tar"

    @property
    def judge_log(self) -> Path:
        return self.path / "judge.jsonl"

    @property
    def own_state(self) -> Path:
        return self.path / "state.json"

    def save_evidence(self, trace: TraceRecord, audit: AuditLog) -> None:
        """Call this after writing the snapshot: `trace.json` marks the evidence as complete."""
        write_json(self.path / "audit.json", audit.to_json())
        write_json(self.path / "trace.json", trace.to_json())
        self.discard_journal()

    def open_journal(self) -> Journal:
        self.path.mkdir(parents=True, exist_ok=True)
        return Journal(self.path)

    def discard_journal(self) -> None:
        (self.path / JOURNAL).unlink(missing_ok=True)

    def discard_evidence(self) -> None:
        (self.path / "trace.json").unlink(missing_ok=True)

    def evidence(self) -> tuple[TraceRecord, AuditLog] | None:
        """The trace and audit log, or None unless all of the evidence was saved."""
        try:
            trace = TraceRecord.from_json(_load(self.path / "trace.json"))
            audit = AuditLog.from_json(_load(self.path / "audit.json"))
        except _DAMAGED:
            return None
        return (trace, audit) if self.snapshot.exists() else None

    def save_unfinished(self, trace: TraceRecord) -> None:
        """Keeps the trace of an agent that an outage cut short. It is never graded."""
        write_json(self.path / "unfinished.json", trace.to_json())

    def unfinished(self) -> TraceRecord | None:
        """The trace so far of a trial that is running, or was cut short by a kill or an outage."""
        try:
            return trace_so_far(read_attempts(self.path)) or TraceRecord.from_json(
                _load(self.path / "unfinished.json")
            )
        except _DAMAGED:
            return None

    def trace(self) -> TraceRecord | None:
        """The trial's trace, even if it is unfinished."""
        evidence = self.evidence()
        return evidence[0] if evidence else self.unfinished()

    def restarted(self) -> bool:
        """Whether an attempt has gone on since the result was saved, as in a resume."""
        try:
            journal, result = ((self.path / name).stat() for name in (JOURNAL, "result.json"))
        except OSError:
            return False
        return journal.st_mtime_ns > result.st_mtime_ns

    def save_result(self, result: TrialResult) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        earlier = self.result() if result.grading > 1 else None
        if earlier and earlier.grading != result.grading:
            write_json(self.path / f"grade-{earlier.grading}.json", earlier.to_json())
        write_json(self.path / "result.json", result.to_json())

    def first_result(self) -> TrialResult | None:
        """The result from before any regrade."""
        try:
            return TrialResult.from_json(_load(self.path / "grade-1.json"))
        except _DAMAGED:
            return self.result()

    def result(self) -> TrialResult | None:
        """The result, or None if it is missing or damaged. A resume then produces it again."""
        try:
            return TrialResult.from_json(_load(self.path / "result.json"))
        except _DAMAGED:
            return None


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.images = ImageStore(path / "images")

    def manifest(self) -> Manifest:
        file = self.path / "run.json"
        if not file.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no run.json.")
        try:
            data = _load(file)
            if data["format"] > FORMAT_VERSION:
                raise InputError(f"{file} has format {data['format']}. Upgrade pytest-claw.")
            return Manifest.from_json(data)
        except _DAMAGED as error:
            raise InputError(f"{file} is damaged: {error!r}.") from None

    def save_manifest(self, manifest: Manifest) -> None:
        write_json(self.path / "run.json", manifest.to_json())

    def save_summary(self, summary: dict[str, Any]) -> None:
        write_json(self.path / "summary.json", summary, indent=2)

    def trial(self, key: TrialKey) -> TrialFolder:
        model, task = _folder_name(key.model), _folder_name(key.task)
        return TrialFolder(self.path / f"trials/{model}/rate-{key.error_rate}/{task}/{key.trial}")

    def results(self, manifest: Manifest) -> Iterator[TrialResult]:
        """The planned trials' results, except those from before the latest regrade."""
        for key in manifest.plan:
            result = self.trial(key).result()
            if result is not None and result.grading == manifest.grading:
                yield result


def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())


@lru_cache(maxsize=4096)
def _folder_name(label: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_.-]+", "-", label).strip(".-")[:80]
    digest = hashlib.sha256(label.encode(errors="backslashreplace")).hexdigest()
    return label if plain == label else f"{plain}-{digest[:8]}"
