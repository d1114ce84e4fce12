"""Checking a file that a person wrote against a JSON Schema, with messages that say what to do."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from pytest_claw.errors import InputError, suggest

_TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a set of `key: value` entries",
    "null": "empty",
}


def conform(data: Any, schema: dict[str, Any], source: Path | str) -> Any:
    """`data` with keys and choices in the schema's letter case, or an InputError."""
    try:
        data = _respell(data, schema)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None
    errors = list(Draft202012Validator(schema).iter_errors(data))
    if not errors:
        return data
    # A misspelt key also makes a required one missing; the spelling is the better clue.
    unknown = [error for error in errors if error.validator == "additionalProperties"]
    raise InputError(f"{source}: {_explain(best_match(unknown or errors))}")


def _respell(value: Any, schema: Any) -> Any:
    if not isinstance(schema, dict):
        return value
    if isinstance(value, str) and "enum" in schema:
        return _spelling(value, schema["enum"])
    if isinstance(value, float) and value.is_integer() and schema.get("type") == "integer":
        return int(value)  # JSON Schema takes 5.0 for an integer, but a range does not.
    if isinstance(value, float) and math.isnan(value):
        return str(value)  # As a number it would pass every bound.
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
        respelt[key] = _respell(entry, known.get(key, schema.get("additionalProperties")))
    return respelt


def _spelling(word: str, known: Sequence[Any]) -> str:
    def fold(text: str) -> str:
        return re.sub(r"[-_ ]", "", text).casefold()

    return next((k for k in known if isinstance(k, str) and fold(k) == fold(word)), word)


def _explain(error: ValidationError) -> str:
    field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in error.absolute_path)
    where = f"`{field.lstrip('.')}`" if field else "the file"
    schema: Any = error.schema
    expected: Any = error.validator_value
    found: Any = error.instance
    if error.validator == "additionalProperties":
        known = schema.get("properties", {})
        key = next(key for key in found if key not in known)
        return f"unknown key {key!r} in {where}. {suggest(key, known)}"
    if error.validator == "required":
        key = next(key for key in expected if key not in found)
        return f"{where} lacks the key {key!r}. Add it."
    if error.validator == "enum":
        return f"{where} cannot be {found!r}. {suggest(str(found), map(str, expected))}"
    if error.validator == "type":
        kinds = [expected] if isinstance(expected, str) else expected
        wanted = " or ".join(_TYPE_WORDS[kind] for kind in kinds)
        return f"{where} must be {wanted}, but is {'empty' if found is None else repr(found)[:60]}."
    return f"{where}: {error.message[:200]}."


def parse_moment(text: str) -> datetime:
    """A date, with or without a time, in any spelling with one reading; else a ValueError."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    from dateutil import parser

    spelt = re.sub(r"(\d{4})年(\d+)月(\d+)日", r"\1-\2-\3 ", text)
    year_first = bool(re.match(r"\s*\d{4}\D", spelt))
    # Two readings with other defaults differ if day and month can swap, or a part is missing.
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
