"""Serves the run folder to remote workers. `run_folder.py` is the other end."""

import errno
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from pytest_claw.files import encode_json, link_or_copy
from pytest_claw.runs.folder import RunFolder, TrialFolder
from pytest_claw.runs.journal import JOURNAL, RECORDING
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.result import TrialResult

CHUNK_BYTES = 2**20
TRIAL_FILES = (
    JOURNAL,
    RECORDING,
    "unfinished.json",
    "judge.jsonl",
    "state.json",
    "snapshot.tar",
    "audit.json",
    "trace.json",
)
"""In the order of sending: `trace.json` marks the evidence as whole."""
_SHARED = re.compile(r"images/\w{1,64}\.(png|jpg)|workspaces/\w{1,64}\.tar|graders/\w{1,64}\.py")

Key = tuple[str, float, str, int]
Piece = tuple[Key | None, str, int, bytes, bool]
"""A trial (or None for a shared file), a name, an offset, the bytes, and whether they end it."""


class RunFileServer:
    """Reads and writes for workers, which name a planned trial and a file but never a path."""

    def __init__(self, run: RunFolder, manifest: Manifest) -> None:
        self.path = run.path
        self._run = run
        self._tasks = manifest.tasks
        self._planned = {key: key for key in manifest.plan}
        self._unfinished: defaultdict[str, set[Path]] = defaultdict(set)

    def serve(self, worker: str, name: str, *arguments: Any) -> Any:
        match name, arguments:
            case "lacks", (names,):
                return [each for each in names if not self._file(None, each).exists()]
            case "write", (pieces,):
                for piece in pieces:
                    self._write(worker, *piece)
            case "append_to_journal", (key, content):
                with self._prepared(key, JOURNAL).open("ab") as journal:
                    journal.write(content)
            case "keep_untouched", (key,):
                link_or_copy(self._workspace(key), self._prepared(key, "snapshot.tar"))
            case "save_result", (content,):
                result = TrialResult.from_json(json.loads(content))
                self._trial(result.key).save_result(result)
            case "discard_evidence", (key,):
                self._trial(key).discard_evidence()
            case "result", (key,):
                saved = self._trial(key).result()
                return saved and encode_json(saved.to_json())
            case "files", (key,):
                return self._files(key)
            case "read", (key, file, offset):
                with self._file(key, file).open("rb") as opened:
                    opened.seek(offset)
                    return opened.read(CHUNK_BYTES)
            case _:
                raise OSError(errno.EINVAL, f"The controller knows no request {name!r}")
        return None

    def forget(self, worker: str) -> None:
        """Removes what a worker that has gone was still sending."""
        for scratch in self._unfinished.pop(worker, ()):
            scratch.unlink(missing_ok=True)

    def _write(
        self, worker: str, key: Key | None, name: str, offset: int, content: bytes, last: bool
    ) -> None:
        file = self._file(key, name) if offset else self._prepared(key, name)
        scratch = file.with_name(f".{file.name}.{worker}.part")
        self._unfinished[worker].add(scratch)
        with scratch.open("ab" if offset else "wb") as opened:
            if opened.tell() != offset:
                raise OSError(errno.EINVAL, f"A piece of {name} is missing")
            opened.write(content)
        if last:
            # Another worker may have been quicker, and snapshots may link to its copy by now.
            if key is None and file.exists():
                scratch.unlink()
            else:
                scratch.replace(file)
            if key and name == "trace.json":
                self._trial(key).discard_journal()
            self._unfinished[worker].remove(scratch)

    def _prepared(self, key: Key | None, name: str) -> Path:
        file = self._file(key, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        if key and name == "snapshot.tar":
            self._trial(key).discard_evidence()
        return file

    def _files(self, key: Key) -> dict[str, bool]:
        """The files that a trial has, and whether each is only the starting workspace."""
        files = filter(Path.is_file, (self._file(key, name) for name in TRIAL_FILES))
        return {file.name: is_same_file(file, self._workspace(key)) for file in files}

    def _file(self, key: Key | None, name: str) -> Path:
        if key is None and _SHARED.fullmatch(name):
            return self.path / name
        if key is not None and name in TRIAL_FILES:
            return self._trial(key).path / name
        raise OSError(errno.EINVAL, f"{name!r} is no file of a run folder")

    def _trial(self, key: Any) -> TrialFolder:
        if key not in self._planned:
            raise OSError(errno.EINVAL, f"{key!r} is no trial of this run")
        return self._run.trial(self._planned[key])

    def _workspace(self, key: Any) -> Path:
        self._trial(key)
        return self.path / self._tasks[self._planned[key].task].workspace_file


def is_same_file(one: Path, other: Path) -> bool:
    return other.exists() and one.samefile(other)
