"""Reads an HTTP request as a tool's arguments: its path, body, query string and named headers."""

import io
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from typing import Any
from urllib.parse import parse_qsl

from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

from pytest_claw.gateway.gateway import MAX_ARGUMENT_DEPTH
from pytest_claw.gateway.rest.exchange import HttpRequest
from pytest_claw.gateway.rest.routes import CREDENTIAL, WHOLE_BODY, Field, Route, name_fields
from pytest_claw.gateway.values import lenient_copy, strict_copy
from pytest_claw.toolspec.lenient import wants_list

_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_BRACKETED = re.compile(r"([^\[\]]+)((?:\[[^\[\]]*\]){1,16})")


def read_arguments(
    request: HttpRequest, route: Route, in_path: Mapping[str, str], schema: dict[str, Any]
) -> dict[str, Any]:
    """Values from a query string or a form are text. The runtime gives them their types."""
    query = parse_qsl(request.target.partition("?")[2], keep_blank_values=True)
    body, is_form = _read_body(request, route)
    fields: dict[Field, Any] = {("path", name): value for name, value in in_path.items()}
    fields |= {("body", name): value for name, value in body.items()}
    fields |= {("query", name): value for name, value in _nested(query).items()}
    for location, name in route.names:
        if location == "header" and name.lower() in request.headers:
            fields[location, name] = request.headers[name.lower()]
    undeclared = [each for each in fields if each not in route.names]
    names = {**name_fields(undeclared, route.names.values()), **route.names}
    args = {}
    for (location, written), value in fields.items():
        name = names[location, written]
        is_single = isinstance(value, str) and (is_form or location != "body")
        args[name] = [value] if is_single and wants_list(schema, name) else value
        # An app gets the request itself, and so does not need the argument.
        if CREDENTIAL.fullmatch(written) and (route.of_app or name not in schema["properties"]):
            args[name] = "[redacted]"
    return args


def _read_body(request: HttpRequest, route: Route) -> tuple[dict[str, Any], bool]:
    """The body's fields, and whether it is a form. Clients often send JSON under a form's type."""
    if not request.body:
        return {}, False
    with suppress(ValueError, RecursionError):
        # An app acts on a body with a NaN in it, so its other fields must be audited.
        copy = lenient_copy if route.of_app else strict_copy
        value = copy(json.loads(request.body), MAX_ARGUMENT_DEPTH - 1)
        return value if isinstance(value, dict) else {WHOLE_BODY: value}, False
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() in _FORMS and not request.body.startswith(b"{"):
        with suppress(ValueError):
            return _read_form(request.body, kind.lower(), options), True
    return {WHOLE_BODY: request.body.decode("utf-8", "replace")}, False


def _read_form(body: bytes, kind: str, options: dict[str, str]) -> dict[str, Any]:
    parser = FormDataParser(silent=False)
    _, form, files = parser.parse(io.BytesIO(body), kind, len(body), options)
    pairs = list(form.items(multi=True))
    for name, file in files.items(multi=True):
        with closing(file):
            pairs.append((name, file.read().decode("utf-8", "replace")))
    return _nested(pairs)


def _nested(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Makes lists of `a=1&a=2`, `a[]=1` and `a[0]=1`, and an object of `a[b]=1`."""
    root: dict[str | None, Any] = {}
    for written, value in pairs:
        match = _BRACKETED.fullmatch(written)
        node = root
        for key in [match[1], *match[2][1:-1].split("][")] if match else [written]:
            node = node.setdefault(key or str(len(node)), {})
        node.setdefault(None, []).append(value)
    return {str(name): _collapsed(node) for name, node in root.items()}


def _collapsed(node: dict[Any, Any]) -> Any:
    """A node has its own values under None, and its children under their keys."""
    values = node.get(None, [])
    children = {key: _collapsed(child) for key, child in node.items() if key is not None}
    if not children:
        return values[0] if len(values) == 1 else values
    if children.keys() == set(indexes := list(map(str, range(len(children))))):
        return [*values, *map(children.get, indexes)]
    return [*values, children] if values else children
