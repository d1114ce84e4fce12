"""Fills a case's cells in for `{{ column }}`, in one pass: a cell is never read as a template."""

import csv
import html
import io
import json
import re
import shlex
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import yaml

from pytest_claw.errors import InputError, TaskError
from pytest_claw.files import MAX_FILE_BYTES, parse_data
from pytest_claw.schemas import Schema, fold_name
from pytest_claw.spreadsheet import separator_of
from pytest_claw.task.cases import Case, CaseFile
from pytest_claw.task.contents import Executable, Files, content_of

_PLACEHOLDER = re.compile(r"""\{\{(?: *["']\{\{["'] *|([^{}]+))\}\}""")
"""Without a group, it is `{{ "{{" }}`, which stands for the braces themselves."""
_JSON_PART = re.compile(r'"(?:[^"\\]|\\.)*+"|\{\{([^{}]+)\}\}')
_SQL_PART = re.compile(r"""'[^']*'|"[^"]*"|--.*|/\*[\s\S]*?\*/|\{\{([^{}]+)\}\}""")
_AS_NUMBER = re.compile(r"\| *number$")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXPANDED = ("mcp", "env", "url", "headers")
"""The settings of a real server in which `${NAME}` is expanded."""
DOLLAR = "${$}"
"""Stands for a dollar sign in those settings."""
_JSON_TYPES: dict[type, str] = {list: "array", dict: "object"}


@dataclass(frozen=True)
class Filler:
    case: Case
    source: Path
    """The file that has the placeholders, for messages."""

    def definition(self, written: dict[str, Any], schema: Schema) -> Any:
        """Fills in a task.yaml. In a real server's settings, a cell is one word and no variable."""
        filled = self.value(written, schema)
        for key, services in _entries(written):
            for name, use in _entries(services) if fold_name(key) == "services" else ():
                for setting, value in _entries(use):
                    if fold_name(setting) in _EXPANDED:
                        is_command = fold_name(setting) == "mcp" and isinstance(value, str)
                        given = _words(value) if is_command else value
                        filled[key][self.text(name)][setting] = self._setting(given)
        return filled

    def _setting(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._setting, value))
        if isinstance(value, dict):
            return {self.text(str(key)): self._setting(entry) for key, entry in value.items()}
        return self.text(value, without_variables) if isinstance(value, str) else value

    def value(self, value: Any, schema: Any) -> Any:
        """Fills in parsed data. A placeholder that is a whole value takes the schema's type."""
        if isinstance(value, str):
            whole = _PLACEHOLDER.fullmatch(value)
            return self._typed(whole[1], schema) if whole and whole[1] else self.text(value)
        if isinstance(value, list):
            items = _member(schema, "array").get("items")
            return [self.value(entry, items) for entry in value]
        if not isinstance(value, dict):
            return value
        filled = {}
        for written, entry in value.items():
            key = self.text(written) if isinstance(written, str) else written
            if key in filled:
                raise InputError(f"{self.case.where}: gives {self.source} the key {key!r} twice.")
            filled[key] = self.value(entry, _entry_schema(_member(schema, "object"), str(key)))
        return filled

    def text(self, text: str, escape: Callable[[str], str] = str) -> str:
        return _PLACEHOLDER.sub(lambda m: escape(self._cell(m[1])) if m[1] else "{{", text)

    def file(self, content: bytes) -> bytes:
        """Fills in a text file. One of a format named here stays valid whatever a cell holds."""
        text, suffix = content.decode(), self.source.suffix.lower()
        if suffix in (".json", ".jsonl", ".ndjson"):
            text = _JSON_PART.sub(self._json_part, text)
        elif suffix == ".sql":
            text = _SQL_PART.sub(self._sql_part, text)
        elif suffix in (".yaml", ".yml"):
            self.value(parse_data(text, self.source, is_json=False), None)  # Names any mistake.
            text = yaml.emit(self._yaml_events(text), allow_unicode=True)
        elif suffix in (".xml", ".html", ".htm", ".svg"):
            text = self.text(text, html.escape)
        elif suffix in (".csv", ".tsv"):
            out, separator = io.StringIO(), separator_of(str(self.source), text)
            out.write("\ufeff" * text.startswith("\ufeff"))
            lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
            rows = csv.reader(lines, delimiter=separator)
            writer = csv.writer(out, delimiter=separator, lineterminator="\n")
            writer.writerows(map(self.text, row) for row in rows)
            text = out.getvalue()
        else:
            text = self.text(text)
        return type(content)(text.encode(errors="backslashreplace"))

    def _yaml_events(self, text: str) -> Iterator[yaml.Event]:
        """Works on events, as loading and dumping turns `1.10` into 1.1 and `no` into false."""
        for event in yaml.parse(text, yaml.CSafeLoader):
            if isinstance(event, yaml.ScalarEvent) and _PLACEHOLDER.search(event.value):
                filled = yaml.safe_dump([self.value(event.value, None)], sort_keys=False)
                # Less the start and end of the stream, the document and the list.
                first, *rest = list(yaml.parse(filled, yaml.CSafeLoader))[3:-3]
                cast(yaml.NodeEvent, first).anchor = event.anchor
                yield from (first, *rest)
            else:
                yield event

    def _json_part(self, part: re.Match[str]) -> str:
        if not part[1]:
            return self.text(part[0], lambda cell: json.dumps(cell, ensure_ascii=False)[1:-1])
        value = self._typed(part[1], None)
        if isinstance(value, str):  # Without quotes around it, it is meant to be no text.
            is_word = value.lower() in ("true", "false", "yes", "no")
            value = self._typed(part[1], {"type": "boolean" if is_word else "number"})
        return json.dumps(value, ensure_ascii=False)

    def _sql_part(self, part: re.Match[str]) -> str:
        if part[1]:  # A column of numbers turns this text into a number.
            cell = self._cell(part[1]).replace("'", "''")
            return f"'{cell}'" if cell else "NULL"
        quote = part[0][0]
        is_comment = quote in "-/"
        return part[0] if is_comment else self.text(part[0], lambda c: c.replace(quote, quote * 2))

    def _column(self, inside: str) -> str:
        column = _AS_NUMBER.sub("", inside.strip()).strip()
        if problem := self.case.file.lacks(column):
            raise InputError(f"{self.source}: {problem} " + """For braces, write {{ '{{' }}.""")
        if self.case.omits(column):
            raise InputError(f"{self.case.where}: lacks {column!r}, which {self.source} uses.")
        return column

    def _number(self, column: str) -> int | float | None:
        try:
            return self.case.number(column)
        except TaskError as error:
            raise InputError(str(error)) from None

    def _cell(self, inside: str) -> str:
        column = self._column(inside)
        if _AS_NUMBER.search(inside.strip()) and (number := self._number(column)) is not None:
            return str(number)
        return self.case.text(column)

    def _typed(self, inside: str, schema: Any) -> Any:
        column = self._column(inside)
        if _AS_NUMBER.search(inside.strip()):
            return self._number(column)
        value, text = self.case[column], self.case.text(column)
        kinds = {each.get("type") for each in _members(schema)} - {None, "null"}
        if not kinds or _JSON_TYPES.get(type(value)) in kinds:
            return value
        if "string" in kinds:
            return text
        if not text.strip():
            return None
        if kinds & {"integer", "number"}:
            return self._number(column)
        if "boolean" in kinds:
            return _BOOLEANS.get(text.strip().lower(), text)
        with suppress(ValueError, RecursionError):
            if text.startswith(("[", "{")):
                return json.loads(text)
        return text  # The check of the data says what is wrong with it.


def templates_among(files: Files, cases: CaseFile) -> dict[str, bytes]:
    """The text files with a placeholder. Other double braces, as in source code, make none."""
    found = {}
    for name, source in files.items():
        status = source.lstat() if isinstance(source, Path) else None
        if status and (not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES):
            continue
        content = content_of(source)
        with suppress(UnicodeDecodeError):
            insides = _PLACEHOLDER.findall(content.decode()) if b"\0" not in content else []
            names = (_AS_NUMBER.sub("", inside.strip()) for inside in insides)
            if any(re.fullmatch(r"[\w -]*", n) or not cases.lacks(n) for n in names):
                found[name] = Executable(content) if status and status.st_mode & 0o100 else content
    return found


def filled_files(templates: Mapping[str, bytes], folder: Path, case: Case) -> dict[str, bytes]:
    return {name: Filler(case, folder / name).file(text) for name, text in templates.items()}


def without_variables(text: str) -> str:
    return text.replace("$", DOLLAR)


def _entries(value: Any) -> list[tuple[str, Any]]:
    pairs = value.items() if isinstance(value, dict) else ()
    return [(key, entry) for key, entry in pairs if isinstance(key, str)]


def _words(command: str) -> str | list[str]:
    """Splits a command before cells are filled in. One word may be an address, and stays text."""
    marks = [found[0] for found in _PLACEHOLDER.finditer(command)]
    with suppress(ValueError):  # It is reported when the server is started.
        words, pending = shlex.split(_PLACEHOLDER.sub("\0", command)), iter(marks)
        if marks and len(words) > 1:
            return [re.sub("\0", lambda _: next(pending, ""), word) for word in words]
    return command


def _members(schema: Any) -> list[Schema]:
    return schema.get("anyOf", [schema]) if isinstance(schema, dict) else []


def _member(schema: Any, kind: str) -> Schema:
    return next((each for each in _members(schema) if each.get("type") == kind), {})


def _entry_schema(schema: Schema, key: str) -> Any:
    known = schema.get("properties", {})
    alike = (entry for name, entry in known.items() if fold_name(name) == fold_name(key))
    return known.get(key) or next(alike, schema.get("additionalProperties"))
