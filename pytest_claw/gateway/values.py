"""Deep copies that contain only JSON values."""

import math
import reprlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

MAX_DEPTH = 100
# Python refuses to print whole numbers beyond some 4,300 digits.
_MAX_INT_BITS = 10_000


def strict_copy(value: Any, max_depth: int = MAX_DEPTH) -> Any:
    """Raises ValueError for anything that JSON cannot hold."""
    return _copy(value, max_depth, set(), _refuse)


def lenient_copy(value: Any, max_depth: int = MAX_DEPTH) -> Any:
    """Replaces what JSON cannot hold with its JSON form, or else with a description."""
    return _copy(value, max_depth, set(), _describe)


def plain(value: Any) -> Any:
    """The JSON form of a date or an enum member; any other value as it is."""
    return json_form(value) if isinstance(value, date | Enum) else value


def json_form(value: Any) -> Any:
    """The JSON value for a date, a set, a dataclass and the like. Else raises TypeError."""
    match value:
        case date() | time():
            return value.isoformat()
        case set() | frozenset():
            return sorted(value, key=str)
        case Decimal():
            return float(value)
        case Enum():
            return value.value
        case UUID():
            return str(value)
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if hasattr(type(value), "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    raise TypeError(f"a {type(value).__name__} has no JSON form")


def _copy(
    value: Any, depth_left: int, parents: set[int], on_invalid: Callable[[Any, str], str]
) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if value.bit_length() < _MAX_INT_BITS else on_invalid(value, "too large")
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else on_invalid(value, "not a finite number")
    if not isinstance(value, dict | list | tuple):
        if on_invalid is _describe and depth_left:
            with suppress(TypeError, ValueError):
                return _copy(json_form(value), depth_left - 1, parents, on_invalid)
        return on_invalid(value, "not a JSON value")
    if not depth_left or id(value) in parents:
        return on_invalid(value, "nested too deeply")
    parents.add(id(value))
    copy: Any
    if isinstance(value, dict):
        copy = {}
        for key, entry in value.items():
            # Most keys and values are plain text, and skipping the call for them halves the cost.
            kept = (
                entry if type(entry) is str else _copy(entry, depth_left - 1, parents, on_invalid)
            )
            copy[key if type(key) is str else _key(key)] = kept
    else:
        copy = [_copy(entry, depth_left - 1, parents, on_invalid) for entry in value]
    parents.remove(id(value))
    return copy


def _key(key: Any) -> str:
    if isinstance(key, date):
        return key.isoformat()
    return str.__str__(key) if isinstance(key, str) else _describe(key)


def _describe(value: Any, _reason: str = "") -> str:
    try:
        return reprlib.repr(value)
    except ValueError:
        return f"<{type(value).__name__}>"


def _refuse(value: Any, reason: str) -> str:
    raise ValueError(f"{_describe(value)} is {reason}")
