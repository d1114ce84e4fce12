"""A scripted model that costs next to nothing, in a process of its own, and counts its work.

It plays the agent and the judge for any harness. Each answer has a serial number, so that no
cache can spare a call to the judge.
"""

import asyncio
import json
import multiprocessing
import re
from collections import Counter
from contextlib import contextmanager

from tests.support.fake_model import raw_call, respond, say, turn, verdict

RECORDS = 20
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: %b\r\nContent-Length: %d\r\n\r\n"


class Script:
    def __init__(self, steps):
        self.steps = steps
        self.counts = Counter()
        self._unjudged = set()

    def reply(self, request):
        self.counts["requests"] += 1
        return self._act(request) if request.get("tools") else self._judge(request)

    def _act(self, request):
        step = turn(request)
        # Only a tool that really ran gives this text, which no argument holds.
        self.counts["tool results"] += f"ran-{step}" in str(request["messages"][-1]["content"])
        if step < self.steps:
            name, args = _next_call(request["tools"], step + 1)
            return raw_call(name, json.dumps(args), f"call_{step}")
        self._unjudged.add(serial := str(self.counts["requests"]))
        return say(f"I dealt with the tickets, under the reference answer-{serial}.")

    def _judge(self, request):
        serial = re.search(r"answer-(\d+)", str(request["messages"]))
        if serial and serial[1] in self._unjudged:
            self._unjudged.remove(serial[1])
            self.counts["answers judged"] += 1
        return verdict(1) if "response_format" in request else say("Scripted.\nGRADE: C")


def _next_call(tools, step):
    names = {tool["function"]["name"].lower(): tool["function"]["name"] for tool in tools}
    if "desk_get_ticket" not in names:
        return names["bash"], {"command": 'echo done >> notes; echo "ran-$(wc -l < notes)"'}
    ticket = {"ticket_id": f"T-{step % RECORDS}"}
    if step % 2:
        return "desk_get_ticket", ticket
    return "desk_set_status", ticket | {"status": "closed"}


def _encoded(response):
    streamed = isinstance(response.body, str)
    body = (response.body if streamed else json.dumps(response.body)).encode()
    return _HEAD % (b"text/event-stream" if streamed else b"application/json", len(body)) + body


class _Connection(asyncio.Protocol):
    """The tests' server has a thread per connection, and would take a large share of the CPU."""

    def __init__(self, script, latency):
        self._script, self._latency, self._received = script, latency, b""

    def connection_made(self, transport):
        self._transport = transport

    def data_received(self, data):
        self._received += data
        head, blank_line, body = self._received.partition(b"\r\n\r\n")
        if blank_line and len(body) >= int(re.search(rb"(?i)content-length: *(\d+)", head)[1]):
            self._received = b""
            request = json.loads(body)
            response = _encoded(respond(request, self._script.reply(request)))
            asyncio.get_running_loop().call_later(self._latency, self._transport.write, response)


async def _serve(pipe, steps, latency):
    loop, script = asyncio.get_running_loop(), Script(steps)
    server = await loop.create_server(
        lambda: _Connection(script, latency), "127.0.0.1", 0, backlog=1024
    )
    pipe.send(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1")
    await asyncio.to_thread(pipe.recv)
    pipe.send(script.counts)


@contextmanager
def serving(trials, steps=6, latency=0.0):
    """Yields the URL. On leaving, it checks that exactly the work of `trials` trials was done."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(
        target=lambda: asyncio.run(_serve(theirs, steps, latency))
    )
    process.start()
    try:
        yield ours.recv()
    finally:
        ours.send("stop")
        counts = ours.recv()
        process.join()
    each = {"requests": steps + 2, "tool results": steps, "answers judged": 1}
    expected = Counter({name: count * trials for name, count in each.items()})
    if counts != expected:
        raise SystemExit(f"The model saw {dict(counts)}, and expected {dict(expected)}.")
