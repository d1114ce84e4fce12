"""Checking data that a person or a model wrote, with messages that say what to do.

A shape is a type that pydantic can validate, usually a TypedDict. Checking converts nothing, not
even 300 to 300.0, since a task's hashes are computed from the values as written.
"""

import math
import re
from collections.abc import Iterable
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict

from pytest_claw.errors import InputError, suggest

Schema = dict[str, Any]
NonBlank = Annotated[str, Field(pattern=r"\S")]

_JSON_TYPES: dict[type, str] = {str: "string", list: "array", dict: "object"}
_WRONG_TYPE = ("_type", "literal_error")
"""How pydantic's names for such errors end."""
_TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a set of `key: value` entries",
    "null": "empty",
}


@with_config(ConfigDict(extra="forbid"))
class Closed(TypedDict):
    """The base of a shape that refuses unknown keys."""


def about(description: str, **constraints: Any) -> Any:
    """Annotates a key with the description that editors show."""
    return Field(description=description, **constraints)


def conform(data: Any, shape: Any, source: Path | str, field: str = "") -> Any:
    """Returns `data` with its keys and choices spelt as in `shape`, or raises InputError.

    `field` says where `data` is within `source`, if it is only a part.
    """
    schema = json_schema(shape)
    try:
        data = _respell(data, schema)
        _adapter(shape).validate_python(data, strict=True)
    except ValidationError as error:
        problem = max(error.errors(), key=_relevance)
        raise InputError(f"{source}: {_explain(problem, data, schema, field)}") from None
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None
    return data


@cache
def json_schema(shape: Any) -> Schema:
    """The shape's JSON Schema, without references or titles. Callers must not change it."""
    generated = _adapter(shape).json_schema()
    return _simplified(generated, generated.pop("$defs", {}))


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _simplified(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    referred = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    schema = {k: v for k, v in (referred | schema).items() if k not in ("$ref", "title")}
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    for pattern, values in schema.pop("patternProperties", {}).items():
        schema |= {"propertyNames": {"pattern": pattern}, "additionalProperties": values}
    for key, part in schema.items():
        if key == "properties":
            schema[key] = {name: _simplified(each, definitions) for name, each in part.items()}
        elif key == "anyOf":
            schema[key] = [_simplified(each, definitions) for each in part]
        elif key in ("items", "additionalProperties") and isinstance(part, dict):
            schema[key] = _simplified(part, definitions)
    return schema


def _alternative_for(value: Any, schema: Schema) -> Schema:
    """If the schema is a union, its member for this type of value."""
    kind = _JSON_TYPES.get(type(value))
    return next((each for each in schema.get("anyOf", ()) if each.get("type") == kind), schema)


def _entry_schema(schema: Schema, key: str) -> Any:
    return schema.get("properties", {}).get(key, schema.get("additionalProperties"))


def _respell(value: Any, schema: Any) -> Any:
    if not schema or not isinstance(schema, dict):
        return value
    schema = _alternative_for(value, schema)
    if isinstance(value, str) and "enum" in schema:
        return _spelling(value, schema["enum"])
    if isinstance(value, float) and value.is_integer() and schema.get("type") == "integer":
        return int(value)
    if isinstance(value, float) and math.isnan(value):
        return str(value)  # So that it is refused wherever a number is wanted.
    if isinstance(value, list):
        return [_respell(entry, schema.get("items")) for entry in value]
    if not isinstance(value, dict):
        return value
    known = schema.get("properties", {})
    respelt = {}
    for written, entry in value.items():
        key = written if written in known else _spelling(str(written), known)
        if key in respelt:
            raise ValueError(f"the key {key!r} appears twice. Keep one.")
        respelt[key] = _respell(entry, _entry_schema(schema, key))
    return respelt


def _spelling(word: str, known: Iterable[Any]) -> str:
    """The known word that differs from `word` only in case and separators, or else `word`."""
    folded = fold_name(word)
    return next((k for k in known if isinstance(k, str) and fold_name(k) == folded), word)


def fold_name(name: str) -> str:
    return re.sub(r"[-_ ]", "", name).casefold()


def _relevance(problem: ErrorDetails) -> tuple[bool, int, bool]:
    # A misspelt key also makes a required one missing, and the spelling is the better clue.
    # Each member of a union reports a problem. The deepest is from the member that was meant.
    kind = problem["type"]
    return kind == "extra_forbidden", len(problem["loc"]), not kind.endswith(_WRONG_TYPE)


def _explain(problem: ErrorDetails, value: Any, schema: Schema, field: str) -> str:
    kind, steps, key = problem["type"], list(problem["loc"]), ""
    if steps[-1:] == ["[key]"]:
        kind = "invalid_key"
        steps.pop()
    if kind in ("extra_forbidden", "missing", "invalid_key") and steps:
        key = str(steps.pop())
    value, schema, field = _follow(steps, value, schema, field)
    where = f"`{field}`" if field else "the file"
    meant = _alternative_for(value, schema)
    if kind == "extra_forbidden":
        return f"unknown key {key!r} in {where}. {suggest(key, meant['properties'])}"
    if kind == "missing":
        return f"{where} lacks the key {key!r}. Add it."
    if kind == "invalid_key":
        return f"{where} cannot have the key {key!r}. {problem['msg']}."
    found = "empty" if value is None else repr(value)[:60]
    if "enum" in meant:
        return f"{where} cannot be {found}. {suggest(str(value), map(str, meant['enum']))}"
    if kind.endswith(_WRONG_TYPE):
        wanted = (_TYPE_WORDS[each["type"]] for each in schema.get("anyOf", [schema]))
        return f"{where} must be {' or '.join(wanted)}, but is {found}."
    return f"{where} cannot be {found}. {problem['msg']}."


def _follow(steps: list[Any], value: Any, schema: Schema, field: str) -> tuple[Any, Schema, str]:
    """Follows an error's location. Skips the steps that name a member of a union."""
    for step in steps:
        if "anyOf" in schema and sum(each["type"] != "null" for each in schema["anyOf"]) > 1:
            schema = _alternative_for(value, schema)
        elif isinstance(value, list):
            value, field = value[step], f"{field}[{step}]"
            schema = _alternative_for([], schema)["items"]
        elif step in value:
            schema = _entry_schema(_alternative_for(value, schema), step)
            value, field = value[step], f"{field}.{step}".lstrip(".")
    return value, schema, field


def parse_moment(text: str) -> datetime:
    """Parses a date with an optional time. Raises ValueError if it is invalid or ambiguous."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    from dateutil import parser

    spelt = re.sub(r"(\d{4})年(\d+)月(\d+)日", r"\1-\2-\3 ", text)
    year_first = bool(re.match(r"\s*\d{4}\D", spelt))
    # Parse twice, with different defaults and day order. If the results differ, it is ambiguous.
    try:
        first = parser.parse(spelt, default=datetime(2000, 1, 1), dayfirst=False)
        second = parser.parse(spelt, default=datetime(2004, 3, 3), dayfirst=not year_first)
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None
    if first != second or not re.search(r"\d{4}", spelt):
        raise ValueError(f"{text!r} can mean more than one date. Write it as YYYY-MM-DD.")
    return first


def parse_date(text: str) -> date:
    return parse_moment(text).date()
