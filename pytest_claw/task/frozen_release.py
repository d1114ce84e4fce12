"""A frozen release's manifest, and checking the files against it. Every run imports this."""

import hashlib
import os
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.files import encode_json, read_data
from pytest_claw.protocols import PROTOCOLS, ScoringProtocol
from pytest_claw.task.contents import list_files

MANIFEST = "claw-release.json"
FORMAT_VERSION = 2
PARTS = ("tasks", "services", "signals")
_SHOWN = 5


@dataclass(frozen=True)
class Release:
    name: str
    date: str
    tasks: list[str]
    files: dict[str, str]
    """Each file's SHA-256, or a link's target, by its path in the release."""
    executable: list[str]
    format: int = FORMAT_VERSION
    protocol: str | None = None
    """Format 1 has neither this nor the fields below."""
    threshold: float | None = None
    trials: int | None = None
    anchors: dict[str, str] | None = None
    """The tasks that were kept from an earlier release, each with that release's id."""

    @cached_property
    def hash(self) -> str:
        recorded = {key: value for key, value in asdict(self).items() if value is not None}
        content = recorded | {"files": sorted(self.files.items())}
        return hashlib.sha256(encode_json(content)).hexdigest()[:16]

    @property
    def id(self) -> str:
        return f"{self.name}@{self.hash}"

    @cached_property
    def scoring(self) -> ScoringProtocol | None:
        if self.protocol is None or self.threshold is None or self.trials is None:
            return None
        return replace(PROTOCOLS[self.protocol], threshold=self.threshold, trials=self.trials)


def release_of(task_folder: Path) -> str | None:
    """`name@hash` of the task's release, if any. Raises InputError if the release has changed."""
    root = _root_above(task_folder.resolve().parent)
    return None if root is None else verified(root).id


def scoring_of(task_folder: Path) -> ScoringProtocol | None:
    """The protocol, threshold and trials that the task's release records, if any."""
    root = _root_above(task_folder.resolve().parent)
    try:
        return None if root is None else _read_once(root).scoring
    except InputError:
        return None  # `release_of` reports it, if the task is among those selected.


@cache
def _root_above(folder: Path) -> Path | None:
    if folder.name == "tasks" and (folder.parent / MANIFEST).is_file():
        return folder.parent
    return None if folder == folder.parent else _root_above(folder.parent)


@cache
def verified(root: Path) -> Release:
    """Reads a release. Raises InputError if it has changed."""
    release = read_release(root)
    if changes := changes_in(root, release):
        listed = [f"{root / name} {change}" for name, change in changes.items()][:_SHOWN]
        more = f", and {len(changes) - _SHOWN} more" if len(changes) > _SHOWN else ""
        raise InputError(
            f"The release {release.name} is not as it was frozen: {'; '.join(listed)}{more}. "
            "Restore it, or freeze the new state as another release."
        )
    return release


def read_release(root: Path) -> Release:
    path = root / MANIFEST
    if not path.is_file():
        raise InputError(f"{root}: not a release, since it has no {MANIFEST}.")
    data = read_data(path)
    try:
        if data["format"] > FORMAT_VERSION:
            raise InputError(f"{path}: written by a newer pytest-claw. Upgrade to read it.")
        recorded = data.pop("hash")
        release = Release(**data)
        intact = release.hash == recorded
    except (AttributeError, KeyError, TypeError):
        intact = False
    if not intact:
        raise InputError(f"{path}: has changed since the release was frozen. Restore it.")
    return release


_read_once = cache(read_release)


def changes_in(root: Path, release: Release) -> dict[str, str]:
    """Each file that differs from the manifest, and how it differs."""
    found = digests(root)
    changes = {}
    for name in sorted(found.keys() | release.files.keys()):
        if name not in found:
            changes[name] = "is missing"
        elif name not in release.files:
            changes[name] = "was added"
        elif found[name] != release.files[name]:
            changes[name] = "has changed"
    for name in release.executable:
        if name not in changes and os.name == "posix" and not is_executable(root / name):
            changes[name] = "is no longer executable"
    return changes


def digests(root: Path) -> dict[str, str]:
    """Hashes each file that can change a score. Skips folders, since Git keeps no empty ones."""
    paths = [root / part / name for part in PARTS for name in list_files(root / part)]
    paths += root.glob("conftest.py")
    files = sorted(path for path in paths if path.is_symlink() or not path.is_dir())
    return {path.relative_to(root).as_posix(): _digest(path) for path in files}


def is_executable(path: Path) -> bool:
    return not path.is_symlink() and bool(path.stat().st_mode & 0o100)


def _digest(path: Path) -> str:
    if path.is_symlink():
        return f"link to {path.readlink().as_posix()}"
    if not path.is_file():
        return "not a regular file"
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
