"""The file that `select` writes, and that `accept` and `freeze` read."""

from pathlib import Path

from pytest_claw.files import read_data
from pytest_claw.schemas import conform

_TASKS = {"type": "array", "minItems": 1, "items": {"type": "string"}}
_SCHEMA = {"type": "object", "required": ["tasks"], "properties": {"tasks": _TASKS}}


def selected_tasks(path: Path) -> list[str]:
    return list(dict.fromkeys(conform(read_data(path), _SCHEMA, path)["tasks"]))
