"""An operation as a tool: its name, and an argument for each field of its request."""

import re
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from pytest_claw.gateway.rest.openapi.document import Node, Operation, Parameter
from pytest_claw.gateway.rest.openapi.schemas import Schema, SchemaReader, Warn
from pytest_claw.gateway.rest.routes import PLACEHOLDER, WHOLE_BODY, Field

_PRIVATE_HEADER = re.compile(
    r"^(accept|content-type)$|token|secret|key$(?<!idempotency.key)|auth|cookie|signature|password",
    re.IGNORECASE,
)
"""A header that is an argument is saved with the evidence, which credentials must not be."""


@dataclass(frozen=True)
class Argument:
    schema: Schema = field(default_factory=dict)
    required: bool = False


def name_of(operation: Operation) -> str:
    """`create_refund` for the id `createRefund`. Without an id, the method and the path."""
    for written in (operation.details.operationId, f"{operation.method} {operation.path}"):
        spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", normalize("NFKC", written or ""))
        if words := re.findall(r"[a-z0-9]+", spaced.lower()):
            break
    return "_".join(words)


def media_type(operation: Operation) -> str:
    """The form of the body: JSON if the operation takes that, and else rather a form."""
    kinds = operation.body[0].content if operation.body else ()
    return min(kinds, key=lambda kind: ("json" not in kind, "form" not in kind), default="")


def arguments_of(operation: Operation, warn: Warn) -> dict[Field, Argument]:
    """In the order in which a route gives fields their names."""
    given = {
        (each.param_in.value, each.name): _from_parameter(each, node, warn)
        for each, node in operation.parameters
    }
    arguments: dict[Field, Argument] = {}
    for match in PLACEHOLDER.finditer(operation.path):
        plain = Argument({"type": "integer" if match[2] == "int" else "string"})
        arguments["path", match[1]] = replace(given.get(("path", match[1]), plain), required=True)
    for (location, name), argument in given.items():
        if location == "header" and not _PRIVATE_HEADER.search(name):
            arguments["header", name] = argument
    arguments |= _from_body(operation, warn)
    for (location, name), argument in given.items():
        # `ids[]` is the list `ids`, and `filter[status]` a field of the object `filter`.
        stem = name.partition("[")[0]
        if location == "query" and ("body", stem) not in arguments:
            is_list = name == f"{stem}[]" and argument.schema.get("type") == "array"
            arguments["query", stem] = argument if name == stem or is_list else Argument()
    return arguments


def _from_parameter(parameter: Parameter, node: Node, warn: Warn) -> Argument:
    schema = SchemaReader(warn).inlined(node.at(parameter.param_schema))
    description = parameter.description or schema.get("description") or ""
    is_exploded = parameter.param_in.value == "query" and parameter.explode is not False
    if schema.get("type") in ("array", "object") and not is_exploded:
        schema, description = {"type": "string"}, f"A list in one value. {description}"
    described = {"description": description} if description else {}
    return Argument(schema | described, parameter.required)


def _from_body(operation: Operation, warn: Warn) -> dict[Field, Argument]:
    if operation.body is None or not (kind := media_type(operation)):
        return {}
    body, node = operation.body
    if "json" not in kind and "form" not in kind and "*" not in kind:
        return {("body", WHOLE_BODY): Argument({"description": kind}, body.required)}
    node = node.at(body.content[kind].media_type_schema)
    properties, required = SchemaReader(warn).properties(node)
    if not properties:
        whole = SchemaReader(warn).inlined(node)
        is_object = whole.get("type", "object") == "object"
        return {} if is_object else {("body", WHOLE_BODY): Argument(whole, body.required)}
    schemas = {name: SchemaReader(warn).inlined(each) for name, each in properties.items()}
    return {
        ("body", name): Argument(schema, name in required)
        for name, schema in schemas.items()
        if not schema.get("readOnly")
    }
