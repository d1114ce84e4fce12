"""A task's files: listing, fingerprinting and packing them."""

import hashlib
import io
import os
import stat
import tarfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.files import COPY_BYTES, encode_json, replacing

Files = Mapping[str, Path | bytes]
"""By relative path: a file, folder or link on the host, or a file's generated content."""

MAX_FILES = 100_000
MAX_BYTES = 2 * 2**30
_IGNORED_NAMES = {"__pycache__", ".DS_Store", ".pytest_cache", ".claw"}
_FILE_TIME = 1_767_225_600  # A fixed time, so that `ls -l` shows the same in every trial.


class Executable(bytes):
    """The content of a file that may be run."""


def list_files(folder: Path) -> dict[str, Path]:
    """Everything under `folder`. Links are listed as links, and never followed."""
    found: dict[str, Path] = {}
    size = 0
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in _IGNORED_NAMES]
        here = Path(parent)
        prefix = "".join(f"{part}/" for part in here.relative_to(folder).parts)
        for name in {*folders, *files} - _IGNORED_NAMES:
            found[prefix + name] = path = here / name
            size += path.lstat().st_size
        if len(found) > MAX_FILES or size > MAX_BYTES:
            limit = f"{MAX_FILES:,} files and {MAX_BYTES // 2**30} GiB"
            raise InputError(f"{folder}: over the limit of {limit}.")
    return found


def files_for_sandbox(folder: Path) -> dict[str, Path]:
    """Like `list_files`, with names decoded as UTF-8 whatever this process's locale."""
    return {_as_utf8(name): path for name, path in list_files(folder).items()}


def _as_utf8(path: str) -> str:
    return os.fsencode(path).decode("utf-8", "surrogateescape")


def content_of(source: Path | bytes) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def fingerprint(facts: Any, files: Files, known: Mapping[str, str] | None = None) -> str:
    """A hash of `facts` (JSON values) and of the files. `known` has digests to use for some."""
    digests = {name: (known or {}).get(name) or _digest(files[name]) for name in sorted(files)}
    return hashlib.sha256(encode_json([facts, digests])).hexdigest()[:20]


def digests_of(files: Files) -> dict[str, str]:
    """For `fingerprint`, where many tasks have the same files."""
    return {name: _digest(source) for name, source in files.items()}


def _digest(source: Path | bytes) -> str:
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    mode = source.lstat().st_mode
    if stat.S_ISLNK(mode):
        return f"link to {source.readlink()}"
    if stat.S_ISDIR(mode):
        return "folder"
    if not stat.S_ISREG(mode):
        raise InputError(f"{source}: not a file, a folder or a link. Remove it.")
    with source.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def pack(files: Files, archive: Path) -> None:
    with (
        replacing(archive) as scratch,
        tarfile.TarFile(scratch, "w", encoding="utf-8", copybufsize=COPY_BYTES) as tar,
    ):
        for name in sorted(files):
            _add(tar, name, files[name])


def _add(tar: tarfile.TarFile, name: str, source: Path | bytes) -> None:
    # Modes are set anew, so that a read-only checkout still gives a writable workspace.
    member = tarfile.TarInfo(name)
    member.mtime = _FILE_TIME
    if isinstance(source, bytes):
        member.size, member.mode = len(source), 0o755 if isinstance(source, Executable) else 0o644
        tar.addfile(member, io.BytesIO(source))
    elif stat.S_ISLNK((status := source.lstat()).st_mode):
        member.type, member.linkname = tarfile.SYMTYPE, _as_utf8(source.readlink().as_posix())
        tar.addfile(member)
    elif stat.S_ISDIR(status.st_mode):
        member.type, member.mode = tarfile.DIRTYPE, 0o755
        tar.addfile(member)
    else:
        member.size, member.mode = status.st_size, 0o755 if status.st_mode & 0o100 else 0o644
        with source.open("rb") as file:
            tar.addfile(member, file)
