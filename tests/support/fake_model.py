"""A scripted OpenAI-compatible server on loopback.

def script(request):
    return call("Bash", command="ls") if turn(request) == 0 else say("Done.")

with FakeModel(script) as model:
    pytester.runpytest(f"--claw-model=fake@{model.url}")

A completion is streamed if the request asks for that. A `Response` is sent as it is.
"""

import contextlib
import json
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Response:
    status: int | None
    """None never answers."""
    body: object = None
    """An iterator is sent piece by piece, as it yields."""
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


def events(payloads):
    """A stream of server-sent events. Text, such as "[DONE]", is sent as it is."""

    def encode(payload):
        if isinstance(payload, str):
            return f"data: {payload}\n\n"
        name = f"event: {payload['type']}\n" if "type" in payload else ""
        return f"{name}data: {json.dumps(payload)}\n\n"

    body = map(encode, payloads)
    headers = {"Content-Type": "text/event-stream"}
    return Response(200, body if isinstance(payloads, Iterator) else "".join(body), headers)


def pieces(text, count=2):
    size = -(-len(text) // count) or 1
    return [text[start : start + size] for start in range(0, len(text), size)] or [""]


def chunks(reply, usage=True, count=2):
    """A completion as OpenAI streams it, with each text in `count` pieces."""
    choice = dict(reply["choices"][0])
    head = {k: v for k, v in reply.items() if k not in ("choices", "usage")}
    head["object"] = "chat.completion.chunk"
    for delta in _deltas(choice.pop("message"), count):
        yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield head | {"choices": [choice | {"delta": {}}]}
    if usage and reply.get("usage") is not None:
        yield head | {"choices": [], "usage": reply["usage"]}
    yield "[DONE]"


def _deltas(message, count):
    for key, value in message.items():
        if key == "tool_calls" and isinstance(value, list):
            for index, each in enumerate(value):
                yield from ({key: [part]} for part in _call_parts(each, index, count))
        elif isinstance(value, str) and key != "role":
            yield from ({key: piece} for piece in pieces(value, count))
        else:
            yield {key: value}


def _call_parts(tool_call, index, count):
    match tool_call:
        case {"function": {"arguments": str(arguments)} as function}:
            yield tool_call | {"index": index, "function": function | {"arguments": ""}}
            for piece in pieces(arguments, count):
                yield {"index": index, "function": {"arguments": piece}}
        case _:
            yield tool_call | {"index": index} if isinstance(tool_call, dict) else tool_call


def respond(request, reply):
    """A script's reply as a `Response`. As at OpenAI, a stream has usage only on request."""
    match request, reply:
        case {"stream": True}, {"choices": [{"message": dict()}, *_]}:
            usage = (request.get("stream_options") or {}).get("include_usage")
            return events(list(chunks(reply, usage)))
    return reply if isinstance(reply, Response) else Response(200, reply)


def turn(request):
    """How many times the model has spoken in this conversation."""
    return sum(message["role"] == "assistant" for message in request["messages"])


class FakeModel:
    """Answers each POST with `script(request)`. A script's exception is raised on leaving."""

    def __init__(self, script, tls=None):
        self.script = script
        self._tls = tls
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
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self.port}/v1"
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
        return respond(request, reply)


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
        if isinstance(body, Iterator):
            self._send_head(response, {"Transfer-Encoding": "chunked"})
            for piece in map(_encoded, body):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
                self.wfile.flush()
            self.wfile.write(b"0\r\n\r\n")
        else:
            body = _encoded(body)
            self._send_head(response, {"Content-Length": len(body)})
            self.wfile.write(body)

    def _send_head(self, response, framing):
        self.send_response(response.status)
        headers = {"Content-Type": "application/json"} | framing | response.headers
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *args):
        pass


def _encoded(body):
    if isinstance(body, bytes):
        return body
    return (body if isinstance(body, str) else json.dumps(body)).encode()
