"""Checks a service's data against its shape, fills in defaults and normalises spellings."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from pytest_claw.errors import InputError
from pytest_claw.gateway.dates import spell_day, spell_moment
from pytest_claw.gateway.shapes import Shape
from pytest_claw.gateway.values import plain
from pytest_claw.schemas import conform

_TYPES = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
_SEPARATOR = re.compile(r"[,;\n，；、]")
_SPELLERS = {"date": spell_day, "date-time": spell_moment}


def normalise(data: Any, shape: Shape, source: Path | str, where: str = "") -> Any:
    """The data in its normal form, or an InputError that names `source` and the field."""
    return _Normaliser(source).normalise(data, shape, where)


@dataclass
class _Normaliser:
    source: Path | str

    def normalise(self, value: Any, shape: Shape, where: str) -> Any:
        kind = shape.get("type")
        if kind is None:
            return value
        if "default" in shape and (value is None or (value == "" and not _is_free_text(shape))):
            value = shape["default"]
            if value is None:
                return None
        value = _coerce(plain(value), shape)
        # `conform` corrects a spelling or raises. It is slow, so it gets only suspect values.
        if type(value) not in _TYPES[kind] or value not in shape.get("enum", [value]):
            wanted = Literal[tuple(shape["enum"])] if "enum" in shape else _TYPES[kind][-1]
            value = conform(value, wanted, self.source, where)
        if kind == "array":
            return self._list(value, shape, where)
        if "properties" in shape:
            return self._record(value, shape, where)
        if kind == "object":
            entries = shape["additionalProperties"]
            return {key: self.normalise(v, entries, f"{where}.{key}") for key, v in value.items()}
        if "format" in shape:
            return self._date(value, shape, where)
        return int(value) if kind == "integer" else value

    def _record(self, value: dict[str, Any], shape: Shape, where: str) -> dict[str, Any]:
        fields = shape["properties"]
        if not set(shape["required"]) <= value.keys() <= fields.keys():
            wanted = _with_keys(tuple(fields), tuple(shape["required"]))
            value = conform(value, wanted, self.source, where)
        return {
            name: self.normalise(value.get(name), field, f"{where}.{name}".lstrip("."))
            for name, field in fields.items()
        }

    def _list(self, value: list[Any], shape: Shape, where: str) -> list[Any]:
        key, entries, seen = shape.get("unique"), [], set()
        for index, entry in enumerate(value):
            if entry is None or entry == {}:
                continue
            label = entry.get(key, index) if isinstance(entry, dict) else index
            entries.append(self.normalise(entry, shape["items"], f"{where}[{label}]"))
            if key:
                entries[-1][key] = entries[-1][key].strip()
                # Tools find a record whatever the letter case of its id.
                identity = entries[-1][key].casefold()
                if identity in seen:
                    raise InputError(
                        f"{self.source}: `{where}` has the {key} {entries[-1][key]!r} twice. "
                        "Give each record its own."
                    )
                seen.add(identity)
        return entries

    def _date(self, value: str, shape: Shape, where: str) -> str:
        try:
            return _SPELLERS[shape["format"]](value)
        except ValueError as error:
            raise InputError(f"{self.source}: `{where}`: {error}") from None


@cache
def _with_keys(names: tuple[str, ...], required: tuple[str, ...]) -> Any:
    """A type for `conform` that checks a record's keys, and not its values."""
    keys = {name: Any if name in required else NotRequired[Any] for name in names}
    record = TypedDict("record", keys)  # type: ignore[misc]
    return with_config(ConfigDict(extra="forbid"))(record)


def _is_free_text(shape: Shape) -> bool:
    return shape["type"] == "string" and not shape.keys() & {"enum", "format"}


def _coerce(value: Any, shape: Shape) -> Any:
    """Turns a number into text (YAML reads the id 101 as one), and a lone text into a list."""
    # A longer number may be a phone number, whose leading + YAML has dropped.
    if shape["type"] == "string" and type(value) is int and value < 10**6:
        return str(value)
    if shape["type"] == "array" and type(value) is str and not _SEPARATOR.search(value):
        return [value]
    return value
