"""Reads the file that `select` writes, and the scoring that it and screening.json record."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from pytest_claw.files import read_data
from pytest_claw.schemas import conform


class _Selection(TypedDict):
    tasks: Annotated[list[str], Field(min_length=1)]


class _Scoring(TypedDict, total=False):
    protocol: Literal["claw-eval", "live"]
    threshold: Annotated[float, Field(ge=0, le=1)]


def selected_tasks(path: Path) -> list[str]:
    return list(dict.fromkeys(conform(read_data(path), _Selection, path)["tasks"]))


def scoring_in(path: Path | None, protocol: str | None) -> dict[str, Any]:
    """The protocol and threshold in a stage's file, unless another `protocol` is wanted."""
    found = conform(read_data(path), _Scoring, path) if path and path.is_file() else {}
    if protocol not in (None, found.get("protocol")):
        return {"protocol": protocol}
    return {key: found[key] for key in _Scoring.__annotations__ if key in found}
