"""Serves the pilot models to a confined run over a unix socket, so that it needs no keys."""

import json
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pytest_claw.errors import Outage
from pytest_claw.models.client import ModelClient
from pytest_claw.models.replies.reply import (
    SILENCE,
    ContentRefused,
    ContextOverflow,
    ImagesRefused,
    MalformedOutput,
    ModelStop,
    Reply,
)
from pytest_claw.models.wires.base import SHAPE_ERRORS
from pytest_claw.serving.server import Request, Response, Server

# The confined run classifies these words as the same failure again.
_STOP_WORDS = {
    ContextOverflow: "context length exceeded",
    ContentRefused: "content policy",
    ImagesRefused: "images are not supported",
    MalformedOutput: "malformed function call",
}


class Relay:
    """Passes on chat requests for the given models and nothing else, at most `calls` times."""

    def __init__(self, clients: Mapping[str, ModelClient], calls: int) -> None:
        self._clients = clients
        self._allowance = threading.Semaphore(calls)
        self.outage: Outage | None = None
        """A model failed, so the run says nothing about the candidate."""

    @contextmanager
    def serving(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="claw-") as private:
            path = Path(private, "models")
            with closing(Server(self._handle, path)):
                yield path

    def _handle(self, request: Request) -> Response:
        try:
            return self.answer(json.loads(request.body))
        except SHAPE_ERRORS:
            return Response.error(400, "The request is malformed.")

    def answer(self, request: Any) -> Response:
        if request["model"] not in self._clients or not _is_plain(request):
            return Response.error(400, "This is not a plain chat request for a model of the panel.")
        # A 401 makes the confined run stop at once.
        if self.outage or not self._allowance.acquire(blocking=False):
            return Response.error(401, "The candidate may make no more model calls.")
        try:
            reply = self._clients[request["model"]].complete(
                request["messages"],
                tools=request.get("tools", ()),
                temperature=request.get("temperature", 0),
                json_schema=request.get("response_format", {}).get("json_schema", {}).get("schema"),
            )
        except ModelStop as stop:
            return Response.error(400, _STOP_WORDS[type(stop)])
        except Outage as outage:
            self.outage = outage
            return Response.error(401, "The model failed.")
        return Response.json(_completion(reply))


def _is_plain(request: Any) -> bool:
    """False for a linked picture or a provider's own tool, which would reach the network."""
    contents = [message.get("content") or "" for message in request["messages"]]
    parts = [part for content in contents if not isinstance(content, str) for part in content]
    inline = all(
        part.keys() == {"type", "text"}
        if part["type"] == "text"
        else part["type"] == "image_url" and part["image_url"]["url"].startswith("data:image/")
        for part in parts
    )
    tools = request.get("tools", ())
    return inline and all(
        t.keys() == {"type", "function"} and t["type"] == "function" for t in tools
    )


def _completion(reply: Reply) -> dict[str, Any]:
    """The reply without our repairs, so that the confined run sees a broken call as broken."""
    message = dict(reply.message)
    if message["content"] == SILENCE:
        message["content"] = None
    message["tool_calls"] = [
        replayed | {"function": {"name": call.name, "arguments": call.raw_arguments}}
        for call, replayed in zip(reply.tool_calls, message.get("tool_calls", ()), strict=True)
    ]
    return {"choices": [{"message": message, "finish_reason": reply.finish_reason}]}
