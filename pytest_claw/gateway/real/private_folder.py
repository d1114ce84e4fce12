"""A real server's private folder: filled from the task's data, and read back as its state."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_claw.errors import InputError, ServiceError, suggest
from pytest_claw.files import read_data, read_text
from pytest_claw.task.contents import Files, content_of, list_files

_JSON = (".json", ".jsonl", ".ndjson")
_SQLITE_HEADER = b"SQLite format 3\0"
_SQLITE_SIDE_FILES = ("-wal", "-shm", "-journal")


@dataclass(frozen=True)
class Seed:
    """The files that each instance starts with. NAME.sql becomes the SQLite database NAME.db."""

    files: Files
    is_one_file: bool = False

    @classmethod
    def at(cls, folder: Path, written: str | None, generated: Mapping[str, bytes]) -> "Seed":
        """The file or folder that a task in `folder` names as `data`."""
        if written is None:
            return cls({})
        name = PurePosixPath(written.replace("\\", "/"))
        path = (folder / name).resolve()
        if path.is_relative_to((folder / "workspace").resolve()):
            raise InputError(f"the agent can read workspace/. Move {written} to data/.")
        if str(name) in generated or path.is_file():
            return cls({name.name: generated.get(str(name), path)}, is_one_file=True)
        # Links are followed, so that no instance writes to the original.
        found = {n: file.resolve() for n, file in list_files(path).items() if file.is_file()}
        made = {n: made for n, made in generated.items() if n.startswith(f"{name}/")}
        if not (path.is_dir() or made):
            present = [f"data/{file.name}" for file in folder.glob("data/*")]
            raise InputError(f"there is no file {written}. {suggest(written, present)}")
        return cls({**found, **{n.removeprefix(f"{name}/"): each for n, each in made.items()}})

    def copy_to(self, folder: Path) -> Path:
        """Returns the copy of what the task named."""
        folder.mkdir()
        for name, source in self.files.items():
            copy = folder / _copy_name(name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            content = content_of(source)
            if name.lower().endswith(".sql"):
                _build_database(copy, name, content)
            else:
                copy.write_bytes(_plain(name, content) if name.lower().endswith(_JSON) else content)
        return self._copy_in(folder)

    def read_state(self, folder: Path) -> Any:
        """The content of the one file, or else of every file by its name."""
        if self.is_one_file:
            return _content(copy) if (copy := self._copy_in(folder)).is_file() else None
        return {
            name: _content(file)
            for name, file in sorted(list_files(folder).items())
            if file.is_file() and not name.endswith(_SQLITE_SIDE_FILES)
        }

    def _copy_in(self, folder: Path) -> Path:
        return folder / _copy_name(next(iter(self.files))) if self.is_one_file else folder


def _copy_name(name: str) -> str:
    return f"{name[:-4]}.db" if name.lower().endswith(".sql") else name


def _plain(name: str, content: bytes) -> bytes:
    """Valid JSON without a BOM. On anything else, a server may fail the agent's every call."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ServiceError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    for skipped, value in enumerate([text] if name.lower().endswith(".json") else text.split("\n")):
        try:
            json.loads(value if value.strip() else "null")
        except json.JSONDecodeError as error:
            where = f"{name}, line {skipped + error.lineno}"
            raise ServiceError(f"{where}: not valid JSON: {error.msg}.") from None
    return text.encode()


def _build_database(path: Path, name: str, script: bytes) -> None:
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA synchronous = OFF")
            database.executescript(script.decode("utf-8-sig"))
    except (sqlite3.Error, ValueError) as error:
        raise ServiceError(f"{name} does not run in SQLite: {error}.") from None


def _content(path: Path) -> Any:
    """A file as JSON values: tables of rows, parsed data, text, or else its hash."""
    with path.open("rb") as file:
        is_database = file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    suffix = path.suffix.lower()
    # The agent may have written the file, so no content may error the trial.
    with suppress(InputError, ValueError, RecursionError, sqlite3.DatabaseError):
        if is_database:
            return _tables(path)
        if suffix in (".json", ".yaml", ".yml"):
            return read_data(path)
        if suffix in (".jsonl", ".ndjson"):
            return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]
    with suppress(InputError):
        return read_text(path)
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def _tables(path: Path) -> dict[str, list[dict[str, Any]]]:
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            # Text that is not UTF-8 would make the state unreadable, and so error the trial.
            database.text_factory = lambda text: text.decode(errors="replace")
            return {name: _rows(database, name) for (name,) in database.execute(listing)}
    except sqlite3.OperationalError as error:
        raise ServiceError(f"The database {path.name} cannot be read: {error}.") from None


def _rows(database: sqlite3.Connection, table: str) -> list[dict[str, Any]]:
    rows = database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
    columns = [column[0] for column in rows.description]
    return [
        {c: v.hex() if isinstance(v, bytes) else v for c, v in zip(columns, row, strict=True)}
        for row in rows
    ]
