"""Copies that hold nothing but JSON values, whatever went in."""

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
    """Puts its JSON form, or else a description, in the place of what JSON cannot hold."""
    return _copy(value, max_depth, set(), _describe)


def json_form(value: Any) -> Any:
    """What a service's author means by a date, a set and the like. Else raises TypeError."""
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
    raise TypeError(f"a {type(value).__name__} has no JSON form")


def _copy(value: Any, room: int, parents: set[int], misfit: Callable[[Any, str], str]) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if value.bit_length() < _MAX_INT_BITS else misfit(value, "too large")
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else misfit(value, "not a finite number")
    if not isinstance(value, dict | list | tuple):
        if misfit is _describe and room:
            with suppress(TypeError, ValueError):
                return _copy(json_form(value), room - 1, parents, misfit)
        return misfit(value, "not a JSON value")
    if not room or id(value) in parents:
        return misfit(value, "nested too deeply")
    parents.add(id(value))
    copy: Any
    if isinstance(value, dict):
        copy = {}
        for key, entry in value.items():
            # Most keys and values are plain text, and sparing them a call halves the cost.
            kept = entry if type(entry) is str else _copy(entry, room - 1, parents, misfit)
            copy[key if type(key) is str else _key(key)] = kept
    else:
        copy = [_copy(entry, room - 1, parents, misfit) for entry in value]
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
