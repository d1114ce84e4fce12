"""Turns JSON Schemas into type hints. Only the top level is typed: an object is a `dict`."""

from collections.abc import Callable
from typing import Any

from pytest_claw.cli.openapi.document import Node, Unreadable

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_MAX_CHOICES = 40
_MAX_SCHEMAS = 200
"""For one hint or body. It ends circular references, and those that multiply."""


def quoted(text: str) -> str:
    """A Python string literal. All text from the document passes through here."""
    plain = (c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in text)
    return '"' + "".join(plain).replace('"', '\\"') + '"'


class SchemaReader:
    """Reads one schema. What cannot be read allows any value, and `warn` is told."""

    def __init__(self, warn: Callable[[str], object]) -> None:
        self._warn = warn
        self._left = _MAX_SCHEMAS

    def hint(self, node: Node, in_list: bool = False) -> str:
        options = list(dict.fromkeys(self._options(node, in_list)))
        # In a form, an empty value means "unset", and a number could not be told from a choice.
        options = [each for each in options if each != 'Literal[""]'] or ["str"]
        if len(set(options) - {"None"}) > 1:
            options = ["str" if each.startswith('Literal["') else each for each in options]
        options = sorted(dict.fromkeys(options), key=lambda each: each == "None")
        return "Any" if "Any" in options or options == ["None"] else " | ".join(options)

    def fields(self, node: Node) -> tuple[dict[str, Node], set[str]]:
        """An object's properties, and those that it requires whichever alternative it is."""
        node = self.read(node)
        properties = {str(k): node.at(v) for k, v in _get(node, "properties", dict).items()}
        required = set(map(str, _get(node, "required", list)))
        for keyword in ("allOf", "oneOf", "anyOf"):
            for part in _get(node, keyword, list):
                more, needed = self.fields(node.at(part))
                if keyword == "allOf":
                    properties, required = more | properties, required | needed
                else:  # A field of several alternatives may have the type of any.
                    both = {n: node.at({}) for n in more if n in properties}
                    properties |= more | both
        return properties, required

    def read(self, node: Node) -> Node:
        self._left -= 1
        try:
            node = node.followed()
        except Unreadable as error:
            self._warn(f"{error} Any value is taken there.")
            return node.at({})
        return node if isinstance(node.value, dict) and self._left > 0 else node.at({})

    def _options(self, node: Node, in_list: bool) -> list[str]:
        node = self.read(node)
        null = ["None"] if node.value.get("nullable") else []
        kinds = node.value.get("type") or ("object" if "properties" in node.value else [])
        kinds = kinds if isinstance(kinds, list) else [kinds]
        if kinds:
            return [self._plain(str(kind), node, in_list) for kind in kinds] + null
        if parts := _get(node, "anyOf", list) + _get(node, "oneOf", list):
            return [o for part in parts for o in self._options(node.at(part), in_list)] + null
        typed = (self._options(node.at(part), in_list) for part in _get(node, "allOf", list))
        return next((each for each in typed if "Any" not in each), ["Any"]) + null

    def _plain(self, kind: str, node: Node, in_list: bool) -> str:
        if kind == "array":
            items = node.at(node.value.get("items"))
            return "list" if in_list else f"list[{self.hint(items, in_list=True)}]"
        choices = [each for each in _get(node, "enum", list) if each is not None]
        # YAML may have read `on` or `1` as no text. Then any text is taken.
        are_words = all(isinstance(each, str) and each.isprintable() for each in choices)
        if kind == "string" and are_words and 0 < len(choices) <= _MAX_CHOICES:
            return f"Literal[{', '.join(map(quoted, choices))}]"
        return "dict" if kind == "object" else _TYPES.get(kind, "Any")


def _get(node: Node, key: str, kind: type) -> Any:
    value = node.value.get(key)
    return value if isinstance(value, kind) else kind()
