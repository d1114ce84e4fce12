"""The tar archives that go into a sandbox and come out of it."""

# Paths are bytes here, which pathlib does not take, since an agent may use any name.
# ruff: noqa: PTH101, PTH115, PTH123

import io
import os
import posixpath
import stat
import tarfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, NamedTuple

from pytest_claw.files import COPY_BYTES
from pytest_claw.sandbox import limits
from pytest_claw.sandbox.streams import chunks

# More is listed than is kept, so that there is a choice of what to keep.
LISTED_ENTRIES = 5 * limits.SNAPSHOT_ENTRIES
LISTED_BYTES = 2**26
_CUT = "The snapshot is incomplete at "
ALL_CUT = _CUT + "/workspace"
_LATEST_TIME = 2**33 - 1


class Entry(NamedTuple):
    path: bytes
    """Relative to /workspace."""
    kind: int
    """The file type bits of its mode."""
    size: int


def choose(listing: Iterable[Entry]) -> tuple[list[bytes], list[str]]:
    """Picks the paths that fit in a snapshot, folders first, and returns notes on the rest.

    Crowded, deep folders and large files are dropped first, so that no cache displaces real work.
    """
    entries: list[Entry] = []
    notes: list[str] = []
    listed = 0
    for entry in listing:
        entries.append(entry)
        listed += len(entry.path)
        if listed >= LISTED_BYTES or len(entries) >= LISTED_ENTRIES:
            notes.append(f"The workspace was not searched past {len(entries):,} entries.")
            notes.append(ALL_CUT)
            break

    ordinary = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)

    def leave_out(unwanted: list[Entry], reason: str) -> None:
        if unwanted:
            example = unwanted[0].path[:100].decode("utf-8", "backslashreplace")
            notes.append(f"Left out of the snapshot: {len(unwanted):,} {reason}, as {example!r}.")
            if unwanted[0].kind in ordinary:
                notes.append(_CUT + _common_folder(unwanted))
            gone = set(unwanted)
            entries[:] = [entry for entry in entries if entry not in gone]

    leave_out([e for e in entries if e.kind not in ordinary], "pipes or sockets")
    leave_out(
        [e for e in entries if _too_deep_or_long(e.path)],
        f"paths of over {limits.SNAPSHOT_DEPTH} levels or {limits.SNAPSHOT_PATH_BYTES:,} bytes",
    )
    _sort_by_worth(entries)
    leave_out(
        entries[limits.SNAPSHOT_ENTRIES :], f"or more entries past {limits.SNAPSHOT_ENTRIES:,}"
    )
    leave_out(_too_large(entries), f"files past {limits.SNAPSHOT_BYTES:,} bytes in all")
    return sorted((e.path for e in entries), key=lambda path: path.split(b"/")), notes


def _sort_by_worth(entries: list[Entry]) -> None:
    """Puts last what is deep, crowded, or one of many files of a kind that are named alike."""

    def kinds(path: bytes) -> tuple[bytes, bytes, bytes]:
        folder = path.rpartition(b"/")[0] + b"/"
        return (
            folder,
            folder + b"*" + posixpath.splitext(path)[1],
            path.translate(None, b"0123456789"),
        )

    alike = Counter(kind for entry in entries for kind in set(kinds(entry.path)))
    entries.sort(key=lambda e: (e.path.count(b"/"), [alike[k] for k in kinds(e.path)], e.path))


def _common_folder(entries: list[Entry]) -> str:
    paths = [b"/workspace/" + entry.path for entry in entries]
    return posixpath.commonpath(paths).decode("utf-8", "backslashreplace")


def folders_cut(notes: Iterable[str]) -> list[str]:
    """The absolute paths under which a snapshot with these notes lacks files that were there."""
    return [note.removeprefix(_CUT) for note in notes if note.startswith(_CUT)]


def _too_deep_or_long(path: bytes) -> bool:
    return path.count(b"/") >= limits.SNAPSHOT_DEPTH or len(path) > limits.SNAPSHOT_PATH_BYTES


def _too_large(entries: list[Entry]) -> list[Entry]:
    files = sorted((e for e in entries if e.kind == stat.S_IFREG), key=lambda e: e.size)
    total = 0
    for index, file in enumerate(files):
        total += file.size
        if total > limits.SNAPSHOT_BYTES:
            return files[index:]
    return []


def pack_folder(folder: bytes, target: IO[bytes]) -> list[str]:
    """Archives a folder that nothing writes to any more. Hard links become separate files."""
    modes: dict[int, int] = {}
    os.chmod(folder, 0o700)
    paths, notes = choose(_walk(folder, modes))
    with tarfile.TarFile(
        None, "w", target, tarfile.GNU_FORMAT, encoding="utf-8", copybufsize=COPY_BYTES
    ) as tar:
        for path in paths:
            _add(tar, folder + b"/" + path, _text(path), modes)
    return notes


def _walk(root: bytes, modes: dict[int, int]) -> Iterator[Entry]:
    """Lists entries breadth first. Makes each readable, and saves its former mode by inode."""
    folders = deque([b""])
    while folders:
        prefix = folders.popleft()
        with os.scandir(root + b"/" + prefix) as children:
            for child in children:
                status = child.stat(follow_symlinks=False)
                entry = Entry(prefix + child.name, stat.S_IFMT(status.st_mode), status.st_size)
                needed = {stat.S_IFDIR: 0o500, stat.S_IFREG: 0o400}.get(entry.kind, 0)
                if status.st_mode & needed != needed:
                    modes[status.st_ino] = status.st_mode
                    os.chmod(child.path, needed)
                if entry.kind == stat.S_IFDIR and not _too_deep_or_long(entry.path):
                    folders.append(entry.path + b"/")
                yield entry


def _add(tar: tarfile.TarFile, source: bytes, name: str, modes: dict[int, int]) -> None:
    status = os.lstat(source)
    member = tarfile.TarInfo(name)
    member.mode = stat.S_IMODE(modes.get(status.st_ino, status.st_mode))
    member.mtime = min(max(int(status.st_mtime), 0), _LATEST_TIME)
    if stat.S_ISREG(status.st_mode):
        member.size = status.st_size
        with open(source, "rb") as content:
            tar.addfile(member, content)
        return
    if stat.S_ISLNK(status.st_mode):
        member.type, member.linkname = tarfile.SYMTYPE, _text(os.readlink(source))
    else:
        member.type = tarfile.DIRTYPE
    tar.addfile(member)


def _text(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")


def is_empty(archive: Path) -> bool:
    with archive.open("rb") as file:
        return file.read(tarfile.RECORDSIZE + 1) == bytes(tarfile.RECORDSIZE)


def stream_files(files: Mapping[str, Path | bytes]) -> Iterator[bytes]:
    """A tar archive of files that anybody may read, without holding it in memory."""
    for name, source in files.items():
        member = tarfile.TarInfo(name)
        member.mode = 0o755 if isinstance(source, Path) and source.stat().st_mode & 0o100 else 0o644
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as content:
            member.size = content.seek(0, os.SEEK_END)
            content.seek(0)
            yield member.tobuf(tarfile.GNU_FORMAT, "utf-8")
            yield from chunks(content)
        yield bytes(-member.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)
