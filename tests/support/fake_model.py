"""A scripted OpenAI-compatible server on loopback.

def script(request):
    return call("Bash", command="ls") if turn(request) == 0 else say("Done.")

with FakeModel(script) as model:
    pytester.runpytest(f"--claw-model=fake@{model.url}")
"""

import contextlib
import json
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Response:
    status: int | None
    """None never answers."""
    body: object = None
    headers: dict = field(default_factory=dict)


def completion(message, finish_reason="stop"):
    """A whole reply around any message. Every reply uses 100 input and 20 output tokens."""
    choice = {"index": 0, "message": {"role": "assistant"} | message}
    return {
        "id": "chatcmpl-fake",
        "object": "chat.completion",
        "created": 1,
        "model": "fake",
        "choices": [choice | {"finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    }


def say(text, finish_reason="stop"):
    return completion({"content": text}, finish_reason)


def call(name, /, **args):
    return raw_call(name, json.dumps(args))


def raw_call(name, arguments, id=None):
    """A tool call whose arguments and id are sent as given, broken or not."""
    function = {"name": name, "arguments": arguments}
    tool_call = {"id": "call_0" if id is None else id, "type": "function", "function": function}
    return completion({"content": None, "tool_calls": [tool_call]}, "tool_calls")


def calls(*replies):
    """Several `call`s in one turn. Their ids repeat, as some real servers' do."""
    merged = [each for reply in replies for each in reply["choices"][0]["message"]["tool_calls"]]
    return completion({"content": None, "tool_calls": merged}, "tool_calls")


def verdict(score, reasoning="Scripted."):
    return say(json.dumps({"reasoning": reasoning, "score": score}))


def fail(status, body=None, headers=None):
    """Any HTTP reply. Text and bytes are sent as they are, and anything else as JSON."""
    if body is None:
        body = {"error": {"message": f"Scripted failure {status}."}}
    return Response(status, body, headers or {})


def stall():
    return Response(None)


def turn(request):
    """How many times the model has spoken in this conversation."""
    return sum(message["role"] == "assistant" for message in request["messages"])


class FakeModel:
    """Answers each POST with `script(request)`. A script's exception is raised on leaving."""

    def __init__(self, script):
        self.script = script
        self.requests = []
        self.headers = []
        """One per request. Names are matched in any letter case; a missing one gives None."""
        self.paths = []
        self.connections = []
        self._crashes = []
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self._crashes:
            raise self._crashes[0]

    def _answer(self, path, headers, request):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            self.paths.append(path)
        try:
            reply = self.script(request)
        except Exception as error:
            self._crashes.append(error)
            return fail(400, f"The script raised {error!r}.")
        return reply if isinstance(reply, Response) else Response(200, reply)


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def handle(self):
        self.server.model.connections.append(self.connection)
        with contextlib.suppress(ConnectionError):
            super().handle()

    def finish(self):
        with contextlib.suppress(ConnectionError):
            super().finish()

    def do_POST(self):
        model = self.server.model
        length = int(self.headers["Content-Length"])
        received = self.rfile.read(length)
        if len(received) < length:
            raise ConnectionError("The client was killed while it sent.")
        response = model._answer(self.path, self.headers, json.loads(received))
        if response.status is None:
            model._closing.wait()
            self.close_connection = True
            return
        body = response.body
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body)}
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass
