"""Families of workflow patterns, as patterns.yaml holds them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, NotRequired, Required

from pydantic import Field

from pytest_claw.errors import InputError
from pytest_claw.files import read_data
from pytest_claw.release.editable import write_yaml
from pytest_claw.release.signals import Signal
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.schemas import Closed, conform
from pytest_claw.spreadsheet import fold
from pytest_claw.task.definition import Surface

KEYWORDS = "keywords"

_Name = Annotated[str, Field(pattern=r"[^\W_]")]
_HEADER = """\
Edit freely: rename, move patterns or signals, or merge families.
A signal that is in no pattern counts for nothing in the later stages.
New tasks start from a family's first pattern, and from a pattern's first signals."""


class _PatternEntry(Closed, total=False):
    name: Required[_Name]
    goal: str
    artifact: str
    surface: Surface
    signals: Required[list[str | float]]


class _FamilyEntry(Closed):
    name: _Name
    labelled_by: NotRequired[str]
    patterns: list[_PatternEntry]


class _PatternsFile(Closed):
    embedding_model: str
    families: list[_FamilyEntry]


@dataclass
class Pattern:
    name: str
    signals: list[Signal]
    goal: str = ""
    artifact: str = ""
    surface: str = "service"


@dataclass
class Family:
    name: str
    patterns: list[Pattern]
    labelled_by: str = KEYWORDS

    @property
    def signals(self) -> list[Signal]:
        return [signal for pattern in self.patterns for signal in pattern.signals]


@dataclass
class Taxonomy:
    embedding_model: str
    families: list[Family]


def slug(text: str, taken: Collection[str] = ()) -> str:
    """A short name that is safe in a path and in `pytest -k`, and that none of `taken` has."""
    stem = "-".join(re.findall(r"[^\W_]+", text.casefold()))[:40].strip("-") or "other"
    used = {fold(name) for name in taken}
    options = (stem, *(f"{stem}-{n}" for n in range(2, len(used) + 2)))
    return next(name for name in options if fold(name) not in used)


def read_taxonomy(snapshot: SignalsFolder) -> Taxonomy:
    path = snapshot.needs(snapshot.patterns_file, "cluster")
    data = conform(read_data(path), _PatternsFile, path)
    signals = {signal.id: signal for signal in snapshot.signals()}
    unplaced = dict(signals)

    def place(written: Sequence[Any]) -> list[Signal]:
        placed = []
        for key in map(str, written):
            if key not in unplaced:
                cause = "appears twice" if key in signals else f"is not in {snapshot.signals_file}"
                raise InputError(f"{path}: the signal {key!r} {cause}.")
            placed.append(unplaced.pop(key))
        return placed

    # Two families of one name are one family, so renaming is a way to merge.
    families: dict[str, Family] = {}
    for entry in data["families"]:
        patterns = [Pattern(**p | {"signals": place(p["signals"])}) for p in entry["patterns"]]
        family = families.setdefault(fold(entry["name"]), Family(**entry | {"patterns": []}))
        family.patterns += [pattern for pattern in patterns if pattern.signals]
    if len(unplaced) == len(signals):
        raise InputError(f"{path}: no pattern has any signals.")
    return Taxonomy(data["embedding_model"], [f for f in families.values() if f.patterns])


def write_taxonomy(snapshot: SignalsFolder, taxonomy: Taxonomy) -> None:
    write_yaml(snapshot.patterns_file, taxonomy_json(taxonomy), _HEADER)


def taxonomy_json(taxonomy: Taxonomy) -> dict[str, Any]:
    data = asdict(taxonomy)
    for family in data["families"]:
        family["patterns"] = family.pop("patterns")
        for pattern in family["patterns"]:
            pattern["signals"] = [signal["id"] for signal in pattern.pop("signals")]
    return data
