"""Reading a workspace from its archive. Nothing is unpacked, so no link can lead to the host."""

import posixpath
import tarfile
from functools import cached_property
from io import BufferedReader
from pathlib import Path

MAX_READ_BYTES = 256 * 2**20
_MAX_LINKS = 40
_COMPARED_BYTES = 2**16  # Per read. Larger reads are slower, since each allocates new memory.


class WorkspaceArchive:
    def __init__(self, archive: Path) -> None:
        self.archive = archive

    @cached_property
    def _content(self) -> BufferedReader:
        return self.archive.open("rb")

    @cached_property
    def _members(self) -> dict[str, tarfile.TarInfo]:
        with tarfile.open(self.archive, "r:", encoding="utf-8") as tar:
            return {posixpath.normpath(member.name): member for member in tar}

    @cached_property
    def _folders(self) -> set[str]:
        folders = {name for name, member in self._members.items() if member.isdir()} | {"."}
        for name in self._members:
            parent = posixpath.dirname(name)
            while parent and parent not in folders:
                folders.add(parent)
                parent = posixpath.dirname(parent)
        return folders

    def paths(self) -> list[str]:
        """The paths of all files and links, without folders."""
        return sorted(name for name, member in self._members.items() if not member.isdir())

    def exists(self, path: str) -> bool:
        return self._resolve(path) in self._folders or self._file(path) is not None

    def size(self, path: str) -> int:
        member = self._file(path)
        return member.size if member else 0

    def read_bytes(self, path: str) -> bytes:
        member = self._file(path)
        if member is None:
            raise FileNotFoundError(f"The workspace has no file {path}")
        if member.size > MAX_READ_BYTES:
            raise OSError(f"{path} is larger than the limit of {MAX_READ_BYTES // 2**20} MiB")
        return self._read(member, 0, member.size)

    def changes_since(self, before: "WorkspaceArchive") -> dict[str, str]:
        if self.archive.samefile(before.archive):
            return {}
        old, new = set(before.paths()), set(self.paths())
        changes = dict.fromkeys(new - old, "added") | dict.fromkeys(old - new, "deleted")
        changes |= {path: "modified" for path in old & new if self._differs(path, before)}
        return dict(sorted(changes.items()))

    def close(self) -> None:
        if "_content" in vars(self):
            self._content.close()

    def _differs(self, path: str, other: "WorkspaceArchive") -> bool:
        ours, theirs = self._member(path), other._member(path)
        if not (ours.isfile() and theirs.isfile()):
            return (ours.type, ours.linkname) != (theirs.type, theirs.linkname)
        if (ours.size, ours.mode & 0o100) != (theirs.size, theirs.mode & 0o100):
            return True
        return any(
            self._read(ours, start, _COMPARED_BYTES) != other._read(theirs, start, _COMPARED_BYTES)
            for start in range(0, ours.size, _COMPARED_BYTES)
        )

    def _member(self, name: str) -> tarfile.TarInfo:
        member = self._members[name]
        if member.islnk():
            return self._members.get(posixpath.normpath(member.linkname), member)
        return member

    def _file(self, path: str) -> tarfile.TarInfo | None:
        name = self._resolve(path)
        if name is None or name not in self._members:
            return None
        member = self._member(name)
        return member if member.isfile() else None

    def _read(self, member: tarfile.TarInfo, start: int, limit: int) -> bytes:
        self._content.seek(member.offset_data + start)
        return self._content.read(min(limit, member.size - start))

    def _resolve(self, path: str) -> str | None:
        """Follows links as the sandbox would; None for a path that ends outside /workspace."""
        ahead = posixpath.join("/workspace", path).split("/")[::-1]
        reached: list[str] = []
        links = 0
        while ahead and links <= _MAX_LINKS:
            part = ahead.pop()
            if part == "..":
                del reached[-1:]
            elif part not in ("", "."):
                reached.append(part)
                inside = reached[0] == "workspace"
                member = self._members.get("/".join(reached[1:])) if inside else None
                if member is not None and member.issym():
                    links += 1
                    reached = [] if member.linkname.startswith("/") else reached[:-1]
                    ahead += member.linkname.split("/")[::-1]
        if ahead or reached[:1] != ["workspace"]:
            return None
        return "/".join(reached[1:]) or "."
