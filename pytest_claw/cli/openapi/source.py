"""Writes the Python source of a service, with a function to fill in for each operation."""

import builtins
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from pytest_claw.cli.openapi.document import Document, Node, Operation, Parameter
from pytest_claw.cli.openapi.hints import SchemaReader, quoted
from pytest_claw.errors import InputError
from pytest_claw.gateway.routes import (
    PLACEHOLDER,
    WHOLE_BODY,
    Field,
    Route,
    argument_name,
    name_fields,
    parse_route,
)

Warn = Callable[[str], object]

_HEAD = """""{title}""

from typing import Annotated, Any, Literal

from flask import abort

from pytest_claw import Service

service = Service({name})

# Fill in the routes that your tasks need. `state` is the task's data file.
# Return `body`, `body, 201` or `None, 204`, or refuse with `abort(404, "why")`.
# A trial that calls a route which is not filled in is graded in doubt.
"""
_TAKEN = {"service", "abort", *vars(builtins)}
_OWN_HEADERS = ("accept", "content-type", "authorization")
"""OpenAPI says to ignore parameters of these names."""
_CREDENTIAL = re.compile(r"token|secret|api.?key|auth|cookie|signature|password", re.IGNORECASE)


@dataclass(frozen=True)
class _Argument:
    hint: str = "str"
    required: bool = True
    description: str = ""
    default: object = None


def service_source(name: str, file: Path, prefixes: tuple[str, ...], warn: Warn) -> tuple[str, int]:
    """The source and the number of its routes."""
    document, functions = Document(file), dict[str, str]()
    forms = set()
    for operation in document.operations(prefixes, lambda what: warn(f"left out {what}")):
        written = f"{operation.method} {operation.path}"
        try:
            route = Route(*parse_route(written), tool="")
        except TypeError as error:
            warn(f"left out {written}: {error}.")
            continue
        if (route.method, route.form) in forms:
            warn(f"left out {written}: an earlier route takes the same requests.")
            continue
        forms.add((route.method, route.form))
        function = _function_name(operation, 63 - len(name), functions)
        functions[function] = _function(function, operation, warn)
    if not functions:
        under = f" under {', '.join(prefixes)}" if any(prefixes) else ""
        raise InputError(f"{file}: has no operation that can be used{under}.")
    head = _HEAD.format(title=quoted(_brief(document.title) or name), name=quoted(name))
    return "\n\n".join([head, *functions.values()]), len(functions)


def _function_name(operation: Operation, room: int, taken: dict[str, str]) -> str:
    for written in (operation.details.operationId, f"{operation.method} {operation.path}"):
        spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", normalize("NFKC", written or ""))
        if words := re.findall(r"[a-z0-9]+", spaced.lower()):
            break
    stem = argument_name("_".join(words)[: room - 2])
    name, number = f"{stem}_" if stem in _TAKEN else stem, 1
    while name in taken:
        number += 1
        name = f"{stem[: room - 1 - len(str(number))]}_{number}"
    return name


def _function(name: str, operation: Operation, warn: Warn) -> str:
    arguments, route = _arguments(operation, warn), f"{operation.method} {operation.path}"
    options = [quoted(route)]
    if operation.method == "DELETE":
        options.append('effect="destroy"')
    if headers := [quoted(written) for location, written in arguments if location == "header"]:
        options.append(f"headers=[{', '.join(headers)}]")
    names = name_fields(arguments)
    lines = [f"    {_parameter(names[field], each)},\n" for field, each in arguments.items()]
    signature = f"\n    state,\n    *,\n{''.join(lines)}" if lines else "state"
    details = operation.details
    text = _brief(details.summary) or _brief(details.description) or route
    docstring = "\n    ".join(quoted(line)[1:-1] for line in textwrap.wrap(text, 90))
    return (
        f"@service.route({', '.join(options)})\n"
        f"def {name}({signature}):\n"
        f'    """{docstring}"""\n'
        "    raise NotImplementedError\n"
    )


def _parameter(name: str, argument: _Argument) -> str:
    hint, default = argument.hint, argument.default
    if isinstance(default, str) and (hint == "str" or hint.startswith("Literal")):
        value = quoted(default)
    elif type(default) in (int, bool) and hint == type(default).__name__:
        value = repr(default)
    else:
        value = "None"
        hint += "" if argument.required or hint.endswith(("Any", "None")) else " | None"
    if description := _brief(argument.description):
        hint = f"Annotated[{hint}, {quoted(description)}]"
    return f"{name}: {hint}" if argument.required else f"{name}: {hint} = {value}"


def _arguments(operation: Operation, warn: Warn) -> dict[Field, _Argument]:
    """In the order in which a route gives fields their names."""
    given = {
        (each.param_in.value, each.name): _from_parameter(each, node, warn)
        for each, node in operation.parameters
    }
    arguments: dict[Field, _Argument] = {
        ("path", match[1]): given.get(("path", match[1]), _Argument())
        for match in PLACEHOLDER.finditer(operation.path)
    }
    for (location, name), argument in given.items():
        # A header that the route names is saved with the evidence.
        is_private = name.lower() in _OWN_HEADERS or _CREDENTIAL.search(name)
        if location == "header" and not is_private:
            arguments["header", name] = argument
    arguments |= _from_body(operation, warn)
    for (location, name), argument in given.items():
        if location == "query" and ("body", name.removesuffix("[]")) not in arguments:
            arguments["query", name.partition("[")[0]] = _in_query(name, argument)
    return arguments


def _from_parameter(parameter: Parameter, node: Node, warn: Warn) -> _Argument:
    in_path = parameter.param_in.value == "path"
    found = _from_schema(node.at(parameter.param_schema), parameter.required or in_path, warn)
    description = parameter.description or found.description
    is_exploded = parameter.param_in.value == "query" and parameter.explode is not False
    if found.hint.startswith(("list", "dict")) and not is_exploded:
        return _Argument("str", found.required, f"A list in one value. {description}")
    return _Argument(found.hint, found.required, description, found.default)


def _in_query(name: str, argument: _Argument) -> _Argument:
    """`filter[status]` is a field of the object `filter`, and `ids[]` is the list `ids`."""
    if "[" not in name or (name.endswith("[]") and argument.hint.startswith("list")):
        return argument
    return _Argument("Any", required=False)


def _from_body(operation: Operation, warn: Warn) -> dict[Field, _Argument]:
    if operation.body is None or not operation.body[0].content:
        return {}
    body, node = operation.body
    kind = min(body.content, key=lambda kind: ("json" not in kind, "form" not in kind))
    if "json" not in kind and "form" not in kind and "*" not in kind:
        return {("body", WHOLE_BODY): _Argument("Any", body.required, kind)}
    schema = node.at(body.content[kind].media_type_schema)
    properties, required = SchemaReader(warn).fields(schema)
    whole = _from_schema(schema, body.required, warn)
    if not properties and not whole.hint.startswith(("dict", "Any")):
        return {("body", WHOLE_BODY): whole}
    return {
        ("body", name): _from_schema(each, name in required, warn)
        for name, each in properties.items()
        if not SchemaReader(warn).read(each).value.get("readOnly")
    }


def _from_schema(node: Node, required: bool, warn: Warn) -> _Argument:
    schema = SchemaReader(warn).read(node).value
    description = str(schema.get("description") or "")
    return _Argument(SchemaReader(warn).hint(node), required, description, schema.get("default"))


def _brief(text: str | None) -> str:
    """The first paragraph, on one line."""
    first = re.split(r"\n\s*\n", (text or "").strip()[:2000])[0]
    words = " ".join(re.sub(r"</?(p|code|a|strong|em)\b[^>]*>", "", first).split())
    return words if len(words) <= 300 else f"{words[:297]}..."
