"""A tool's description and its reply, for services and system tools alike.

pydantic and jsonschema are slow to start, so each is imported only when a tool first needs it.
"""

import inspect
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from pytest_claw.toolspec.lenient import read_leniently

_JSON_HINTS = (str, int, float, bool, list, dict, NoneType, Any)


class InvalidArguments(Exception):
    """The agent's arguments match the schema, but the parameters' types refuse them."""


@dataclass(frozen=True)
class ToolReply:
    """`body` is a JSON value; `images` are encoded pictures (PNG or JPEG) for the agent to see."""

    body: Any
    status: int = 200
    images: tuple[bytes, ...] = ()
    crash: str | None = None
    """What a real server logged as it failed. The agent is not told."""

    @classmethod
    def error(cls, status: int, message: str) -> "ToolReply":
        return cls({"error": message}, status)


class ToolSpec:
    """What the agent is told about a tool. `parameters` is a JSON Schema."""

    offered = True
    """False for a tool that only graders know of."""

    def __init__(self, name: str, description: str, parameters: dict[str, Any]) -> None:
        self.name, self.description, self.parameters = name, description, parameters

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The tool as the chat-completions API takes it."""
        function = {"name": self.name, "description": self.description}
        return {"type": "function", "function": {**function, "parameters": self.parameters}}

    def read_arguments(self, args: dict[str, Any]) -> dict[str, Any]:
        """The arguments as they were meant: 5 for "5", and no entry for an optional `null`."""
        return dict(read_leniently(args, self.parameters, self.parameters))

    def argument_error(self, args: Any) -> str | None:
        """Why these arguments break the schema, in words for the agent; None if they do not."""
        from jsonschema.exceptions import best_match

        error = best_match(self._validator.iter_errors(args))
        if error is None:
            return None
        # For an optional parameter, report on its real type and not on `null`.
        error = error.context[0] if error.context else error
        return _invalid(error.absolute_path, error.message)

    @cached_property
    def _validator(self) -> Any:
        from jsonschema import Draft202012Validator

        return Draft202012Validator(self.parameters)


class FunctionSpec(ToolSpec):
    """A tool described by a function's docstring and type hints, without its first `skip` ones.

    Raises TypeError for a function that cannot be a tool.
    """

    def __init__(self, name: str, function: Callable[..., Any], skip: int) -> None:
        if not function.__doc__:
            raise TypeError(f"{function.__name__} needs a docstring, which the agent reads")
        if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
            raise TypeError(f"{function.__name__} must be a plain function: no `async`, no `yield`")
        hints = get_type_hints(function, include_extras=True)
        parameters = list(inspect.signature(function).parameters.values())[skip:]
        if untyped := [each.name for each in parameters if each.name not in hints]:
            raise TypeError(f"{function.__name__}: `{untyped[0]}` needs a type hint")
        self.name = name
        self.description = re.sub(r"(?<!\n)\n(?![\n-])", " ", inspect.cleandoc(function.__doc__))
        self._hints = {each.name: hints[each.name] for each in parameters}
        self._defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        self._takes_json = all(map(_is_json, self._hints.values())) and all(
            type(default) in (*_JSON_HINTS, tuple) for default in self._defaults.values()
        )
        if not self._takes_json:
            from pytest_claw.toolspec.parameters import check_types

            # Only such types can lack a schema. That must show now, and not during a trial.
            check_types(function.__name__, self._hints, self._defaults)

    @cached_property
    def parameters(self) -> dict[str, Any]:  # type: ignore[override]
        from pytest_claw.toolspec.parameters import json_schema

        return json_schema(self._adapter)

    def convert(self, args: dict[str, Any]) -> dict[str, Any]:
        """The function's keyword arguments, for `args` that match the schema.

        A function that takes only JSON types gets the values as they came, so 5 stays 5 for a
        `float`. For any other, pydantic builds them, or InvalidArguments says why it cannot.
        """
        args = args | {name: _whole(args[name]) for name in self._with_integers if name in args}
        if self._takes_json:
            return args
        from pydantic import ValidationError

        try:
            return dict(self._adapter.validate_json(json.dumps(args)))
        except ValidationError as error:
            first = error.errors()[0]
            raise InvalidArguments(_invalid(first["loc"], first["msg"])) from None

    @cached_property
    def _adapter(self) -> Any:
        from pytest_claw.toolspec.parameters import adapter_for

        return adapter_for(self._hints, self._defaults)

    @cached_property
    def _with_integers(self) -> list[str]:
        properties = self.parameters["properties"]
        return [name for name, schema in properties.items() if "'integer'" in repr(schema)]


def _is_json(hint: Any) -> bool:
    """Whether JSON values are instances of the type as they are."""
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        return all(map(_is_json, get_type_hints(hint, include_extras=True).values()))
    if origin is Annotated:
        return _is_json(arguments[0]) and all(isinstance(x, str | dict) for x in arguments[1:])
    if origin is Literal:
        return all(type(value) in _JSON_HINTS for value in arguments)
    if origin in (list, dict, Union, UnionType, Required, NotRequired):
        return all(map(_is_json, arguments))
    return hint in _JSON_HINTS


def _whole(value: Any) -> Any:
    """Turns 2.0 into 2. JSON Schema takes it for an integer, but a slice or a range does not."""
    if isinstance(value, list):
        return [_whole(entry) for entry in value]
    if isinstance(value, dict):
        return {key: _whole(entry) for key, entry in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _invalid(path: Iterable[Any], message: str) -> str:
    field = ".".join(map(str, path))
    return f"Invalid arguments: {field + ': ' if field else ''}{message[:500]}"
