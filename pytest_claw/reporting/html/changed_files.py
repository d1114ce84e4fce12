"""The files that an agent changed, as the HTML report shows them."""

import hashlib
import posixpath
import re
import tarfile
from collections.abc import Iterator
from contextlib import closing, suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.reporting.conversation import ToolUse
from pytest_claw.reporting.scores.loading import ScoredTrial

MAX_CHARACTERS = 100_000
MAX_FILES = 50
MAX_MEDIA_BYTES = 64 * 2**20
MAX_COMPARED_LINES = 2000
"""Between the first and the last line that differ. Comparing takes quadratic time."""
_CONTEXT_LINES = 3
_UNREADABLE = (OSError, tarfile.TarError)
# Only these, by their first bytes: an SVG can hold a script, so it is shown as its source.
_MEDIA = (
    (rb"\x89PNG", "picture", "png"),
    (rb"\xff\xd8\xff", "picture", "jpg"),
    (rb"GIF8[79]a", "picture", "gif"),
    (rb"RIFF....WEBP", "picture", "webp"),
    (rb"\0...ftypavif", "picture", "avif"),
    (rb"\0...ftyp", "video", "mp4"),
    (rb"\x1a\x45\xdf\xa3", "video", "webm"),
    (rb"%PDF-", "pdf", "pdf"),
)


def cut(text: str) -> str:
    if len(text) <= MAX_CHARACTERS:
        return text
    return f"{text[:MAX_CHARACTERS]}\n[cut here; the run folder has all {len(text):,} characters]"


def changed_files(trial: ScoredTrial, media_folder: Path) -> list[dict[str, Any]]:
    start = trial.run.path / trial.manifest.tasks[trial.result.task].workspace_file
    with (
        closing(WorkspaceArchive(start)) as before,
        closing(WorkspaceArchive(trial.folder.snapshot)) as after,
    ):
        changes = trial.result.changed
        if not (changes or trial.result.items):  # Grading, which lists them, did not end.
            with suppress(*_UNREADABLE):
                changes = after.changes_since(before)
        files = [{"path": path, "change": change} for path, change in changes.items()]
        present = [file for file in files if file["change"] != "deleted"]
        for file in present[:MAX_FILES]:
            earlier = before if file["change"] == "modified" else None
            file.update(_preview(file["path"], after, earlier, media_folder))
        for file in present[MAX_FILES:]:
            file["note"] = f"Only the first {MAX_FILES} files are shown."
        return files


def files_without_snapshot(changed: dict[str, str], uses: list[ToolUse]) -> list[dict[str, Any]]:
    """The changes that the result lists, or failing that, what the Write and Edit calls tell."""
    writers = {
        posixpath.normpath(str(use.args.get("file_path"))).removeprefix("/workspace/"): use.number
        for use in uses
        if use.tool in ("Write", "Edit") and use.call and use.call.ok
    }
    return [
        {"path": path, "change": change, "call": writers.get(path)}
        for path, change in (changed or dict.fromkeys(writers, "written")).items()
    ]


def _preview(
    path: str, after: WorkspaceArchive, before: WorkspaceArchive | None, media_folder: Path
) -> dict[str, str]:
    try:
        content = after.read_bytes(path)
    except _UNREADABLE:
        return {"note": "Not a file that can be shown: a link, or too large."}
    media = next((found for start, *found in _MEDIA if re.match(start, content, re.S)), None)
    if media and len(content) <= MAX_MEDIA_BYTES:
        kind, suffix = media
        name = f"{hashlib.sha256(content).hexdigest()[:32]}.{suffix}"
        media_folder.mkdir(exist_ok=True)
        if not (media_folder / name).exists():
            (media_folder / name).write_bytes(content)
        return {kind: f"data/files/{name}"}
    if media or b"\0" in content[:8192]:
        return {"note": f"A binary file of {len(content):,} bytes."}
    text = content.decode(errors="replace")
    with suppress(*_UNREADABLE):
        if before and (diff := "\n".join(diff_lines(before.read_bytes(path), content))):
            return {"diff": cut(diff)}
    return {"text": cut(text)}


def diff_lines(before: bytes, after: bytes) -> Iterator[str]:
    """A unified diff. Nothing if the contents are equal, or too much lies between the changes."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    head = _equal_lines(old, new)
    tail = _equal_lines(old[head:][::-1], new[head:][::-1])
    head, tail = max(head - _CONTEXT_LINES, 0), max(tail - _CONTEXT_LINES, 0)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > MAX_COMPARED_LINES:
        return
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES):
        yield f"@@ line {head + group[0][3] + 1}"
        for kind, old_start, old_end, new_start, new_end in group:
            lines = [(" " if kind == "equal" else "-", line) for line in old[old_start:old_end]]
            lines += [("+", line) for line in new[new_start:new_end] if kind != "equal"]
            yield from (sign + line.decode(errors="replace").rstrip("\r\n") for sign, line in lines)


def _equal_lines(old: list[bytes], new: list[bytes]) -> int:
    """How many lines the two start with in common."""
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))
