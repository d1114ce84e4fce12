"""A mock service: typed functions as the routes of a Flask app, which is called in process."""

import bisect
import copy
import inspect
import io
import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar, cast, overload

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from pytest_claw.errors import InputError
from pytest_claw.evidence.trace import Call
from pytest_claw.files import read_data
from pytest_claw.gateway.effects import EFFECTS, Declaration, Effect
from pytest_claw.gateway.history import History
from pytest_claw.gateway.rest.exchange import HttpReply, keep_reply
from pytest_claw.gateway.rest.routes import (
    PLACEHOLDER,
    WHOLE_BODY,
    Field,
    Route,
    name_fields,
    other_requests,
    parse_route,
    precedence,
)
from pytest_claw.gateway.validation import normalise
from pytest_claw.gateway.values import json_form, strict_copy
from pytest_claw.toolspec import FunctionSpec, InvalidArguments, ToolReply, ToolSpec

Handler = TypeVar("Handler", bound=Callable[..., Any])
Options = Mapping[str, Any]

_NO_OPTIONS: Options = MappingProxyType({})
_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Service:
    """A set of tools over one state.

    `shape` describes the data (see `shapes`). `missing` gives a reason to skip the task, or None.
    """

    def __init__(
        self,
        name: str,
        shape: dict[str, Any] | None = None,
        *,
        missing: Callable[[Options], str | None] = lambda options: None,
    ) -> None:
        self.name = name
        self.shape = shape
        self.missing = missing
        self.tools: list[ToolSpec] = []
        self.effects: dict[str, Declaration] = {}
        self.routes: list[Route] = []
        # The finder fills these in.
        self.source = Path()
        self.helpers: dict[str, Path] = {}
        self.description = ""
        self.app = Flask(__name__, static_folder=None)
        self.app.register_error_handler(HTTPException, _error_response)

    @overload
    def tool(self, function: Handler, /) -> Handler: ...

    @overload
    def tool(
        self, /, *, name: str | None = None, effect: Declaration | None = None
    ) -> Callable[[Handler], Handler]: ...

    def tool(
        self,
        function: Handler | None = None,
        /,
        *,
        name: str | None = None,
        effect: Declaration | None = None,
    ) -> Any:
        """Makes `function(state, ...)` the tool `<service>_<function>`, or the tool `name`."""

        def register(function: Handler) -> Handler:
            tool_name = name or f"{self.name}_{function.__name__}"
            spec = FunctionSpec(tool_name, function, skip=_takes_state(function))
            self._add(spec, _view(function, spec), effect)
            return function

        return register(function) if function else register

    def route(
        self,
        route: str,
        /,
        *,
        name: str | None = None,
        effect: Declaration | None = None,
        headers: Sequence[str] = (),
    ) -> Callable[[Handler], Handler]:
        """Makes a function a tool, and serves it at a route such as `POST /orders/{id}/refunds`.

        The `headers` become arguments too: `Idempotency-Key` is `idempotency_key`.
        """
        method, path = parse_route(route)
        fields: list[Field] = [("path", match[1]) for match in PLACEHOLDER.finditer(path)]
        fields += [
            ("header", each) for each in ([headers] if isinstance(headers, str) else headers)
        ]
        names = name_fields(fields)

        def register(function: Handler) -> Handler:
            tool_name = name or f"{self.name}_{function.__name__}"
            spec = _RouteSpec(tool_name, function, skip=_takes_state(function))
            if lacking := [each for each in names.values() if each not in spec.names]:
                raise TypeError(f"{function.__name__} needs the parameter `{lacking[0]}`")
            self._add_route(Route(method, path, tool_name, names))
            self._add(spec, _view(function, spec), effect or ("read" if method == "GET" else None))
            return function

        return register

    def _add(self, spec: ToolSpec, view: Callable[[], Any], effect: Declaration | None) -> None:
        if not (effect is None or callable(effect) or effect in EFFECTS):
            raise TypeError(f"a tool's effect is one of {', '.join(EFFECTS)}, not {effect!r}")
        if not _TOOL_NAME.fullmatch(spec.name):
            raise TypeError(f"models take at most 64 of A-Z a-z 0-9 _ -, not {spec.name!r}")
        if spec.name in self.app.view_functions:
            raise TypeError(f"the tool {spec.name} is defined twice")
        self.app.post(f"/{spec.name}", endpoint=spec.name)(view)
        self.tools.append(spec)
        if effect:
            self.effects[spec.name] = effect

    def _add_route(self, route: Route) -> None:
        if any((each.method, each.form) == (route.method, route.form) for each in self.routes):
            raise TypeError(f"the route {route.method} {route.path} is defined twice")
        if not self.routes:
            self._add(other_requests(self.name), self._refuse_request, "read")
        bisect.insort(self.routes, route, key=precedence)

    def _refuse_request(self) -> None:
        args = json.loads(request.get_data())
        if methods := {each.method for each in self.routes if each.match(args["path"]) is not None}:
            abort(405, f"This path takes {', '.join(sorted(methods))}.")
        abort(404, "There is no such route.")

    def effect_of(self, call: Call, state: Any) -> Effect:
        """What a valid call does. A tool that declares nothing is taken to write."""
        declared = cast(Effect, call.effect) or self.effects.get(call.tool, "write")
        return declared(call, state) if callable(declared) else declared

    @property
    def today(self) -> date:
        """In a handler: the task's date."""
        return _instance().today

    @property
    def now(self) -> str:
        """In a handler: the timestamp for new records. It is always noon, so trials repeat."""
        return f"{self.today}T12:00"

    @property
    def options(self) -> Options:
        """In a handler: the options that the trial started the service with."""
        return _instance().options

    def new_id(self, table: str, prefix: str) -> str:
        """In a handler: an id in the style of the table's own, which no record has had."""
        return _instance().history.new_id(table, prefix)

    def load(self, path: Path | None) -> Any:
        """The starting state in a JSON or YAML file; with no file, the empty state."""
        return self.check(read_data(path) if path else None, path or self.name)

    def check(self, data: Any, source: Path | str) -> Any:
        """`data` as a starting state, or an InputError that names `source`."""
        try:
            data = strict_copy({} if data is None else data)
        except ValueError as error:
            raise InputError(f"{source}: {error}. Write it as text or a plain number.") from None
        return normalise(data, self.shape, source) if self.shape else data

    def start(self, state: Any, *, today: date, options: Options = _NO_OPTIONS) -> "Instance":
        return Instance(self, state, today, options)


class Instance:
    """A service with one trial's own state."""

    def __init__(self, service: Service, state: Any, today: date, options: Options) -> None:
        self.name = service.name
        self.tools = service.tools
        self.effects = service.effects
        self.routes = service.routes
        self.app = service.app
        self.shape = service.shape
        self.today = today
        self.options = options
        self.data = strict_copy(state)
        self.history = History(service.shape, state)

    @property
    def state(self) -> Any:
        changes = self.history.changes(self.data)
        return changes | self.data if changes else self.data

    def copy(self) -> "Instance":
        """An instance with the present state, which then goes its own way."""
        other = copy.copy(self)
        other.data = strict_copy(self.data)
        return other

    def call(self, tool: str, args: dict[str, Any]) -> ToolReply:
        body = json.dumps(args).encode()
        environ = {
            "REQUEST_METHOD": "POST",
            "PATH_INFO": f"/{tool}",
            "SERVER_NAME": "localhost",
            "SERVER_PORT": "80",
            "CONTENT_TYPE": "application/json",
            "CONTENT_LENGTH": str(len(body)),
            "wsgi.url_scheme": "http",
            "wsgi.input": io.BytesIO(body),
            "claw.instance": self,
        }
        with self.app.request_context(environ):
            response = self.app.full_dispatch_request()
        keep_reply(HttpReply(response.status_code, list(response.headers), response.get_data()))
        text = response.get_data().decode("utf-8", "replace")
        if not text and response.is_json:
            return ToolReply(None, response.status_code)
        return ToolReply(json.loads(text) if response.is_json else text, response.status_code)

    def close(self) -> None:
        """There is nothing to release."""


class _RouteSpec(FunctionSpec):
    """Ignores fields that the function does not take, as most HTTP servers do."""

    @property
    def names(self) -> Collection[str]:
        return self._hints.keys()

    @cached_property
    def parameters(self) -> dict[str, Any]:  # type: ignore[override]
        return {k: v for k, v in super().parameters.items() if k != "additionalProperties"}

    def convert(self, args: dict[str, Any]) -> dict[str, Any]:
        if WHOLE_BODY in args and WHOLE_BODY not in self.names:
            abort(400, "The body is neither a JSON object nor a form.")
        return super().convert({name: args[name] for name in args if name in self.names})


def _instance() -> Instance:
    instance: Instance = request.environ["claw.instance"]
    return instance


def _takes_state(function: Callable[..., Any]) -> bool:
    names = [name.lstrip("_") for name in inspect.signature(function).parameters]
    if names[:1] in (["state"], [""]):
        return True
    if "state" in names:
        raise TypeError(f"{function.__name__}: `state` must be the first parameter")
    return False


def _view(function: Callable[..., Any], spec: FunctionSpec) -> Callable[[], Any]:
    takes_state = _takes_state(function)

    def view() -> Any:
        try:
            args = spec.convert(json.loads(request.get_data()))
        except InvalidArguments as error:
            abort(422, str(error))
        result = function(_instance().data, **args) if takes_state else function(**args)
        body, *rest = result if _has_status(result) else (result,)
        response = body if isinstance(body, Response) else _json_response(body)
        return (response, *rest) if rest else response

    return view


def _has_status(result: Any) -> bool:
    """Whether this is `body, 201`, perhaps with headers, as in Flask, and not a JSON array."""
    match result:
        case tuple((_, int(status)) | (_, int(status), dict() | list())):
            return 200 <= status <= 599
    return isinstance(result, tuple) and any(isinstance(each, Response) for each in result[:1])


def _json_response(body: Any, status: int | None = 200) -> Response:
    text = json.dumps(body, allow_nan=False, default=json_form)
    return Response(text, status, content_type="application/json")


def _error_response(error: HTTPException) -> Response:
    return _json_response({"error": error.description}, error.code)
