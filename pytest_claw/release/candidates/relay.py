"""The pilot models, served to a confined run over a unix socket. Keys stay on this side."""

import json
import socketserver
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from pytest_claw.errors import Outage
from pytest_claw.files import encode_json
from pytest_claw.models.client import ModelClient
from pytest_claw.models.reply import (
    SILENCE,
    ContentRefused,
    ContextOverflow,
    ImagesRefused,
    MalformedOutput,
    ModelStop,
    Reply,
)

MAX_REQUEST_BYTES = 32 * 2**20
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
            with _Server(str(path), _Handler) as server:
                server.relay = self
                # The sandbox may run as another user. The folder keeps everyone else out.
                path.chmod(0o666)
                threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
                try:
                    yield path
                finally:
                    server.shutdown()

    def answer(self, request: Any) -> tuple[int, Any]:
        if request["model"] not in self._clients or not _is_plain(request):
            return _error(400, "This is not a plain chat request for a model of the panel.")
        # A 401 makes the confined run stop at once.
        if self.outage or not self._allowance.acquire(blocking=False):
            return _error(401, "The candidate may make no more model calls.")
        try:
            reply = self._clients[request["model"]].complete(
                request["messages"],
                tools=request.get("tools", ()),
                temperature=request.get("temperature", 0),
                json_schema=request.get("response_format", {}).get("json_schema", {}).get("schema"),
            )
        except ModelStop as stop:
            return _error(400, _STOP_WORDS[type(stop)])
        except Outage as outage:
            self.outage = outage
            return _error(401, "The model failed.")
        return 200, _completion(reply)


def _is_plain(request: Any) -> bool:
    """A linked picture or a provider's own tool would give the candidate a way to the network."""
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


def _error(status: int, message: str) -> tuple[int, Any]:
    return status, {"error": {"message": message}}


def _completion(reply: Reply) -> dict[str, Any]:
    """Without the repairs made for replay, so that a broken call is still seen as broken."""
    message = dict(reply.message)
    if message["content"] == SILENCE:
        message["content"] = None
    message["tool_calls"] = [
        replayed | {"function": {"name": call.name, "arguments": call.raw_arguments}}
        for call, replayed in zip(reply.tool_calls, message.get("tool_calls", ()), strict=True)
    ]
    return {"choices": [{"message": message, "finish_reason": reply.finish_reason}]}


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128
    relay: Relay


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 60

    def do_POST(self) -> None:
        try:
            length = int(self.headers["Content-Length"])
            if not 0 <= length <= MAX_REQUEST_BYTES:
                status, body = _error(413, "The request is too large.")
            else:
                status, body = self.server.relay.answer(json.loads(self.rfile.read(length)))
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            status, body = _error(400, "The request is malformed.")
        content = encode_json(body)
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """The relay is silent."""
