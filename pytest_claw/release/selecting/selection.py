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


def scoring_in(*paths: Path | None, protocol: str | None) -> dict[str, Any]:
    """The protocol and threshold, each from the first of the stages' files that has it.

    A file of another protocol than `protocol`, or than an earlier file's, is passed over.
    """
    scoring: dict[str, Any] = {"protocol": protocol} if protocol else {}
    for path in paths:
        found = conform(read_data(path), _Scoring, path) if path and path.is_file() else {}
        if scoring.get("protocol") in (None, found.get("protocol")):
            scoring = {k: found[k] for k in _Scoring.__annotations__ if k in found} | scoring
    return scoring
