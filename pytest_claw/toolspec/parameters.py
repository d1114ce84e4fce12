"""Builds a pydantic adapter, and the JSON Schema that models see, from a tool's type hints."""

import operator
from collections.abc import Mapping
from functools import reduce
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints

from pydantic import Field, GetJsonSchemaHandler, PydanticUserError, TypeAdapter, with_config
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import CoreSchema, to_jsonable_python
from typing_extensions import TypedDict, is_typeddict

Schema = dict[str, Any]

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def adapter_for(hints: Mapping[str, Any], defaults: Mapping[str, Any]) -> TypeAdapter[Any]:
    """An adapter from the agent's arguments to the function's keyword arguments."""
    fields = {name: _for_pydantic(hint) for name, hint in hints.items()}
    for name in hints.keys() & defaults.keys():
        field = defaults[name] if isinstance(defaults[name], FieldInfo) else Field(defaults[name])
        fields[name] = Annotated[fields[name], field]
    return TypeAdapter(_closed_dict("Arguments", fields))


def check_types(function: str, hints: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Raises TypeError, naming the parameter, for a type that an agent cannot write as JSON."""
    for name, hint in hints.items():
        try:
            json_schema(adapter_for({name: hint}, defaults))
        except PydanticUserError as error:
            raise TypeError(
                f"{function}: `{name}` is a {hint!r}, which has no JSON form. "
                "Use a JSON type, a date, an Enum, a dataclass or a pydantic model"
            ) from error


def json_schema(adapter: TypeAdapter[Any]) -> Schema:
    """The schema without titles or references, which cost tokens and which some servers refuse."""
    schema = adapter.json_schema(schema_generator=_Generator)
    definitions = schema.pop("$defs", {})
    for named in (schema, *definitions.values()):
        named.pop("title", None)
    recursive: Schema = {}

    def inline(node: Any, within: tuple[str, ...] = ()) -> Any:
        if not isinstance(node, dict):
            return [inline(each, within) for each in node] if isinstance(node, list) else node
        copy = {key: inline(value, within) for key, value in node.items()}
        name = str(node.get("$ref")).removeprefix("#/$defs/")
        if name in within:
            recursive.update(definitions)
        elif name in definitions:
            del copy["$ref"]
            return inline(definitions[name], (*within, name)) | copy
        return copy

    inlined: Schema = inline(schema)
    return inlined | {"$defs": recursive} if recursive else inlined


def _for_pydantic(hint: Any) -> Any:
    """Rewrites what pydantic ignores or refuses: text or a dict in `Annotated`, and TypedDict."""
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        fields = {
            name: field if name in hint.__required_keys__ else NotRequired[field]
            for name, field in get_type_hints(hint, include_extras=True).items()
        }
        return _closed_dict(hint.__name__, {n: _for_pydantic(f) for n, f in fields.items()})
    if origin is Annotated:
        extras = [_Keywords(x) if isinstance(x, str | dict) else x for x in arguments[1:]]
        return Annotated[_for_pydantic(arguments[0]), *extras]
    if origin is Literal or not arguments:
        return hint
    rewritten = tuple(map(_for_pydantic, arguments))
    if origin in (Union, UnionType):
        return reduce(operator.or_, rewritten)
    return origin[rewritten if len(rewritten) > 1 else rewritten[0]]


def _closed_dict(name: str, fields: Mapping[str, Any]) -> Any:
    """A TypedDict that takes no other keys. Before Python 3.12, pydantic refuses `typing`'s."""
    return with_config({"extra": "forbid"})(TypedDict(name, fields))  # type: ignore[operator]


class _Keywords:
    """Adds JSON Schema keywords, or a description, to the type that it annotates."""

    def __init__(self, extra: str | Schema) -> None:
        self._keywords = {"description": extra} if isinstance(extra, str) else extra

    def __get_pydantic_json_schema__(self, core: CoreSchema, inner: GetJsonSchemaHandler) -> Schema:
        return inner(core) | self._keywords


class _Generator(GenerateJsonSchema):
    """Fixes the wording and the order of a schema. It is part of the prompt, so it moves scores."""

    def sort(self, value: Schema, parent_key: str | None = None) -> Schema:
        return value

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        found = super().default_schema(schema)
        return {key: value for key, value in found.items() if (key, value) != ("default", None)}

    def literal_schema(self, schema: Any) -> Schema:
        values = to_jsonable_python(schema["expected"])
        kinds = list(dict.fromkeys(_JSON_TYPES[type(value)] for value in values))
        return {"type": kinds if len(kinds) > 1 else kinds[0], "enum": values}

    def typed_dict_schema(self, schema: Any) -> Schema:
        found = super().typed_dict_schema(schema)
        return {"type": "object", "properties": {}, "required": []} | found

    def tagged_union_schema(self, schema: Any) -> Schema:
        # The discriminator is not JSON Schema, and points at definitions that are inlined.
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}
