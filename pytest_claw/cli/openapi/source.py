"""Writes the Python source of a service, with a function to fill in for each operation."""

import builtins
import re
import textwrap
from pathlib import Path

from pytest_claw.cli.openapi.hints import hint_for, quoted
from pytest_claw.errors import InputError
from pytest_claw.gateway.rest.openapi.arguments import Argument, arguments_of, name_of
from pytest_claw.gateway.rest.openapi.document import Document, Operation
from pytest_claw.gateway.rest.openapi.schemas import Warn
from pytest_claw.gateway.rest.routes import (
    CREDENTIAL,
    Route,
    argument_name,
    name_fields,
    parse_route,
)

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
    stem = argument_name(name_of(operation)[: room - 2])
    name, number = f"{stem}_" if stem in _TAKEN else stem, 1
    while name in taken:
        number += 1
        name = f"{stem[: room - 1 - len(str(number))]}_{number}"
    return name


def _function(name: str, operation: Operation, warn: Warn) -> str:
    arguments = {
        (location, written): argument
        for (location, written), argument in arguments_of(operation, warn).items()
        # A function's arguments are saved with the evidence.
        if location == "path" or not CREDENTIAL.fullmatch(written)
    }
    route = f"{operation.method} {operation.path}"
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


def _parameter(name: str, argument: Argument) -> str:
    hint, default = hint_for(argument.schema), argument.schema.get("default")
    if isinstance(default, str) and (hint == "str" or hint.startswith("Literal")):
        value = quoted(default)
    elif type(default) in (int, bool) and hint == type(default).__name__:
        value = repr(default)
    else:
        value = "None"
        hint += "" if argument.required or hint.endswith(("Any", "None")) else " | None"
    if description := _brief(str(argument.schema.get("description") or "")):
        hint = f"Annotated[{hint}, {quoted(description)}]"
    return f"{name}: {hint}" if argument.required else f"{name}: {hint} = {value}"


def _brief(text: str | None) -> str:
    """The first paragraph, on one line."""
    first = re.split(r"\n\s*\n", (text or "").strip()[:2000])[0]
    words = " ".join(re.sub(r"</?(p|code|a|strong|em)\b[^>]*>", "", first).split())
    return words if len(words) <= 300 else f"{words[:297]}..."
