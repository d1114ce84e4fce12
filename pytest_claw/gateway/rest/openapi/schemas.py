"""Reads the JSON Schemas of a document into copies that hold no references."""

from collections.abc import Callable
from typing import Any

from pytest_claw.gateway.rest.openapi.document import Node, Unreadable

Schema = dict[str, Any]
Warn = Callable[[str], object]

_MAX_SCHEMAS = 200
_MAX_DEPTH = 12
_BRANCHES = ("allOf", "oneOf", "anyOf")


class SchemaReader:
    """Reads one schema. Its limits end circular references, and those that multiply.

    What lies beyond them, or cannot be read, allows any value.
    """

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._left = _MAX_SCHEMAS

    def inlined(self, node: Node, depth: int = 0) -> Schema:
        node = self._read(node if depth < _MAX_DEPTH else node.at({}))
        schema: Schema = dict(node.value)

        def inner(value: Any) -> Schema:
            return self.inlined(node.at(value), depth + 1)

        for key in filter(schema.__contains__, _BRANCHES):
            schema[key] = list(map(inner, entry(schema, key, list)))
        for key in ("items", "additionalProperties", "not"):
            if isinstance(schema.get(key), dict):
                schema[key] = inner(schema[key])
        if properties := entry(schema, "properties", dict):
            schema["properties"] = {str(name): inner(each) for name, each in properties.items()}
        return schema

    def properties(self, node: Node) -> tuple[dict[str, Node], set[str]]:
        """An object's properties, and those that it requires whichever alternative it is."""
        node = self._read(node)
        found = {str(k): node.at(v) for k, v in entry(node.value, "properties", dict).items()}
        required = set(map(str, entry(node.value, "required", list)))
        for keyword in _BRANCHES:
            for part in entry(node.value, keyword, list):
                more, needed = self.properties(node.at(part))
                if keyword == "allOf":
                    found, required = more | found, required | needed
                else:  # A field of several alternatives may have the type of any.
                    found |= more | {name: node.at({}) for name in more if name in found}
        return found, required

    def _read(self, node: Node) -> Node:
        self._left -= 1
        try:
            node = node.followed() if self._left > 0 else node.at({})
        except Unreadable as error:
            self._warn(f"{error} Any value is taken there.")
            return node.at({})
        return node if isinstance(node.value, dict) else node.at({})


def entry(schema: Schema, key: str, kind: type) -> Any:
    """A keyword's value, or an empty one if it is missing or of another kind."""
    value = schema.get(key)
    return value if isinstance(value, kind) else kind()
