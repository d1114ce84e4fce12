"""The HTTP request behind a call, and the reply as the service wrote it.

The gateway passes on only what it audits: arguments, a status and a JSON value. Headers and exact
bytes go around it, since they hold the agent's credentials and mean nothing to a tool's caller.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

from pytest_claw.gateway.values import strict_copy
from pytest_claw.toolspec import ToolReply


@dataclass(frozen=True)
class HttpRequest:
    method: str
    target: str
    """The path and the query string, as they were sent."""
    headers: Mapping[str, str]
    """By name in lower case."""
    body: bytes
    is_too_large: bool = False
    """Its body was not read."""


@dataclass(frozen=True)
class HttpReply:
    status: int
    headers: Sequence[tuple[str, str]]
    body: bytes

    def as_tool_reply(self) -> ToolReply:
        """The body is decoded if it is declared to be JSON, and is. Otherwise it is text."""
        text = self.body.decode("utf-8", "replace")
        if any(name.lower() == "content-type" and "json" in value for name, value in self.headers):
            with suppress(ValueError, RecursionError):
                return ToolReply(strict_copy(json.loads(text)), self.status)
        return ToolReply(text, self.status)


@dataclass
class Exchange:
    request: HttpRequest
    reply: HttpReply | None = None


_current: ContextVar[Exchange | None] = ContextVar("exchange", default=None)


@contextmanager
def answering(request: HttpRequest) -> Iterator[Exchange]:
    """Within the block, this thread's call to a service is made for `request`."""
    token = _current.set(exchange := Exchange(request))
    try:
        yield exchange
    finally:
        _current.reset(token)


def current_request() -> HttpRequest | None:
    """None if the call was made as a tool's."""
    exchange = _current.get()
    return exchange.request if exchange else None


def keep_reply(reply: HttpReply) -> None:
    """Keeps a service's reply for the HTTP client, if there is one."""
    if exchange := _current.get():
        exchange.reply = reply
