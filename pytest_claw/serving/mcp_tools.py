"""A trial's tools over MCP's streamable HTTP, through the official SDK.

It is stateless: each request gets its own event loop, on the thread of its connection.
"""

import asyncio
import base64
from collections.abc import Mapping
from typing import Any

from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from pytest_claw.errors import Outage
from pytest_claw.evidence.images import ImageStore
from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.gateway import RunningService
from pytest_claw.gateway.real.mcp_sdk import protocol_error, stateless_server
from pytest_claw.gateway.real.mcp_values import McpTool
from pytest_claw.models.replies.reply import whole_characters
from pytest_claw.serving.server import MAX_BODY_BYTES, Request, Response
from pytest_claw.toolspec import ToolSpec
from pytest_claw.trial.runtime import Stopped, UseTool, result_text


def answer(
    request: Request, specs: Mapping[str, ToolSpec], use: UseTool, images: ImageStore
) -> Response:
    if request.method != "POST":
        return Response.error(405, "This server has no sessions, and sends nothing unasked.")

    def call_tool(params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            call = use(params.name, params.arguments or {})
        except (Stopped, Outage):
            ended = {"type": "text", "text": "The trial has ended."}
            return types.CallToolResult.model_validate({"content": [ended], "isError": True})
        return _result(call, images, is_real=isinstance(specs.get(params.name), McpTool))

    server = stateless_server(list(map(_listed, specs.values())), call_tool, MAX_BODY_BYTES)
    return asyncio.run(_exchange(server, request))


def answer_for_service(
    service: RunningService, use: UseTool, images: ImageStore, request: Request
) -> Response:
    """Serves one service's tools alone, so the agent's client sees what its own server offers."""
    specs = {spec.name: spec for spec in service.tools}

    def use_own(name: str, args: dict[str, Any]) -> Call:
        if name not in specs:  # This address has no token, so it must not lead to the sandbox.
            raise protocol_error(types.INVALID_PARAMS, f"Unknown tool: {name}")
        return use(name, args)

    return answer(request, specs, use_own, images)


def _listed(spec: ToolSpec) -> types.Tool:
    if isinstance(spec, McpTool):
        return spec.listed
    listed = {"name": spec.name, "description": spec.description, "inputSchema": spec.parameters}
    return types.Tool.model_validate(listed)


def _result(call: Call, images: ImageStore, *, is_real: bool) -> types.CallToolResult:
    """The result of a real MCP server's tool gets back the form that the agent's client knows."""
    said = call.response
    if not call.ok and isinstance(said, dict):
        said = said.get("error")
    text = whole_characters(said if is_real and isinstance(said, str) else result_text(call))
    pictures = [
        {
            "type": "image",
            "data": base64.b64encode(images.read(image)).decode(),
            "mimeType": "image/png" if image.endswith(".png") else "image/jpeg",
        }
        for image in call.images
    ]
    result = {"content": [{"type": "text", "text": text}, *pictures], "isError": not call.ok}
    if is_real and call.ok and isinstance(said, dict):
        result["structuredContent"] = said
    return types.CallToolResult.model_validate(result)


async def _exchange(manager: StreamableHTTPSessionManager, request: Request) -> Response:
    """Hands one request to the SDK's ASGI application."""
    headers = [(n.encode("latin-1"), v.encode("latin-1")) for n, v in request.headers.items()]
    scope = {"type": "http", "method": "POST", "path": "/", "query_string": b"", "headers": headers}
    incoming: asyncio.Queue[Any] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": request.body})
    sent: list[Any] = []

    async def send(message: Any) -> None:
        sent.append(message)

    async with manager.run():
        await manager.handle_request(scope, incoming.get, send)
    start, *parts = sent
    content_type = dict(start["headers"]).get(b"content-type", b"application/json").decode()
    return Response(start["status"], b"".join(p.get("body", b"") for p in parts), content_type)
