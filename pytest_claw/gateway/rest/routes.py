"""The HTTP routes of a service. Each stands for a tool, so that the gateway sees only tools."""

import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from urllib.parse import unquote

from pytest_claw.toolspec import ToolSpec

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
WHOLE_BODY = "request_body"
"""The argument for a body that is neither a JSON object nor a form."""
CREDENTIAL = re.compile(r"api[_-]?key|access_token|client_secret", re.IGNORECASE)
"""The fields whose values are not saved."""
PLACEHOLDER = re.compile(r"\{([^{}/:]+)(?::(int|path))?\}")

Location = Literal["path", "body", "query", "header"]
Field = tuple[Location, str]
"""Where a value stands in a request, and under which name."""

_PATTERNS = {None: "([^/]+)", "int": "(-?[0-9]+)", "path": "(.+?)"}


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    """Such as `/orders/{id}`. `{id:int}` takes only digits, and `{name:path}` slashes too."""
    tool: str
    names: Mapping[Field, str] = field(default_factory=dict)
    """The tool's argument for each field that the route declares."""
    of_app: bool = False
    """Matches as apps' routers do: `%2F` is a slash, and a last slash counts."""
    rank: int = 0
    """Its place among an app's routes, if the app takes the first that fits."""
    patterns: Mapping[str, str] = field(default_factory=dict)
    """What an app's router demands of each placeholder's value."""

    @cached_property
    def placeholders(self) -> list[str]:
        return [match[1] for match in PLACEHOLDER.finditer(self.path)]

    @cached_property
    def form(self) -> str:
        """The path without its placeholders' names."""
        return PLACEHOLDER.sub(r"{\2}", self.path)

    def match(self, path: str) -> dict[str, str] | None:
        """The placeholders' values, if the path is this route's."""
        path = _decoded(re.sub("%2[Ff]", "/", path) if self.of_app else path)
        if not path.startswith(self.path.partition("{")[0].rstrip("/")):
            return None
        if not (found := self._pattern.fullmatch(path)):
            return None
        values = dict(zip(self.placeholders, map(unquote, found.groups()), strict=True))
        fits = all(re.fullmatch(self.patterns.get(n, "(?s).*"), v) for n, v in values.items())
        return values if fits else None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        parts = PLACEHOLDER.split(self.path if self.of_app else self.path.rstrip("/"))
        literals, kinds = parts[::3], parts[2::3]
        patterns = [*(_PATTERNS[kind] for kind in kinds), "" if self.of_app else "/?"]
        return re.compile(
            "".join(re.escape(a) + b for a, b in zip(literals, patterns, strict=True))
        )


def _decoded(path: str) -> str:
    """Leaves `%2F` and `%25` for later, so that an encoded slash stays within its value."""
    return unquote(re.sub("%(?=2[5Ff])", "%25", path)) if "%" in path else path


def parse_route(written: str) -> tuple[str, str]:
    """The method and the path of `POST /orders/{id}`. Raises TypeError for another form."""
    method, _, path = " ".join(written.split()).partition(" ")
    if method.upper() not in METHODS or not re.fullmatch(r"/[^{}<>?]*", PLACEHOLDER.sub("", path)):
        raise TypeError(f"a route is written like 'POST /orders/{{id}}/refunds', not {written!r}")
    return method.upper(), path


def precedence(route: Route) -> tuple[int, list[tuple[bool, int, bool]]]:
    """Sorts `/orders/new` before `/orders/{id}.json`, and that before `/orders/{id}`."""
    return route.rank, [
        (":path}" in part, -len(PLACEHOLDER.sub("", part)), "{" in part and ":int}" not in part)
        for part in route.path.split("/")
    ]


def find_route(
    routes: Sequence[Route], method: str, path: str
) -> tuple[Route, dict[str, str]] | None:
    """The first route that takes the request, and its placeholders' values."""
    matches = [
        (route, values)
        for wanted in (method, *(["GET"] if method == "HEAD" else []))
        for route in routes
        if route.method == wanted and (values := route.match(path)) is not None
    ]
    exact = (each for each in matches if each[0].path.endswith("/") == path.endswith("/"))
    return next(exact, matches[0] if matches else None)


def argument_name(name: str) -> str:
    """A field's name as a Python parameter: `page_size` for `page-size`, `from_` for `from`."""
    name = re.sub(r"\W", "_", name.replace("<", "_lt").replace(">", "_gt"), flags=re.ASCII)
    if not name or name[0].isdigit():
        return f"_{name}"
    is_reserved = keyword.iskeyword(name) or name.lstrip("_") in ("state", "", "debug__")
    return f"{name}_" if is_reserved else name


def name_fields(fields: Iterable[Field], taken: Iterable[str] = ()) -> dict[Field, str]:
    """An argument for each field. If `id` is taken, that of the body becomes `body_id`."""
    names: dict[Field, str] = {}
    used = set(taken)
    for location, written in fields:
        name = argument_name(written.lower() if location == "header" else written)
        while name in used:
            name = f"{location}_{name}"
        used.add(names.setdefault((location, written), name))
    return names


def other_requests(service: str) -> ToolSpec:
    """The tool under which requests that match no route are audited. It is not offered."""
    properties = {"method": {"type": "string"}, "path": {"type": "string"}}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    spec = ToolSpec(f"{service}_other_request", "Send an HTTP request.", schema)
    spec.offered = False
    return spec
