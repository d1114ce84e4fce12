"""A trial's tools over MCP's streamable HTTP, through the official SDK.

It is stateless: each request gets its own event loop, on the thread of its connection.
"""

import asyncio
import base64
from collections.abc import Mapping
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError

from pytest_claw.errors import Outage
from pytest_claw.evidence.images import ImageStore
from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.gateway import RunningService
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

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(spec) for spec in specs.values()])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            call = use(params.name, params.arguments or {})
        except (Stopped, Outage):
            ended = types.TextContent(text="The trial has ended.")
            return types.CallToolResult(content=[ended], is_error=True)
        return _result(call, images, is_real=isinstance(specs.get(params.name), McpTool))

    server: Server[Any] = Server("claw", on_list_tools=list_tools, on_call_tool=call_tool)
    return asyncio.run(_exchange(server, request))


def answer_for_service(
    service: RunningService, use: UseTool, images: ImageStore, request: Request
) -> Response:
    """Serves one service's tools alone, so the agent's client sees what its own server offers."""
    specs = {spec.name: spec for spec in service.tools}

    def use_own(name: str, args: dict[str, Any]) -> Call:
        if name not in specs:  # This address has no token, so it must not lead to the sandbox.
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {name}")
        return use(name, args)

    return answer(request, specs, use_own, images)


def _listed(spec: ToolSpec) -> types.Tool:
    if isinstance(spec, McpTool):
        return spec.listed
    return types.Tool(name=spec.name, description=spec.description, input_schema=spec.parameters)


def _result(call: Call, images: ImageStore, *, is_real: bool) -> types.CallToolResult:
    """The result of a real MCP server's tool gets back the form that the agent's client knows."""
    said = call.response
    if not call.ok and isinstance(said, dict):
        said = said.get("error")
    text = whole_characters(said if is_real and isinstance(said, str) else result_text(call))
    pictures = [
        types.ImageContent(
            data=base64.b64encode(images.read(image)).decode(),
            mime_type="image/png" if image.endswith(".png") else "image/jpeg",
        )
        for image in call.images
    ]
    result = types.CallToolResult(
        content=[types.TextContent(text=text), *pictures], is_error=not call.ok
    )
    if is_real and call.ok and isinstance(said, dict):
        result.structured_content = said
    return result


async def _exchange(server: Server[Any], request: Request) -> Response:
    """Hands one request to the SDK's ASGI application."""
    headers = [(n.encode("latin-1"), v.encode("latin-1")) for n, v in request.headers.items()]
    scope = {"type": "http", "method": "POST", "path": "/", "query_string": b"", "headers": headers}
    incoming: asyncio.Queue[Any] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": request.body})
    sent: list[Any] = []

    async def send(message: Any) -> None:
        sent.append(message)

    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
    )
    async with manager.run():
        await manager.handle_request(scope, incoming.get, send)
    start, *parts = sent
    content_type = dict(start["headers"]).get(b"content-type", b"application/json").decode()
    return Response(start["status"], b"".join(p.get("body", b"") for p in parts), content_type)
