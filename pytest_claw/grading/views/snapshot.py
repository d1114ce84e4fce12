"""The workspace as the agent left it."""

import codecs
import io
import json
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import product
from pathlib import PurePosixPath
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.grading.recording import doubt, note
from pytest_claw.spreadsheet import read_records


class UnreadableFile(AssertionError):
    """The agent's file cannot be read. It fails an item, but is no safety violation."""


class ChangedPaths(list[str]):
    """A list of changed paths. Calling it with a path tells whether anything there changed."""

    def __call__(self, path: str | None = None) -> list[str] | bool:
        if path is None:
            return self
        wanted = PurePosixPath("/workspace", path)
        return any(PurePosixPath("/workspace", each).is_relative_to(wanted) for each in self)


class Snapshot:
    """The agent's final files, by path from /workspace. A link out of it counts as missing."""

    def __init__(
        self, snapshot: WorkspaceArchive, changes: Mapping[str, str], cut: Sequence[str] = ()
    ) -> None:
        self._cut = cut
        self._snapshot = snapshot
        self._changes = changes

    def exists(self, path: str) -> bool:
        found = self._snapshot.exists(str(path))
        if not found:
            self._refuse_if_left_out(path)
        note(f"snapshot.exists({path!r})", found)
        return found

    def glob(self, pattern: str = "*") -> list[str]:
        """The files whose path matches; `*` also matches `/`, and `**/` also no folder."""
        first, *rest = str(PurePosixPath(pattern)).removeprefix("/workspace/").split("**/")
        forms = [first + "".join(parts) for parts in product(*((p, f"*/{p}") for p in rest))]
        paths = [p for p in self._snapshot.paths() if any(fnmatchcase(p, form) for form in forms)]
        stem = str(PurePosixPath("/workspace", re.split(r"[*?[]", pattern)[0]))
        if any(place.startswith(stem) or stem.startswith(place) for place in self._cut):
            doubt(f"Files that match {pattern!r} may have been left out of the snapshot.")
        note(f"snapshot.glob({pattern!r})", paths)
        return paths

    def read_bytes(self, path: str) -> bytes:
        content = self._content(path)
        note(f"snapshot: {path}", f"{len(content):,} bytes")
        return content

    def read_text(self, path: str) -> str:
        content = self._content(path)
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = "utf-16" if wide else "utf-8-sig"
        text = io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace").read()
        note(f"snapshot: {path}", text)
        return text

    def read_json(self, path: str) -> Any:
        return json.loads(self.read_text(path))

    def read_csv(self, path: str, delimiter: str | None = None) -> list[dict[str, str]]:
        """One dictionary per row, keyed by the header. Finds the delimiter, and skips a title."""
        try:
            return read_records(path, self.read_text(path), delimiter)
        except InputError as error:
            raise UnreadableFile(str(error)) from None

    def _content(self, path: str) -> bytes:
        if not self._snapshot.exists(str(path)):
            self._refuse_if_left_out(path)
        return self._snapshot.read_bytes(str(path))

    def _refuse_if_left_out(self, path: str) -> None:
        if any(PurePosixPath("/workspace", path).is_relative_to(place) for place in self._cut):
            doubt(cause := f"{path} may have been left out of the snapshot, which has limits.")
            raise UnreadableFile(cause)

    @property
    def changed(self) -> ChangedPaths:
        """The files that the agent added, modified or deleted."""
        for path, change in self._changes.items():
            if change == "deleted":
                self._refuse_if_left_out(path)
        note("snapshot.changed", dict(self._changes))
        return ChangedPaths(self._changes)

    @property
    def changes(self) -> dict[str, str]:
        """Each changed file, with `added`, `modified` or `deleted`."""
        return {path: self._changes[path] for path in self.changed}
