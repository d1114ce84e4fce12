"""Reads a column of amounts, as spreadsheets write them in any country."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from pytest_claw.errors import InputError


def read_amounts(path: Path, cells: Mapping[int, str], *, whole: bool = False) -> list[float]:
    """Parses `cells`, keyed by line. The whole column decides if `1,234` has a decimal comma.

    `whole` says that the column counts things, which settles it where nothing else does.
    """
    point, comma = ({line: _amount(text, mark) for line, text in cells.items()} for mark in ".,")
    readings = [
        [value for value in reading.values() if value is not None]
        for reading in (point, comma)
        if None not in reading.values()
    ]
    if not readings:
        unread = [line for line in cells if point[line] is None]
        line = next((line for line in unread if comma[line] is None), unread[0])
        raise InputError(
            f"{path}, line {line}: {cells[line][:40]!r} is not an amount. Write a number of 0 or "
            "more, with the same decimal mark as the other rows."
        )
    if whole:
        readings = [r for r in readings if all(value.is_integer() for value in r)] or readings
    if readings[0] != readings[-1]:
        line = next(line for line in cells if point[line] != comma[line])
        raise InputError(
            f"{path}, line {line}: {cells[line]!r} can mean {point[line]:g} or {comma[line]:g}. "
            "Write it without a thousands separator, or with more or fewer decimals."
        )
    return readings[0]


def _amount(text: str, decimal_mark: str) -> float | None:
    separator = rf"[{',' if decimal_mark == '.' else '.'}\s'’]"
    match = re.fullmatch(
        rf"\+?(\d*|[1-9]\d{{0,2}}(?:{separator}\d{{2,3}})*{separator}\d{{3}})"
        rf"(?:[{decimal_mark}](\d*))?(e[-+]?\d{{1,3}})?\s*(%?)",
        text,
        re.IGNORECASE,
    )
    if not match or not (match[1] or match[2]):
        return None
    digits = re.sub(separator, "", match[1])
    value = float(f"{digits}.{match[2] or 0}{match[3] or ''}") / (100 if match[4] else 1)
    return value if math.isfinite(value) else None
