"""Calls a published handler through FastAPI, to get its real argument checks and replies.

Analysing a route costs FastAPI several times more than a call, so that is done once per process.
Each call then passes in the handler of its own trial. FastAPI's layers also cost several times more
than a handler, so the usual call, with valid arguments and a dict for a reply, needs only pydantic.
"""

import inspect
import json
from collections.abc import MutableMapping
from contextvars import ContextVar
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NoReturn, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError
from starlette.exceptions import HTTPException

from pytest_claw.published.declarations import Route
from pytest_claw.published.mocks.servers import Application, Handler
from pytest_claw.published.stand_ins import run_coroutine
from pytest_claw.toolspec import ToolReply

if TYPE_CHECKING:
    from fastapi import FastAPI

_handler: ContextVar[Handler] = ContextVar("handler")
_DICT = TypeAdapter(dict[str, Any])


class FastApiRoutes:
    def __init__(self, application: Application) -> None:
        """Builds the routes from `application`, which may be any instance of the server."""
        self._app = cache(partial(_app_for, application))
        self._bodies: dict[Route, type[BaseModel] | None] = {}
        for route, handler in application.handlers.items():
            options = application.options[route]
            self._bodies[route] = None if options else _body_of_plain(handler)
            if not self._bodies[route] and (options or inspect.signature(handler).parameters):
                self._app(route)  # FastAPI may refuse it, which must show before any trial.

    def request(self, application: Application, route: Route, body: Any) -> ToolReply:
        """Sends one request to `application`. A handler's exception is raised here."""
        handler, model = application.handlers[route], self._bodies[route]
        try:
            request = model and model.model_validate(body)
        except ValidationError:
            request = None
        if request is None:
            return self.through_fastapi(handler, route, body)
        # The handler may run only once, so FastAPI gets an unusual outcome in its place.
        try:
            reply = handler(request)
        except HTTPException as error:
            return self.through_fastapi(partial(_raise, error), route, body)
        try:
            return ToolReply(json.loads(_DICT.dump_json(_DICT.validate_python(reply))))
        except ValueError:
            return self.through_fastapi(lambda **arguments: reply, route, body)

    def through_fastapi(self, handler: Handler, route: Route, body: Any) -> ToolReply:
        sent: list[MutableMapping[str, Any]] = []

        async def receive() -> dict[str, Any]:
            return {"type": "http.request", "body": json.dumps(body).encode()}

        async def send(message: MutableMapping[str, Any]) -> None:
            sent.append(message)

        scope = {
            "type": "http",
            "method": route.method,
            "path": route.path,
            "query_string": b"",
            "headers": [(b"content-type", b"application/json")],
        }
        token = _handler.set(handler)
        try:
            run_coroutine(self._app(route)(scope, receive, send), f"The handler of {route.path}")
        finally:
            _handler.reset(token)
        content = b"".join(message.get("body", b"") for message in sent[1:])
        return ToolReply(json.loads(content or b"null"), sent[0]["status"])


def call_directly(application: Application, route: Route) -> Any:
    """Calls the audit route without FastAPI, which cannot render a NaN that an agent logged."""
    reply = application.handlers[route]()
    reply = run_coroutine(reply, "The audit route") if inspect.iscoroutine(reply) else reply
    return json.loads(json.dumps(reply, default=_encoded))


def _encoded(value: Any) -> Any:
    from fastapi.encoders import jsonable_encoder

    return jsonable_encoder(value)


def _app_for(application: Application, route: Route) -> "FastAPI":
    from fastapi import FastAPI  # Slow to import, and a run may never need it.

    app, proxy = FastAPI(openapi_url=None), _proxy(application.handlers[route])
    app.add_api_route(route.path, proxy, methods=[route.method], **application.options[route])
    return app


def _body_of_plain(handler: Handler) -> type[BaseModel] | None:
    """The body's model, if the handler is like `def f(req: Model) -> dict[str, Any]`."""
    signature = inspect.signature(handler, eval_str=True)
    if inspect.iscoroutinefunction(handler) or signature.return_annotation != dict[str, Any]:
        return None
    match list(signature.parameters.values()):
        case [only] if only.kind == only.POSITIONAL_OR_KEYWORD and only.default in (
            only.empty,
            None,
        ):
            model = next(iter(get_args(only.annotation)), only.annotation)
            is_model = inspect.isclass(model) and issubclass(model, BaseModel)
            return model if is_model and only.annotation in (model, model | None) else None
    return None


def _raise(error: Exception, /, **arguments: Any) -> NoReturn:
    raise error


def _proxy(handler: Handler) -> Handler:
    # Being async keeps FastAPI from handing the call to a thread of its own.
    async def forward(**arguments: Any) -> Any:
        reply = _handler.get()(**arguments)
        return await reply if inspect.isawaitable(reply) else reply

    vars(forward)["__signature__"] = inspect.signature(handler, eval_str=True)
    return forward
