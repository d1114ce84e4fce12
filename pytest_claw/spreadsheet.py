"""Reads CSV as spreadsheets save it, and writes CSV that is safe to open in one."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median_high
from typing import Any, NamedTuple

from pytest_claw.errors import InputError
from pytest_claw.files import MAX_FILE_BYTES, read_text

MAX_CELLS = 2_000_000
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
_SWAPPED = str.maketrans(".,", ",.")
_NUMBER = re.compile(
    r"""(?: (?P<sign>[-+]?) [$£€¥]? | [$£€¥] (?P<late_sign>[-+]) ) [ ]?
    (?P<digits> (?: (?: [1-9]\d{0,2} (?:[, ]\d{3})+ | \d+ ) (?:\.\d*)? | \.\d+ ) (?:e[-+]?\d+)? )
    [ ]? [$£€¥%]?""",
    re.VERBOSE | re.IGNORECASE,
)
_FORMULA = r"\s*[=+\-@]|[\t\r]"

csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))


class SheetRow(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    """The column names as written. Compare them through `fold`."""
    rows: list[SheetRow]
    """The non-empty rows below the header, each exactly as wide as the header."""
    separator: str


def fold(name: str) -> str:
    """A column's name without the letter case, spaces and punctuation that people vary."""
    return re.sub(r"[\W_]", "", name).casefold()


def read_sheet(path: Path, key_names: Collection[str]) -> Sheet:
    """The table whose header has a column with one of `key_names`, whatever stands above it."""
    content = read_text(path)
    keys = {fold(name) for name in key_names}
    candidates = [
        (separator, line)
        for separator in _SEPARATORS
        for line in islice(_lines(path, content, separator, strict=False), _ROWS_ABOVE_HEADER)
        if keys & {fold(cell) for cell in line.cells}
    ]
    if not candidates:
        wanted = " or ".join(repr(name) for name in key_names)
        raise InputError(f"{path}: found no header row. It needs a column named {wanted}.")
    # Only the right separator splits the header, and a title has fewer cells than it. The first
    # cell is not counted, since a header may leave it empty.
    separator, header = max(candidates, key=lambda found: sum(map(bool, found[1].cells[1:])))
    rows = [
        line
        for line in _lines(path, content, separator, strict=True)
        if line.number > header.number and line.cells != header.cells
    ]
    return _named_columns(path, header, rows, separator)


def read_records(name: str, content: str, separator: str | None = None) -> list[dict[str, str]]:
    """The rows of a table whose columns are not known, by its header. Cells stay as written."""
    if "\0" in content:
        raise InputError(f"{name} is not text in UTF-8, or in UTF-16 with a byte order mark.")
    separator = separator or separator_of(name, content)
    above, _ = _header(name, content, separator)
    lines = io.StringIO(content).readlines()[above:]
    # After an unclosed quote, this line would end up in a cell together with all that follows.
    reader = csv.DictReader([*lines, "\0"], delimiter=separator, skipinitialspace=True, restval="")
    try:
        rows = list(reader)
    except csv.Error as error:
        raise InputError(f"{name}: not valid CSV: {error}.") from None
    if rows and next(iter(rows[-1].values())) == "\0":
        return rows[:-1]
    if reader.fieldnames != ["\0"]:
        raise InputError(f"{name}: not valid CSV: a quote is never closed.")
    return []


def separator_of(name: str, content: str) -> str:
    return max(_SEPARATORS, key=lambda separator: _header(name, content, separator)[1])


def plain_number(text: str) -> str | None:
    """`-$1,200.50` as `-1200.50`. None unless it is one number, whose decimal sign is a point."""
    text = text.replace("\N{MINUS SIGN}", "-").strip()
    if text.startswith("(") and text.endswith(")"):  # Accountants write negatives in brackets.
        text = f"-{text[1:-1]}"
    if not (found := _NUMBER.fullmatch(text)):
        return None
    return (found["sign"] or found["late_sign"] or "") + re.sub("[, ]", "", found["digits"])


def parse_number(text: str, may_have_decimal_comma: bool) -> int | float:
    """A number as a spreadsheet shows it. Raises ValueError if it is none, or could be two."""
    plain = re.sub(r"\s+", " ", re.sub(r"(?<=\d)[\s'’](?=\d{3}\b)", "", text))
    # 5% may be 5 or 0.05, and 1.2E+11 has lost digits.
    readings = [] if re.search(r"[%eE]|[.,](?!\d)", plain) else [plain, plain.translate(_SWAPPED)]
    found = set(filter(None, map(plain_number, readings)))
    if len(found) > 1 and re.search(r"[$£¥].*,", plain) and not may_have_decimal_comma:
        found = {max(found)}  # Where these signs come first, a comma separates thousands.
    if len(found) > 1 and (may_have_decimal_comma or re.search("[,€]", plain)):
        small, large = sorted(found)
        raise ValueError(
            f"{text!r} can mean {float(small):g} or {large}. Write it with no separator of "
            "thousands, and not with exactly three decimals."
        )
    if not found:
        raise ValueError(f"{text!r} is not a number. Write it as 1234.5, with no unit.")
    number = min(found)  # Of 1.200 and 1200, the one with the point.
    return float(number) if "." in number else int(number)


def _header(name: str, content: str, separator: str) -> tuple[int, tuple[int, int]]:
    """The number of lines above the header, and how well the separator fits the rows below."""
    rows = list(islice(_lines(name, content, separator, strict=False), 2 * _ROWS_ABOVE_HEADER))
    widths = [max(n for n, cell in enumerate(row.cells, 1) if cell) for row in rows]
    usual = median_high(widths or [0])
    # A title is far narrower than the table. A row that starts with a figure is no header.
    index = next((n for n, width in enumerate(widths) if width > usual / 2), 0)
    if index and any(re.fullmatch(r"[-+]?[\d.,]+", cell) for cell in rows[index].cells[:1]):
        index = 0
    if not rows:
        return 0, (0, 0)
    width = len(rows[index].cells)
    fitting = sum(len(row.cells) == width for row in rows[index:]) if widths[index] > 1 else 0
    return rows[index].number - 1 - "".join(rows[index].cells).count("\n"), (fitting, width)


def _lines(path: Path | str, content: str, separator: str, *, strict: bool) -> Iterator[SheetRow]:
    reader = csv.reader(
        io.StringIO(content), delimiter=separator, skipinitialspace=True, strict=strict
    )
    try:
        for cells in reader:
            plain = [re.sub(f"^'(?={_FORMULA})", "", cell.strip()) for cell in cells]
            if any(plain):
                yield SheetRow(reader.line_num, plain)
    except csv.Error as error:
        if strict:
            raise InputError(
                f"{path}, line {reader.line_num}: not valid CSV: {error}. Check its quotes."
            ) from None


def _named_columns(path: Path, header: SheetRow, rows: list[SheetRow], separator: str) -> Sheet:
    named: dict[int, str] = {}
    seen = set()
    for index, name in enumerate(header.cells):
        if name.casefold() in seen:
            raise InputError(f"{path}, line {header.number}: the column {name!r} appears twice.")
        if name:
            named[index] = name
            seen.add(name.casefold())
    for line in rows:
        # A first column without a name holds row numbers, as pandas and R write them.
        for index, cell in enumerate(line.cells[1:], 1):
            if cell and index not in named:
                raise InputError(
                    f"{path}, line {line.number}: {cell[:40]!r} is in column {index + 1}, which "
                    "has no header. Name the column, or quote values that contain the separator."
                )
        # Even if its last cell is empty, the others may have been moved along.
        if len(line.cells) > len(header.cells):
            raise InputError(
                f"{path}, line {line.number}: has more cells than the header. Quote values that "
                f"contain {separator!r}, or remove the one at the end."
            )
    if len(rows) * len(named) > MAX_CELLS:
        raise InputError(f"{path}: more than the limit of {MAX_CELLS:,} cells.")
    whole = [SheetRow(n, [cells[i] if i < len(cells) else "" for i in named]) for n, cells in rows]
    return Sheet(list(named.values()), whole, separator)


def as_text(value: Any) -> Any:
    """Marks text that a spreadsheet would run as a formula. Numbers stay numbers."""
    return f"'{value}" if isinstance(value, str) and re.match(_FORMULA, value) else value


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows([as_text(value) for value in row] for row in rows)
    return out.getvalue()
