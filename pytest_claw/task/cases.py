"""Reads a task's `cases` file, each row of which becomes a task of its own."""

import ast
import copy
import hashlib
import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from pytest_claw.errors import InputError, TaskError, suggest
from pytest_claw.files import parse_data, read_data, read_text
from pytest_claw.spreadsheet import fold, parse_number, read_sheet
from pytest_claw.user_code import locating_errors

MAX_CASES = 100_000
_MAX_NAME_BYTES = 80
_USUAL_COLUMNS = 100
"""How many of the commonest columns the others are compared with, to bound the time."""
_Row = tuple[str, dict[str, Any], dict[str, Any]]
"""Its place in the file, its values, and the same with each number and boolean as written."""
_fold = lru_cache(maxsize=4096)(fold)


@dataclass(eq=False)
class CaseFile:
    """What the cases of one task folder share."""

    path: Path
    columns: dict[str, str] = field(default_factory=dict)
    """Each name as written, by its folded form."""
    may_have_decimal_commas: bool = False
    loaded: dict[Any, Any] = field(default_factory=dict)
    """The results of `Task.once`."""

    def __deepcopy__(self, memo: object) -> "CaseFile":
        """Each rubric item gets a copy of its task, but loaded services and code stay shared."""
        return self

    def lacks(self, column: str) -> str | None:
        """A message if there is no such column."""
        if _fold(column) in self.columns:
            return None
        return (
            f"{self.path.name} has no column {column!r}. {suggest(column, self.columns.values())}"
        )

    def refuse_unknown_columns(self, code: Path) -> None:
        """Finds a misspelt `case["column"]` in a Python file before the run, and not in it."""
        with locating_errors(code):
            module = ast.parse(code.read_bytes(), str(code))
        for node in ast.walk(module):
            match node:
                case ast.Subscript(ast.Name("case") | ast.Attribute(attr="case"), key) | ast.Call(
                    ast.Attribute(ast.Name("case"), "number" | "text"), [key, *_]
                ):
                    is_optional = False
                case ast.Call(ast.Attribute(ast.Name("case"), "get"), [key, *_]) | ast.Compare(
                    key, [ast.In() | ast.NotIn()], [ast.Name("case")]
                ):
                    is_optional = True  # A grader may serve other files, which have the column.
                case _:
                    continue
            column = key.value if isinstance(key, ast.Constant) else None
            if not (isinstance(column, str) and (problem := self.lacks(column))):
                continue
            if not is_optional or any(_is_misspelling(column, c) for c in self.columns.values()):
                advice = " If it is another column, add it with empty cells." * is_optional
                raise InputError(f"{code}, line {node.lineno}: {problem}{advice}")


class Case(Mapping[str, Any]):
    """One row, by column name in any letter case. The cells of a CSV file are text."""

    __slots__ = ("_values", "_written", "file", "name", "place")

    def __init__(self, file: CaseFile, row: _Row) -> None:
        self.file = file
        self.place, values, written = row
        self._values = {_fold(column): _without_nan(value) for column, value in values.items()}
        self._written = {_fold(column): value for column, value in written.items()}
        if len(self._values) < len(values):
            twice = max(values, key=lambda column: [*map(_fold, values)].count(_fold(column)))
            raise InputError(f"{file.path}: the column {twice!r} appears twice. Rename one.")
        if isinstance(self._values.get("id", []), list | dict) or not self.text("id").strip():
            raise InputError(f"{self.where}: this row has no `id`. Give it one, or remove it.")
        self._values["id"] = self.text("id").strip()
        self.name = _name_for(self._values["id"])
        """The id in a form that suits a file name, a pytest id and `-k`."""

    def __getitem__(self, column: str) -> Any:
        if problem := self.file.lacks(column):
            raise KeyError(problem)
        return copy.deepcopy(self._values.get(_fold(column)))

    def __contains__(self, column: object) -> bool:
        return isinstance(column, str) and self._values.get(_fold(column)) not in (None, "")

    def get(self, column: str, default: Any = None) -> Any:
        return self[column] if column in self else default  # noqa: SIM401

    def __iter__(self) -> Iterator[str]:
        return iter(self.file.columns.values())

    def __len__(self) -> int:
        return len(self.file.columns)

    def __repr__(self) -> str:
        return f"<case {self._values['id']}>"

    @property
    def where(self) -> str:
        return f"{self.file.path}, {self.place}"

    @property
    def content(self) -> list[tuple[str, str, str]]:
        """What to hash: the same wherever the row and its columns stand in the file."""
        return sorted((c, self.text(c), type(value).__name__) for c, value in self._values.items())

    def omits(self, column: str) -> bool:
        return _fold(column) not in self._values

    def text(self, column: str) -> str:
        """The cell as it is written, so that 1.10 does not become 1.1."""
        value, written = self[column], self._written.get(_fold(column))
        if value is None or isinstance(value, str):
            return value or ""
        return written if isinstance(written, str) else json.dumps(value, ensure_ascii=False)

    def number(self, column: str) -> int | float | None:
        """The cell as a number, or None if it is empty. Any other text errors the trial."""
        value = self[column]
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf:
            return value
        text = self.text(column).strip()
        try:
            return parse_number(text, self.file.may_have_decimal_commas) if text else None
        except ValueError as error:
            raise TaskError(f"{self.where}: `{column}`: {error}") from None


def with_case(source: Path, case: Case | None) -> Path | str:
    """Names a file in a message, together with the row that was filled into it."""
    return f"{source}, with {case.file.path.name}, {case.place}" if case else source


def read_cases(path: Path) -> list[Case]:
    file = CaseFile(path)
    cases: dict[str, Case] = {}
    for row in _rows(file):
        file.columns.update({_fold(c): c for c in row[1] if _fold(c) not in file.columns})
        case = Case(file, row)
        # Letter case must not be the only difference, since some file systems ignore it.
        if (first := cases.setdefault(case.name.casefold(), case)) is not case:
            how = "repeats that" if first["id"] == case["id"] else f"is too like {first['id']!r}"
            raise InputError(
                f"{case.where}: the id {case['id']!r} {how} of {first.place}. Give each its own."
            )
        if len(cases) > MAX_CASES:
            raise InputError(f"{path}: more than the limit of {MAX_CASES:,} cases.")
    if not cases:
        raise InputError(f"{path}: has no cases. Add a row.")
    _refuse_misspelt_keys(file, list(cases.values()))
    return list(cases.values())


def _refuse_misspelt_keys(file: CaseFile, cases: Sequence[Case]) -> None:
    """A row may leave a key out, so a misspelt one would count as an empty cell."""
    rows_with: dict[str, set[int]] = defaultdict(set)
    for index, case in enumerate(cases):
        for column in case._values:
            rows_with[file.columns[column]].add(index)
    columns = sorted(rows_with, key=lambda column: -len(rows_with[column]))
    for usual, rare in product(columns[:_USUAL_COLUMNS], columns):
        if rows_with[usual].isdisjoint(rows_with[rare]) and _is_misspelling(usual, rare):
            odd, other = (cases[min(rows_with[key])] for key in (rare, usual))
            raise InputError(
                f"{odd.where}: has {rare!r} where {other.place} has {usual!r}. Spell them alike "
                f"or, if they are two columns, give this row {usual!r} too, as null."
            )


def _is_misspelling(first: str, second: str) -> bool:
    """Whether two names differ by a letter or two, and not by a word as `min_` and `max_` do."""
    ours, theirs = _words(first), _words(second)
    a = "".join(word for word in ours if word not in theirs)
    b = "".join(word for word in theirs if word not in ours)
    if not (a and b):
        return False
    shared = sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
    longest = max(len(a), len(b))
    # Two other letters at the start make another word, as in `unexpected`.
    return shared >= max(longest - (2 if longest > 7 and a[0] == b[0] else 1), 1)


@lru_cache(maxsize=4096)
def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _rows(file: CaseFile) -> Iterator[_Row]:
    path, suffix = file.path, file.path.suffix.lower()
    if suffix in (".csv", ".tsv", ".txt"):
        sheet = read_sheet(path, ["id"])
        file.may_have_decimal_commas = sheet.separator == ";"
        for number, cells in sheet.rows:
            row = dict(zip(sheet.header, cells, strict=True))
            _refuse_footer(row, f"{path}, line {number}")
            yield f"line {number}", row, {}
    elif suffix in (".jsonl", ".ndjson"):
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if line.strip():
                value = parse_data(line, path, is_json=True, first_line=number)
                yield _row(path, f"line {number}", value, json.loads(line, parse_float=str))
    elif suffix in (".yaml", ".yml", ".json"):
        yield from _listed_rows(path)
    else:
        raise InputError(f"{path}: `cases` takes a .csv, .jsonl or .yaml file. Save it as one.")


def _refuse_footer(row: dict[str, str], where: str) -> None:
    """A note or a sum below the table would count as a case."""
    case_id = next(cell for column, cell in row.items() if _fold(column) == "id")
    is_alone = case_id and len(row) > 1 and sum(map(bool, row.values())) == 1
    if is_alone or fold(case_id) in ("total", "totals", "subtotal", "grandtotal"):
        raise InputError(
            f"{where}: {case_id[:40]!r} looks like a note or a sum. Remove the row or, if it is "
            "a case, give it another id and at least one more cell."
        )


class _AsWritten(yaml.CSafeLoader):
    """Reads every single value as text. Unlike YAML's base loader, it follows `<<`."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return node.value
        # YAML reads `{say: Hi, Ann}` as "Hi" and an empty key, and `{n:1}` as such a key too.
        is_in_braces = isinstance(node, yaml.MappingNode) and node.flow_style
        for key, value in node.value if is_in_braces else ():
            if value.value == "" and not value.style:
                raise ValueError(
                    f"line {key.start_mark.line + 1}: {key.value!r} is read as a key with no "
                    "value. Quote text that has a comma, put a space after a colon, or write null."
                )
        return super().construct_object(node, deep)


def _listed_rows(path: Path) -> Iterator[_Row]:
    values, text = read_data(path) or [], read_text(path)
    if not isinstance(values, list):
        raise InputError(f"{path}: must be a list of cases, each with an `id`.")
    if path.suffix.lower() == ".json":
        written = json.loads(text, parse_float=str)
    else:
        try:
            written = yaml.load(text, _AsWritten)
        except ValueError as error:
            raise InputError(f"{path}, {error}") from None
    for index, value in enumerate(values):
        if value not in (None, {}):
            yield _row(path, f"entry {index + 1}", value, written[index])


def _row(path: Path, place: str, values: Any, written: Any) -> _Row:
    if not isinstance(values, dict):
        raise InputError(f"{path}, {place}: a case must be a set of `key: value` entries.")
    if odd := [key for key in values if not isinstance(key, str)]:
        raise InputError(f"{path}, {place}: a key is read as {odd[0]}. Put quotes around it.")
    return place, values, written


def _without_nan(value: Any) -> Any:
    """Python's data tools write NaN for an empty cell."""
    return None if isinstance(value, float) and math.isnan(value) else value


def _name_for(case_id: str) -> str:
    name = re.sub(r"[^\w.+-]+", "-", unicodedata.normalize("NFC", case_id)).strip(".-")
    if name and len(name.encode()) <= _MAX_NAME_BYTES:
        return name
    digest = hashlib.sha256(case_id.encode(errors="backslashreplace")).hexdigest()
    return f"{name[:20]}-{digest[:8]}".lstrip("-")
