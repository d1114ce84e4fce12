"""Watches and streams the HTTP requests that litellm makes for us.

litellm has no setting for any of this. It takes `x-api-key` along to wherever a redirect points,
and its exceptions lose the status, code and headers that tell an outage from an overflow. Its own
streaming builds several objects for each token, and does not see a server's keep-alive events. So
litellm writes a plain request, we stream it, and litellm reads the whole reply.
"""

import asyncio
import json
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import httpx

from pytest_claw.models.replies.failures import Failure
from pytest_claw.models.transports.transport import (
    Patience,
    check_size,
    decode_reply,
    encode_request,
)
from pytest_claw.models.wires import WIRES, gemini
from pytest_claw.models.wires.events import Json, broken_off

_Assemble = Callable[[list[Json]], Json]
_FRAMING = ("content-encoding", "content-length", "transfer-encoding")


@dataclass
class Exchange:
    """One call's HTTP traffic."""

    patience: Patience
    stream: Json
    """The fields that ask a chat-completions server for a stream. Empty to ask for none."""
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    sent: Json = field(default_factory=dict)
    """These three are as litellm wrote them."""
    response: httpx.Response | None = None
    failure: Failure | None = None
    """Kept here, since litellm replaces any exception with its own."""

    def watching(self) -> asyncio.Timeout:
        """Makes this the exchange of the running task, and gives the task's time limit."""
        current.set(self)
        self.limit = asyncio.timeout(self.patience.seconds)
        return self.limit


current: ContextVar[Exchange] = ContextVar("exchange")


def watch() -> None:
    """Outside our calls, httpx works as before."""
    send = httpx.AsyncClient.send

    @wraps(send)
    async def watched(client: Any, request: httpx.Request, **options: Any) -> httpx.Response:
        exchange = current.get(None)
        if exchange is None:
            return await send(client, request, **options)
        request, assemble = _prepared(request, exchange)
        options |= {"follow_redirects": False, "stream": True}
        try:
            response = await send(client, request, **options)
            exchange.response = await _whole(response, exchange, assemble)
        except Failure as failure:
            exchange.failure = failure
            raise
        return exchange.response

    httpx.AsyncClient.send = watched  # type: ignore[method-assign, assignment]


def _prepared(request: httpx.Request, exchange: Exchange) -> tuple[httpx.Request, _Assemble | None]:
    """The request as a streamed one, if we can read its protocol's events."""
    if "json" not in request.headers.get("content-type", "") or not request.content:
        return request, None
    body = exchange.sent = json.loads(request.content)
    exchange.url = str(request.url)
    exchange.headers = {k: v for k, v in request.headers.items() if k not in _FRAMING}
    signed = request.headers.get("authorization", "").startswith("AWS4")
    url, fields, assemble = _streaming(request.url, body, exchange.stream)
    if signed or not exchange.stream or not assemble:
        return request, None
    content = encode_request(body | fields)
    streamed = httpx.Request(
        "POST", url, headers=exchange.headers, content=content, extensions=request.extensions
    )
    return streamed, assemble


def _streaming(url: httpx.URL, body: Json, chat: Json) -> tuple[httpx.URL, Json, _Assemble | None]:
    """The address and the fields that ask for a stream, and what reads it."""
    path = url.path
    if path.endswith(":generateContent"):
        url = httpx.URL(str(url).replace(":generateContent", ":streamGenerateContent"))
        return url.copy_set_param("alt", "sse"), {}, gemini.assemble
    if path.endswith(":rawPredict"):  # Another maker's model on Vertex.
        url = httpx.URL(str(url).replace(":rawPredict", ":streamRawPredict"))
        path = WIRES["messages" if "anthropic_version" in body else "chat"].route
    for name, wire in WIRES.items():
        if path.endswith(wire.route):
            return url, chat if name == "chat" else {"stream": True}, wire.assemble
    return url, {}, None


async def _whole(
    response: httpx.Response, exchange: Exchange, assemble: _Assemble | None
) -> httpx.Response:
    content = bytearray()
    streams = response.is_success and exchange.patience.is_for(response.headers)
    now = asyncio.get_running_loop().time
    try:
        async for piece in response.aiter_bytes():
            content += piece
            check_size(content)
            if streams:
                exchange.limit.reschedule(now() + exchange.patience.renew())
    except httpx.TransportError:
        raise broken_off() from None
    finally:
        await response.aclose()
    headers = {name: value for name, value in response.headers.items() if name not in _FRAMING}
    body = bytes(content)
    if assemble and response.is_success:
        body = json.dumps(decode_reply(response.status_code, body, headers, assemble)).encode()
        headers["content-type"] = "application/json"
    whole = httpx.Response(
        response.status_code, headers=headers, content=body, request=response.request
    )
    whole.elapsed = response.elapsed
    return whole
