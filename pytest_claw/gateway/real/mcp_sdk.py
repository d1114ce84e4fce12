"""All that differs between versions 1 and 2 of the MCP SDK, since an agent may pin either.

Their types name fields differently, so other files build and read them by the protocol's names.
"""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from typing import Any

import anyio
import mcp
from mcp import types
from mcp.client.streamable_http import streamable_http_client
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import BaseModel

CallTool = Callable[[types.CallToolRequestParams], types.CallToolResult]

# Types are checked against version 2, so the names of version 1 are reached through Any.
_sdk: Any = mcp
_IS_1 = not hasattr(mcp, "Client")
_LOST_IN_1 = ((-32000, "Connection closed"), (32600, "Session terminated"))
_LOST_IN_2 = ("ConnectionClosedError", "RequestTimeoutError", "SessionNotFoundError")


def fields_of(value: BaseModel) -> dict[str, Any]:
    return value.model_dump(by_alias=True)


def protocol_error(code: int, message: str) -> Exception:
    if not _IS_1:
        return mcp.MCPError(code, message)
    error: Exception = _sdk.McpError(types.ErrorData(code=code, message=message))
    return error


def refusal_in(error: Exception) -> types.ErrorData | None:
    """The protocol error that the server sent. None for any other, such as a lost connection."""
    said = getattr(error, "error", None)
    if not isinstance(said, types.ErrorData) or type(error).__name__ in _LOST_IN_2:
        return None
    return None if _IS_1 and (said.code, said.message) in _LOST_IN_1 else said


@asynccontextmanager
async def http_transport(url: str, **client_options: Any) -> AsyncIterator[Any]:
    http = import_module("httpx" if _IS_1 else "httpx2").AsyncClient(**client_options)
    options: dict[str, Any] = {} if _IS_1 else {"keep_open_on_network_error": True}
    async with http, streamable_http_client(url, http_client=http, **options) as streams:
        yield streams[:2]


@asynccontextmanager
async def open_client(transport: Any, timeout: float) -> AsyncIterator[Any]:
    """Gives a client with `list_tools` and `call_tool`, which passes results on unchecked."""
    if not _IS_1:
        # Unlike a plain session, it also reaches a server that has no `initialize`.
        client = mcp.Client(transport, read_timeout_seconds=timeout, validate_tool_results=False)
        async with client:
            yield client
        return
    async with transport as streams, _sdk.ClientSession(*streams) as session:
        session._validate_tool_result = lambda *_: anyio.sleep(0)
        try:
            with anyio.fail_after(timeout):
                await session.initialize()
            yield session
        finally:
            # After a network error, a call would wait for its reply until the timeout.
            for waiting in list(session._response_streams.values()):
                waiting.close()


def stateless_server(
    tools: list[types.Tool], call_tool: CallTool, max_body_bytes: int
) -> StreamableHTTPSessionManager:
    async def on_list(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def on_call(_: Any, params: Any) -> types.CallToolResult:
        return call_tool(params)

    async def as_in_1(handle: Callable[..., Awaitable[Any]], request: Any) -> Any:
        return _sdk.types.ServerResult(await handle(None, request.params))

    server: Any
    if _IS_1:
        server = Server("claw")
        server.request_handlers[types.ListToolsRequest] = partial(as_in_1, on_list)
        server.request_handlers[types.CallToolRequest] = partial(as_in_1, on_call)
    else:
        server = Server("claw", on_list_tools=on_list, on_call_tool=on_call)
    has_limit = (
        "max_request_body_size" in inspect.signature(StreamableHTTPSessionManager).parameters
    )
    limit: dict[str, Any] = {"max_request_body_size": max_body_bytes} if has_limit else {}
    return StreamableHTTPSessionManager(server, json_response=True, stateless=True, **limit)
