"""Describes the routes of a Flask, Quart, Starlette or FastAPI app as an OpenAPI document.

It runs in the app's process. Routers are read, and not only the app's own document, since that
leaves out hidden routes, mounted apps and which placeholders take slashes.
"""

import inspect
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

ROUTING = "x-claw-routing"
"""An operation's key for the `rank` and `patterns` of its `Route`."""
_KEPT_CONVERTERS = ("int", "path")


class _Found(NamedTuple):
    path: str
    methods: set[str]
    name: str
    handler: Any
    converters: dict[str, Any]


def describe(app: Any) -> dict[str, Any]:
    """An operation's id is its function's name, and is shared by all paths of that function."""
    # Middleware that wraps the whole app keeps it in this attribute.
    while not (hasattr(app, "url_map") or hasattr(app, "routes")) and hasattr(app, "app"):
        app = app.app
    own = app.openapi() if callable(getattr(app, "openapi", None)) else {}
    is_flask = hasattr(app, "url_map")
    found = _flask_routes(app) if is_flask else _starlette_routes(app)
    paths: dict[str, dict[str, Any]] = {}
    names: dict[tuple[int, str, str], str] = {}
    for number, (path, methods, name, handler, converters) in enumerate(found):
        # Starlette takes the first route that fits, and Flask the most specific.
        patterns = {field: converter.regex for field, converter in converters.items()}
        routing = {ROUTING: {"rank": 0 if is_flask else number, "patterns": patterns}}
        chosen = sorted(methods - {"HEAD", "OPTIONS"})
        described = own.get("paths", {}).get(re.sub(r":\w+}", "}", path), {})
        for method in chosen:
            wanted = f"{name}_{method.lower()}" if len(chosen) > 1 else name
            if (key := (id(handler), name, method)) not in names:
                names[key] = f"{method} {path}" if wanted in names.values() else wanted
            operation = described.get(method.lower()) or {"description": inspect.getdoc(handler)}
            listed = paths.setdefault(path, {})
            listed.setdefault(method.lower(), operation | routing | {"operationId": names[key]})
    return {"openapi": "3.1.0", "paths": paths, "components": own.get("components", {})}


def _flask_routes(app: Any) -> Iterator[_Found]:
    for rule in app.url_map.iter_rules():
        if rule.endpoint.rpartition(".")[2] == "static":
            continue
        path = re.sub(r"<(?:(\w+)(?:\(.*?\))?:)?(\w+)>", lambda m: _field(m[2], m[1]), rule.rule)
        forms = [path] if rule.strict_slashes else [path.rstrip("/") or "/", f"{path.rstrip('/')}/"]
        for form in forms:
            handler = app.view_functions.get(rule.endpoint)
            converters = getattr(rule, "_converters", {})
            yield _Found(form, set(rule.methods or ()), rule.endpoint, handler, converters)


def _starlette_routes(app: Any, prefix: str = "") -> Iterator[_Found]:
    # Newer versions of FastAPI keep included routers as a tree.
    flatten = getattr(sys.modules.get("fastapi.routing"), "iter_route_contexts", list)
    for route in flatten(getattr(app, "routes", ())):
        path = prefix + re.sub(
            r"{(\w+):(\w+)}", lambda m: _field(m[1], m[2]), getattr(route, "path", None) or ""
        )
        handler = getattr(route, "endpoint", None)
        if handler is None:
            yield from _starlette_routes(route, path)
        elif not getattr(handler, "__module__", "").startswith("fastapi."):
            # A class says by its attributes which methods it takes.
            written = {name.upper() for name in dir(handler)}
            methods = getattr(route, "methods", None) or written & {
                "GET",
                "POST",
                "PUT",
                "PATCH",
                "DELETE",
            }
            converters = getattr(route, "param_convertors", {})
            yield _Found(path, set(methods), route.name, handler, converters)


def _field(name: str, converter: str | None) -> str:
    return f"{{{name}:{converter}}}" if converter in _KEPT_CONVERTERS else f"{{{name}}}"
