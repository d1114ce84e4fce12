"""Turns JSON Schemas into type hints. Only the top level is typed: an object is a `dict`."""

from pytest_claw.gateway.rest.openapi.schemas import Schema, entry

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_MAX_CHOICES = 40


def quoted(text: str) -> str:
    """A Python string literal. All text from the document passes through here."""
    plain = (c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in text)
    return '"' + "".join(plain).replace('"', '\\"') + '"'


def hint_for(schema: Schema) -> str:
    options = list(dict.fromkeys(_options(schema)))
    # In a form, an empty value means "unset", and a number could not be told from a choice.
    options = [each for each in options if each != 'Literal[""]'] or ["str"]
    if len(set(options) - {"None"}) > 1:
        options = ["str" if each.startswith("Literal") else each for each in options]
    options = sorted(dict.fromkeys(options), key=lambda each: each == "None")
    return "Any" if "Any" in options or options == ["None"] else " | ".join(options)


def _options(schema: Schema) -> list[str]:
    null = ["None"] if schema.get("nullable") else []
    if kinds := schema.get("type") or ("object" if "properties" in schema else None):
        kinds = kinds if isinstance(kinds, list) else [kinds]
        return [_plain(str(kind), schema) for kind in kinds] + null
    if parts := schema.get("anyOf", []) + schema.get("oneOf", []):
        return [option for part in parts for option in _options(part)] + null
    typed = map(_options, schema.get("allOf", []))
    return next((each for each in typed if "Any" not in each), ["Any"]) + null


def _plain(kind: str, schema: Schema) -> str:
    if kind == "array":
        return f"list[{hint_for(entry(schema, 'items', dict))}]"
    choices = [each for each in entry(schema, "enum", list) if each is not None]
    # YAML may have read `on` or `1` as no text. Then any text is taken.
    are_words = all(isinstance(each, str) and each.isprintable() for each in choices)
    if kind == "string" and are_words and 0 < len(choices) <= _MAX_CHOICES:
        return f"Literal[{', '.join(map(quoted, choices))}]"
    return "dict" if kind == "object" else _TYPES.get(kind, "Any")
