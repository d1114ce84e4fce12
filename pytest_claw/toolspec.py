"""What an agent is told about a tool, and what a tool answers: for services and system tools."""

import inspect
import re
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

_JSON_TYPES = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    type(None): "null",
}


@dataclass(frozen=True)
class ToolReply:
    """`body` is a JSON value; `images` are encoded pictures (PNG or JPEG) for the agent to see."""

    body: Any
    status: int = 200
    images: tuple[bytes, ...] = ()

    @classmethod
    def error(cls, status: int, message: str) -> "ToolReply":
        return cls({"error": message}, status)


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]

    @classmethod
    def from_function(cls, name: str, function: Callable[..., Any], ours: int = 1) -> "ToolSpec":
        """From the docstring and type hints. The first `ours` parameters are not the agent's.

        `Annotated[str, "text"]` describes a parameter, and `Annotated[int, {"minimum": 1}]` adds
        schema keywords; `| None` goes inside the brackets, or early Python 3.11 and 3.12 fail.
        Raises TypeError for a function that cannot be a tool.
        """
        if not function.__doc__:
            raise TypeError(f"{function.__name__} needs a docstring, which the agent reads")
        if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
            raise TypeError(f"{function.__name__} must be a plain function: no `async`, no `yield`")
        hints = typing.get_type_hints(function, include_extras=True)
        properties, required = {}, []
        for parameter in list(inspect.signature(function).parameters.values())[ours:]:
            if parameter.name not in hints:
                raise TypeError(f"{function.__name__}: `{parameter.name}` needs a type hint")
            properties[parameter.name] = schema_of(hints[parameter.name])
            if parameter.default is parameter.empty:
                required.append(parameter.name)
            elif parameter.default is not None:
                properties[parameter.name]["default"] = parameter.default
        description = re.sub(r"(?<!\n)\n(?![\n-])", " ", inspect.cleandoc(function.__doc__))
        return cls(name, description, _object_schema(properties, required))

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The tool as the chat-completions API takes it."""
        function = {"name": self.name, "description": self.description}
        return {"type": "function", "function": {**function, "parameters": self.parameters}}

    def objection(self, args: Any) -> str | None:
        """Why these arguments are not valid, in words for the agent; None if they are."""
        error = best_match(self._validator.iter_errors(args))
        if error is None:
            return None
        # For an optional parameter, say what the real alternative lacks.
        error = error.context[0] if error.context else error
        field = ".".join(map(str, error.absolute_path))
        return f"Invalid arguments: {field + ': ' if field else ''}{error.message[:500]}"

    @cached_property
    def _validator(self) -> Draft202012Validator:
        return Draft202012Validator(self.parameters)


def schema_of(hint: Any) -> dict[str, Any]:
    """The JSON Schema of a type hint."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is Any:
        return {}
    if origin is Annotated:
        schema = schema_of(arguments[0])
        for extra in arguments[1:]:
            schema |= {"description": extra} if isinstance(extra, str) else extra
        return schema
    if origin is Literal:
        kinds = list(dict.fromkeys(_JSON_TYPES[type(value)] for value in arguments))
        return {"type": kinds if len(kinds) > 1 else kinds[0], "enum": list(arguments)}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [schema_of(argument) for argument in arguments]}
    if origin is list or hint is list:
        return {"type": "array", "items": schema_of(arguments[0]) if arguments else {}}
    if origin is dict:
        return {"type": "object", "additionalProperties": schema_of(arguments[1]) or True}
    if origin in (typing.Required, typing.NotRequired):
        return schema_of(arguments[0])
    if typing.is_typeddict(hint):
        fields = typing.get_type_hints(hint, include_extras=True)
        required = [key for key in fields if key in hint.__required_keys__]
        return _object_schema({key: schema_of(field) for key, field in fields.items()}, required)
    if hint in _JSON_TYPES:
        return {"type": _JSON_TYPES[hint]}
    raise TypeError(f"{hint!r} has no JSON form. Use str, int, float, bool, list, dict or Literal")


def _object_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }
