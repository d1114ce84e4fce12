"""Checks JSON against the TypedDicts of a provider's SDK, and allows no unknown field.

pydantic checks an `Iterable` only when it is read, and so takes any list for any member of a union.
"""

import types
import typing
from collections.abc import Mapping
from functools import cache
from typing import get_args, get_origin

import typing_extensions
from typing_extensions import is_typeddict


class Invalid(Exception):
    """What the provider would answer with a 400."""


def require(condition, message):
    if not condition:
        raise Invalid(message)


def check(value, shape, where="body"):
    origin, args = get_origin(shape), get_args(shape)
    if origin in (typing.Annotated, typing.Required, typing.NotRequired):
        check(value, args[0], where)
    elif hasattr(shape, "__value__"):
        check(value, shape.__value__, where)
    elif origin in (typing.Union, types.UnionType):
        _check_any_of(value, args, where)
    elif origin in (typing.Literal, typing_extensions.Literal):
        require(value in args, f"{where}: must be one of {args}")
    elif is_typeddict(shape):
        _check_fields(value, _fields(shape), where)
    elif origin and issubclass(origin, Mapping):
        require(isinstance(value, dict), f"{where}: must be an object")
    elif origin:
        require(isinstance(value, list), f"{where}: must be a list")
        for index, entry in enumerate(value):
            check(entry, args[0], f"{where}.{index}")
    elif shape is not typing.Any:
        require(isinstance(value, int | float if shape is float else shape), f"{where}: wrong type")


@cache
def _fields(shape):
    return typing_extensions.get_type_hints(shape, include_extras=True)


def _check_fields(value, fields, where):
    require(isinstance(value, dict), f"{where}: must be an object")
    for name in sorted(value, key=lambda name: name not in ("type", "role")):
        require(name in fields, f"{where}.{name}: Extra inputs are not permitted")
        check(value[name], fields[name], f"{where}.{name}")
    for name, field in fields.items():
        require(
            name in value or get_origin(field) is not typing.Required, f"{where}.{name}: missing"
        )


def _check_any_of(value, shapes, where):
    errors = []
    for shape in shapes:
        try:
            return check(value, shape, where)
        except Invalid as error:
            errors.append(str(error))
    # The member that the value was meant for gets furthest.
    raise Invalid(max(errors, key=lambda e: ("must be one" not in e, e.split(":")[0].count("."))))
