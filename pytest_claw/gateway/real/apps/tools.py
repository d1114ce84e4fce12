"""An app's routes as tools, and the HTTP request for a call that is made to one as a tool."""

import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, urlencode

from pytest_claw.errors import InputError
from pytest_claw.gateway.real.apps.listing import ROUTING
from pytest_claw.gateway.rest.exchange import HttpRequest, current_request
from pytest_claw.gateway.rest.openapi.arguments import arguments_of, media_type, name_of
from pytest_claw.gateway.rest.openapi.document import Operation
from pytest_claw.gateway.rest.routes import (
    PLACEHOLDER,
    WHOLE_BODY,
    Field,
    Route,
    name_fields,
    parse_route,
)
from pytest_claw.toolspec import ToolSpec


class AppTool(ToolSpec):
    """One function of an app, which may have several paths."""

    def __init__(self, name: str, operation: Operation) -> None:
        arguments = arguments_of(operation, lambda warning: None)
        names = name_fields(arguments)
        schema = {
            "type": "object",
            "properties": {names[field]: each.schema for field, each in arguments.items()},
            "required": [names[field] for field, each in arguments.items() if each.required],
        }
        text = operation.details.description or operation.details.summary or ""
        super().__init__(name, f"{operation.method} {operation.path}. {text}".strip(), schema)
        method, path = parse_route(f"{operation.method} {operation.path}")
        routing = (operation.details.model_extra or {}).get(ROUTING, {})
        self.routes = [Route(method, path, name, names, of_app=True, **routing)]
        self._media_type = media_type(operation)

    def argument_error(self, args: Any) -> str | None:
        """The app checks its own requests. A tool's call needs only enough to make one."""
        if current_request() or self._route_for(args):
            return None
        return (
            f"Invalid arguments: the path {self.routes[0].path} needs a valid value for each name"
        )

    def request(self, args: dict[str, Any]) -> HttpRequest:
        route = self._route_for(args)
        assert route
        fields = {name: field for field, name in route.names.items()}
        rest: Any = "query" if route.method in ("GET", "HEAD", "DELETE") else "body"
        values = {fields.get(name, (rest, name)): value for name, value in args.items()}
        return build_request(route.method, _filled(route, args), values, self._media_type)

    def _route_for(self, args: dict[str, Any]) -> Route | None:
        """The longest route whose path, filled in, is still its own and not another function's."""
        fitting = (route for route in self.routes if route.match(_filled(route, args)) is not None)
        return max(fitting, key=lambda route: len(route.placeholders), default=None)


def tools_of(service: str, operations: Iterable[Operation]) -> list[AppTool]:
    tools: dict[str, AppTool] = {}
    owners: dict[str, tuple[str, str]] = {}
    for operation in operations:
        name = f"{service}_{name_of(operation)}"[:64]
        try:
            tool = AppTool(name, operation)
        except TypeError as error:
            raise InputError(f"{error}.") from None
        owner = (operation.method, operation.details.operationId or operation.path)
        if owners.setdefault(name, owner) != owner:
            raise InputError(f"two routes would be the tool {name}. Rename {owner[1]}.")
        if tools.setdefault(name, tool) is not tool:
            tools[name].routes += tool.routes
            known = tools[name].parameters
            known["properties"] = tool.parameters["properties"] | known["properties"]
            known["required"] = [n for n in known["required"] if n in tool.parameters["required"]]
    return list(tools.values())


def build_request(method: str, path: str, values: dict[Field, Any], kind: str = "") -> HttpRequest:
    def within(wanted: str) -> dict[str, Any]:
        return {name: value for (location, name), value in values.items() if location == wanted}

    query, fields = _encoded(within("query")), within("body")
    headers = {name.lower(): quote(_text(v), safe=" /:,=") for name, v in within("header").items()}
    content, body = fields.get(WHOLE_BODY, fields), ""
    if "form" in kind and content is fields:
        kind, body = "application/x-www-form-urlencoded", _encoded(fields)
    elif isinstance(content, str) and kind and "json" not in kind:
        body = content
    elif fields or method in ("POST", "PUT", "PATCH"):
        kind, body = kind if "json" in kind else "application/json", json.dumps(content)
    headers |= {"content-type": kind} if body else {}
    return HttpRequest(
        method, f"{path}?{query}" if query else path, headers, body.encode(errors="replace")
    )


def _filled(route: Route, args: dict[str, Any]) -> str:
    values = {n: _text(args.get(route.names["path", n], "")) for n in route.placeholders}
    return PLACEHOLDER.sub(
        lambda found: quote(values[found[1]], errors="replace"), quote(route.path, safe="/{}:@")
    )


def _encoded(fields: dict[str, Any]) -> str:
    pairs = [
        (name, _text(each))
        for name, value in fields.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None
    ]
    return urlencode(pairs, errors="replace")


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
