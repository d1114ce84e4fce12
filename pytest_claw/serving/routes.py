"""Answers an agent's HTTP request to one of a service's own routes, by calling the route's tool."""

from dataclasses import replace

from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.gateway import RunningService
from pytest_claw.gateway.rest.exchange import HttpReply, HttpRequest, answering
from pytest_claw.gateway.rest.routes import Route, find_route, other_requests
from pytest_claw.serving.arguments import read_arguments
from pytest_claw.serving.server import Request, Response
from pytest_claw.trial.runtime import UseTool

RETRY_AFTER_SECONDS = 1
_SET_BY_SERVER = ("content-type", "content-length", "connection", "transfer-encoding", "date")


def speaks_http(service: RunningService) -> bool:
    other = other_requests(service.name).name
    return any(tool.name == other for tool in service.tools)


def answer_route(service: RunningService, use: UseTool, received: Request) -> Response:
    request = HttpRequest(
        received.method, received.target, received.headers, received.body, received.is_too_large
    )
    path = request.target.partition("?")[0]
    route, in_path = find_route(getattr(service, "routes", ()), request.method, path) or (
        Route(request.method, path, other_requests(service.name).name),
        {"method": request.method, "path": path},
    )
    spec = next(tool for tool in service.tools if tool.name == route.tool)
    with answering(request) as exchange:
        call = use(route.tool, read_arguments(request, route, in_path, spec.parameters))
    return _response(call, exchange.reply)


def _response(call: Call, reply: HttpReply | None) -> Response:
    """The service's own reply, unless a fault or a resumed trial's record has replaced it."""
    plain = Response.json(call.response, call.status)
    if reply is None or reply.status != call.status:
        wait = [("Retry-After", str(RETRY_AFTER_SECONDS))] if call.status == 429 else []
        return replace(plain, headers=wait)
    headers = [(name, value) for name, value in reply.headers if name.lower() not in _SET_BY_SERVER]
    if reply.as_tool_reply().body != call.response:
        return replace(plain, headers=headers)
    kinds = (value for name, value in reply.headers if name.lower() == "content-type")
    return Response(reply.status, reply.body, next(kinds, ""), headers)
