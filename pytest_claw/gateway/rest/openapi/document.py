"""Reads the operations of an OpenAPI 3 file. References lead to local files only."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from openapi_pydantic.v3 import v3_1 as openapi
from pydantic import Field, ValidationError
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from pytest_claw.errors import InputError
from pytest_claw.files import read_data
from pytest_claw.gateway.rest.routes import METHODS

_MAX_HOPS = 32


class Unreadable(Exception):
    """A part of the document cannot be used. The rest may be."""


# The models of 3.1 read 3.0 too, but for schemas. Those are left as they are written, since real
# files bend the rules for them, and responses are not read at all.
class Parameter(openapi.Parameter):
    param_schema: Any = Field(default=None, alias="schema")


class _MediaType(openapi.MediaType):
    media_type_schema: Any = Field(default=None, alias="schema")


class RequestBody(openapi.RequestBody):
    content: dict[str, _MediaType]  # type: ignore[assignment]


class _Operation(openapi.Operation):
    parameters: list[Any] | None = None
    requestBody: Any = None
    responses: Any = None
    callbacks: Any = None


@dataclass(frozen=True)
class Node:
    """A value of the document, and the resolver for the references in it."""

    value: Any
    resolver: Any

    def at(self, value: Any) -> "Node":
        return Node(value, self.resolver)

    def followed(self) -> "Node":
        """What a `$ref` leads to, with the keys that stand beside it."""
        node, beside = self, dict[str, Any]()
        for _ in range(_MAX_HOPS):
            if not isinstance(node.value, dict):
                return node
            if not isinstance(reference := node.value.get("$ref"), str):
                return node.at(node.value | beside)
            beside = {key: value for key, value in node.value.items() if key != "$ref"} | beside
            try:
                found = node.resolver.lookup(reference)
            except (Unresolvable, ValueError, TypeError) as error:
                cause = error.__cause__ and error.__cause__.__cause__
                raise Unreadable(f"$ref {reference!r}: {cause or 'not found.'}") from None
            node = Node(found.contents, found.resolver)
        raise Unreadable(f"$ref {reference!r} leads only to itself.")


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    details: openapi.Operation
    parameters: list[tuple[Parameter, Node]]
    body: tuple[RequestBody, Node] | None


class Document:
    def __init__(self, file: Path) -> None:
        data = read_data(file)
        data = data if isinstance(data, dict) else {}
        if not re.match(r"3(\.|$)", str(data.get("openapi"))):
            hint = "Convert it from Swagger 2 first." if "swagger" in data else ""
            raise InputError(f"{file}: has no line like `openapi: 3.1.0`. {hint}")
        if not isinstance(data.get("paths"), dict):
            raise InputError(f"{file}: has no `paths`.")
        info = data.get("info")
        self.title = str(info.get("title") or "") if isinstance(info, dict) else ""
        uri = file.resolve().as_uri()
        registry: Registry[Any] = Registry(retrieve=cache(_local_file))  # type: ignore[call-arg]
        resolver = registry.with_resource(uri, Resource.opaque(data)).resolver(uri)
        self._paths = Node(data["paths"], resolver)

    def operations(
        self, prefixes: tuple[str, ...], skip: Callable[[str], object]
    ) -> Iterator[Operation]:
        """The operations under the prefixes. `skip` is told of each one that cannot be read."""
        for path, written in self._paths.value.items():
            if str(path).startswith("x-") or not str(path).startswith(prefixes):
                continue
            try:
                item = self._paths.at(written).followed()
                if not isinstance(item.value, dict):
                    raise Unreadable("it holds no operations.")
            except Unreadable as error:
                skip(f"{path}: {error}")
                continue
            for key in item.value:
                try:
                    if str(key).upper() in METHODS:
                        yield _operation(key, str(path), item)
                except Unreadable as error:
                    skip(f"{key.upper()} {path}: {error}")


def _operation(method: str, path: str, item: Node) -> Operation:
    try:
        details = _Operation.model_validate(item.at(item.value[method]).followed().value)
        shared = _Operation(parameters=item.value.get("parameters")).parameters
        nodes = [item.at(each).followed() for each in (shared or []) + (details.parameters or [])]
        found = [(Parameter.model_validate(node.value), node) for node in nodes]
        node = item.at(details.requestBody).followed()
        body = (RequestBody.model_validate(node.value), node) if node.value else None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, (error.title.lstrip("_"), *first["loc"])))
        raise Unreadable(f"{where}: {first['msg']}.") from None
    # An operation's own parameter replaces its path's.
    parameters = {(each.param_in, each.name): (each, node) for each, node in found}
    return Operation(method.upper(), path, details, list(parameters.values()), body)


def _local_file(uri: str) -> Resource[Any]:
    parts = urlsplit(uri)
    if parts.scheme != "file" or parts.netloc:
        raise InputError("remote files are not fetched. Save it beside this one.")
    if not (file := Path(url2pathname(parts.path))).is_file():
        raise InputError(f"there is no file {file}.")
    return Resource.opaque(read_data(file))
