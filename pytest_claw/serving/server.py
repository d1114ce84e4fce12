"""The small HTTP server through which an agent or a pilot run reaches tools and models."""

import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

from werkzeug.serving import DechunkedInput

from pytest_claw.files import encode_json
from pytest_claw.models.wires.base import error_body
from pytest_claw.trial.client_errors import SERVER_NAME

MAX_BODY_BYTES = 32 * 2**20
MAX_CONNECTIONS = 64
KEEP_ALIVE_SECONDS = 1.0
_STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n"


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    """By name in lower case."""
    body: bytes
    hung_up: Callable[[], bool]
    keep_alive: Callable[[], None]
    """Sends a waiting client a few bytes, so that it does not time out.

    The response then has to be a stream of events.
    """
    target: str = ""
    """The path and the query string, as they were sent."""
    is_too_large: bool = False
    """Its body was not read. It still goes to the handler, since an attempt must be audited."""


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes
    content_type: str = "application/json"
    headers: Sequence[tuple[str, str]] = ()

    @classmethod
    def json(cls, value: Any, status: int = 200) -> Self:
        return cls(status, encode_json(value))

    @classmethod
    def error(cls, status: int, message: str) -> Self:
        return cls(status, error_body(message))


class Server:
    """Listens on a unix socket, or else on a free loopback port."""

    def __init__(self, handle: Callable[[Request], Response], path: Path | None = None) -> None:
        self.handle = handle
        if path:
            self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
            path.chmod(0o666)  # The sandbox runs as another user when we are root.
        else:
            self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = self._listener.getsockname()
        self._open: set[socket.socket] = set()
        self._changed = threading.Condition()
        self._closed = False
        self._acceptor = threading.Thread(target=self._accept, name="claw-server", daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
            for connection in self._open:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
        # Closing a socket does not wake the thread that waits on it, but a connection does.
        with socket.socket(self._listener.family) as caller:
            caller.setblocking(False)
            caller.connect_ex(self.address)
            self._acceptor.join(5)
        self._listener.close()

    def _accept(self) -> None:
        while True:
            try:
                connection, _ = self._listener.accept()
            except OSError:
                if self._closed:
                    return None
                time.sleep(0.05)  # Out of descriptors, perhaps. The caller waits in the queue.
                continue
            with self._changed:
                self._changed.wait_for(lambda: self._closed or len(self._open) < MAX_CONNECTIONS)
                if self._closed:
                    return connection.close()
                self._open.add(connection)
            threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        try:
            with suppress(OSError):
                _Handler(connection, ("", 0), self)  # type: ignore[arg-type]
        finally:
            with self._changed:
                self._open.discard(connection)
                self._changed.notify()
            connection.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server_version = SERVER_NAME
    server: Any
    _streaming = False

    def _answer(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self._body(headers)
        path = unquote(self.path.partition("?")[0]).rstrip("/")
        self._silent_since = time.monotonic()
        request = Request(
            self.command, path, headers, body or b"", self._hung_up, self._keep_alive, self.path
        )
        response = self.server.handle(replace(request, is_too_large=body is None))
        if self._streaming:
            self._end_stream(response)
        else:
            self._respond(response)
        if body is None:
            # A client that is still sending would see a broken connection, and not the 413.
            self.connection.shutdown(socket.SHUT_WR)
            while self.connection.recv(2**16):
                pass

    def __getattr__(self, name: str) -> Callable[[], None]:
        """Gives the base class a `do_METHOD` for every method, so that no request goes unseen."""
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self._answer

    def _respond(self, response: Response) -> None:
        self.send_response(response.status)
        for name, value in response.headers:
            self.send_header(name, value)
        if has_body := response.status not in (204, 304):
            if response.content_type:
                self.send_header("Content-Type", response.content_type)
            self.send_header("Content-Length", str(len(response.body)))
        # Idle connections would use up the few that a trial may have.
        self.send_header("Connection", "close")
        self.end_headers()
        if has_body and self.command != "HEAD":
            self.wfile.write(response.body)

    def _keep_alive(self) -> None:
        """Starts the stream, or sends an empty line, which clients ignore between events."""
        if time.monotonic() - self._silent_since >= KEEP_ALIVE_SECONDS:
            with suppress(OSError):
                self.connection.send(
                    b"\n" if self._streaming else _STREAM_HEAD, socket.MSG_DONTWAIT
                )
            self._streaming, self._silent_since = True, time.monotonic()

    def _end_stream(self, response: Response) -> None:
        """The status has gone out, so an error becomes an event."""
        self.close_connection = True
        if response.status < 300:
            self.wfile.write(response.body)
        else:
            data = b" ".join(response.body.splitlines())
            self.wfile.write(b"event: error\ndata: %b\n\n" % data)

    def _body(self, headers: dict[str, str]) -> bytes | None:
        if "chunked" in headers.get("transfer-encoding", "").lower():
            body = DechunkedInput(self.rfile).read(MAX_BODY_BYTES + 1)  # type: ignore[arg-type]
            return body if len(body or b"") <= MAX_BODY_BYTES else None
        length = headers.get("content-length", "0").strip()
        usable = length.isdecimal() and len(length) < 20 and int(length) <= MAX_BODY_BYTES
        return self.rfile.read(int(length)) if usable else None

    def _hung_up(self) -> bool:
        self.connection.setblocking(False)
        try:
            return not self.connection.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
        finally:
            self.connection.setblocking(True)

    def log_message(self, format: str, *args: Any) -> None:
        pass
