"""The workspace as the agent left it."""

import csv
import io
import json
from collections.abc import Mapping
from fnmatch import fnmatchcase
from itertools import product
from pathlib import PurePosixPath
from typing import Any

from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.grading.recording import note


class ChangedPaths(list[str]):
    """A list of changed paths. Calling it with a path tells whether anything there changed."""

    def __call__(self, path: str | None = None) -> list[str] | bool:
        if path is None:
            return self
        wanted = PurePosixPath("/workspace", path)
        return any(PurePosixPath("/workspace", each).is_relative_to(wanted) for each in self)


class Snapshot:
    """The agent's final files, by path from /workspace. A link out of it counts as missing."""

    def __init__(self, snapshot: WorkspaceArchive, changes: Mapping[str, str]) -> None:
        self._snapshot = snapshot
        self._changes = changes

    def exists(self, path: str) -> bool:
        found = self._snapshot.exists(str(path))
        note(f"snapshot.exists({path!r})", found)
        return found

    def glob(self, pattern: str = "*") -> list[str]:
        """The files whose path matches; `*` also matches `/`, and `**/` also no folder."""
        first, *rest = str(PurePosixPath(pattern)).removeprefix("/workspace/").split("**/")
        forms = [first + "".join(parts) for parts in product(*((p, f"*/{p}") for p in rest))]
        paths = [p for p in self._snapshot.paths() if any(fnmatchcase(p, form) for form in forms)]
        note(f"snapshot.glob({pattern!r})", paths)
        return paths

    def read_bytes(self, path: str) -> bytes:
        content = self._snapshot.read_bytes(str(path))
        note(f"snapshot: {path}", f"{len(content):,} bytes")
        return content

    def read_text(self, path: str) -> str:
        file = io.BytesIO(self._snapshot.read_bytes(str(path)))
        text = io.TextIOWrapper(file, "utf-8-sig", errors="replace").read()
        note(f"snapshot: {path}", text)
        return text

    def read_json(self, path: str) -> Any:
        return json.loads(self.read_text(path))

    def read_csv(self, path: str, delimiter: str = ",") -> list[dict[str, str]]:
        """One dictionary per row, keyed by the header."""
        lines = io.StringIO(self.read_text(path))
        return list(csv.DictReader(lines, delimiter=delimiter, restval=""))

    @property
    def changed(self) -> ChangedPaths:
        """The files that the agent added, modified or deleted."""
        note("snapshot.changed", dict(self._changes))
        return ChangedPaths(self._changes)

    @property
    def changes(self) -> dict[str, str]:
        """Each changed file, with `added`, `modified` or `deleted`."""
        return {path: self._changes[path] for path in self.changed}
