"""For graders: the tables and figures that an agent was asked to write.

A missing or broken file is the agent's failure, so nothing here raises more than a failed assert.
"""

import json
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pytest_claw.spreadsheet import plain_number

if TYPE_CHECKING:
    from pytest_claw.grading.views import Snapshot


def number(value: Any) -> float | None:
    """The one number that a cell or a JSON value holds, such as `-$1,200.50`; else None."""
    found = plain_number(unicodedata.normalize("NFKC", str(value)))
    return None if found is None else float(found)


def near(value: Any, wanted: float, slack: float = 0) -> bool:
    """Whether the value is a number that is at most `slack` away from the wanted one."""
    found = number(value)
    # Rounded, since in floats 30.8 is more than 0.3 away from 30.5.
    return found is not None and round(abs(found - wanted) - slack, 9) <= 0


def read_rows(snapshot: "Snapshot", path: str) -> list[dict[str, str]]:
    """A CSV file's rows, stripped and in lower case, without the empty ones."""
    try:
        lines = snapshot.read_csv(path)
    except OSError:
        return []
    rows = [{k.strip().lower(): v.strip().lower() for k, v in line.items() if k} for line in lines]
    return [row for row in rows if any(row.values())]


def read_object(snapshot: "Snapshot", path: str) -> dict[str, Any]:
    """A JSON file's object, with keys and texts in lower case. Empty if there is none."""
    try:
        found = json.loads(snapshot.read_text(path).lower())
    except (OSError, ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def read_figures(snapshot: "Snapshot", path: str, keys: Iterable[str]) -> dict[str, float]:
    """The numbers under these keys of a JSON file. The item fails unless all are there."""
    written, figures = read_object(snapshot, path), {}
    for key in keys:
        if (figure := number(written.get(key.lower()))) is None:
            raise AssertionError(f"{path} must be a JSON object with a number for {key!r}.")
        figures[key] = figure
    return figures
