"""Calls a published handler through FastAPI, to get its real argument checks and replies.

Analysing a route costs FastAPI several times more than a call, so that is done once per process.
Each call then passes in the handler of its own trial.
"""

import inspect
import json
from collections.abc import MutableMapping
from contextvars import ContextVar
from typing import Any

from fastapi import FastAPI
from fastapi.encoders import jsonable_encoder

from pytest_claw.published.declarations import Route
from pytest_claw.published.mocks.servers import Application, Handler
from pytest_claw.published.stand_ins import run_coroutine
from pytest_claw.toolspec import ToolReply

_handler: ContextVar[Handler] = ContextVar("handler")


class FastApiRoutes:
    def __init__(self, application: Application) -> None:
        """Builds the routes from `application`, which may be any instance of the server."""
        self._app = FastAPI(openapi_url=None)
        for route, handler in application.handlers.items():
            options = application.options[route]
            self._app.add_api_route(route.path, _proxy(handler), methods=[route.method], **options)

    def request(self, application: Application, route: Route, body: Any) -> ToolReply:
        """Sends one request to `application`. A handler's exception is raised here."""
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
        token = _handler.set(application.handlers[route])
        try:
            run_coroutine(self._app(scope, receive, send), f"The handler of {route.path}")
        finally:
            _handler.reset(token)
        content = b"".join(message.get("body", b"") for message in sent[1:])
        return ToolReply(json.loads(content or b"null"), sent[0]["status"])


def call_directly(application: Application, route: Route) -> Any:
    """Calls the audit route without FastAPI, which cannot render a NaN that an agent logged."""
    reply = application.handlers[route]()
    reply = run_coroutine(reply, "The audit route") if inspect.iscoroutine(reply) else reply
    return json.loads(json.dumps(reply, default=jsonable_encoder))


def _proxy(handler: Handler) -> Handler:
    # Being async keeps FastAPI from handing the call to a thread of its own.
    async def forward(**arguments: Any) -> Any:
        reply = _handler.get()(**arguments)
        return await reply if inspect.isawaitable(reply) else reply

    vars(forward)["__signature__"] = inspect.signature(handler, eval_str=True)
    return forward
