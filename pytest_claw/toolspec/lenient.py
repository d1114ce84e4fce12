"""Reads a tool's arguments as they were meant, where the schema leaves only one reading.

Servers' tool-call parsers write `"5"` for 5 and `null` for what was left out, and the model can
mend neither. A value that has one of its schema's types is never changed.
"""

import json
from typing import Any

Schema = dict[str, Any]

_MAX_DEPTH = 32
_TYPE_NAMES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}
_WORDS = {"true": True, "false": False, "null": None, "none": None, "": None}


def read_leniently(value: Any, schema: Any, root: Schema, depth: int = 0) -> Any:
    """`value` in the type that `schema` asks for, or else as it is. `root` resolves references."""
    if depth > _MAX_DEPTH:
        return value
    options = _options(schema, root)
    if not _fitting(value, options):
        readings = _other_readings(value, depth)
        value = next((each for each in readings if _fitting(each, options)), value)
    match value, _fitting(value, options):
        case list(), [{"items": items}]:
            return [read_leniently(each, items, root, depth + 1) for each in value]
        case dict(), [option]:
            return _read_object(value, option, root, depth)
    return value


def wants_list(schema: Schema, name: str) -> bool:
    """Whether an object's property can be a list, and cannot be text."""
    options = _options(schema["properties"].get(name), schema)
    return bool(_fitting([], options)) and not _fitting("", options)


def _read_object(value: dict[str, Any], schema: Schema, root: Schema, depth: int) -> dict[str, Any]:
    properties, read = schema.get("properties") or {}, {}
    for name, given in value.items():
        wanted = properties.get(name, schema.get("additionalProperties"))
        entry = read_leniently(given, wanted, root, depth + 1)
        is_optional = name in properties and name not in (schema.get("required") or ())
        if not (is_optional and _is_nothing(entry) and not _fitting(entry, _options(wanted, root))):
            read[name] = entry
    return read


def _is_nothing(value: Any) -> bool:
    return value is None or (isinstance(value, str) and _WORDS.get(value.lower(), True) is None)


def _options(schema: Any, root: Schema) -> list[Schema]:
    """The schemas of which a value must match one."""
    if not isinstance(schema, dict):
        return [{}]
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        return [schema] if "type" in schema else [o for b in branches for o in _options(b, root)]
    return [root.get("$defs", {}).get(str(schema.get("$ref")).removeprefix("#/$defs/"), schema)]


def _fitting(value: Any, options: list[Schema]) -> list[Schema]:
    """The options that allow the value's type."""
    names = {_TYPE_NAMES.get(type(value))}
    if type(value) is int or (type(value) is float and value.is_integer()):
        names = {"integer", "number"}
    return [each for each in options if "type" not in each or names & _types(each)]


def _types(schema: Schema) -> set[str]:
    return set(schema["type"]) if isinstance(schema["type"], list) else {schema["type"]}


def _other_readings(value: Any, depth: int) -> list[Any]:
    # Only a whole number keeps its spelling as text: 1.10 has become 1.1.
    if type(value) is int:
        return [str(value)]
    if not isinstance(value, str):
        return []
    if (word := value.strip().lower()) in _WORDS:
        return [_WORDS[word]]
    try:
        decoded = json.loads(value)
        json.dumps(decoded, allow_nan=False, ensure_ascii=False).encode()
        return [decoded] if _is_shallow(decoded, depth) else []
    except (ValueError, RecursionError):
        return []


def _is_shallow(value: Any, depth: int) -> bool:
    entries = value.values() if isinstance(value, dict) else value if type(value) is list else ()
    return depth < _MAX_DEPTH and all(_is_shallow(each, depth + 1) for each in entries)
