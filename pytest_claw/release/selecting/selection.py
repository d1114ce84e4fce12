"""The file that `select` writes, and that `accept` and `freeze` read."""

from pathlib import Path
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from pytest_claw.files import read_data
from pytest_claw.schemas import conform


class _Selection(TypedDict):
    tasks: Annotated[list[str], Field(min_length=1)]


def selected_tasks(path: Path) -> list[str]:
    return list(dict.fromkeys(conform(read_data(path), _Selection, path)["tasks"]))
