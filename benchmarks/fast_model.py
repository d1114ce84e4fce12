"""A scripted model that costs next to nothing, in a process of its own, and counts its work.

It plays the agent and the judge for any harness. Each answer has a serial number, so that no
cache can spare a call to the judge.
"""

import asyncio
import heapq
import json
import math
import multiprocessing
import re
from collections import Counter, deque
from contextlib import contextmanager

from tests.support.fake_model import raw_call, respond, say, turn, verdict

RECORDS = 20
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: %b\r\nContent-Length: %d\r\n\r\n"
_REFUSAL = b"HTTP/1.1 429 Too Many Requests\r\nRetry-After: %d\r\nContent-Length: 2\r\n\r\n{}"


class Pace:
    """Works on `slots` requests at once, and queues or refuses the rest, and those over `rpm`."""

    def __init__(self, latency=0.0, slots=None, queues=False, rpm=None):
        self._latency, self._queues, self._rpm = latency, queues, rpm
        self._free_at, self._recent = [0.0] * (slots or 4096), deque()

    def retry_after(self, now):
        """0 for a request that is taken."""
        while self._recent and self._recent[0] <= now - 60:
            self._recent.popleft()
        if len(self._recent) == self._rpm:
            return math.ceil(self._recent[0] + 60 - now)
        return int(self._free_at[0] > now and not self._queues)

    def reply_time(self, now):
        self._recent.append(now)
        heapq.heapreplace(self._free_at, done := max(now, self._free_at[0]) + self._latency)
        return done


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

    def __init__(self, script, pace):
        self._script, self._pace, self._received = script, pace, b""

    def connection_made(self, transport):
        self._transport = transport

    def data_received(self, data):
        self._received += data
        head, blank_line, body = self._received.partition(b"\r\n\r\n")
        if blank_line and len(body) >= int(re.search(rb"(?i)content-length: *(\d+)", head)[1]):
            self._received = b""
            loop = asyncio.get_running_loop()
            if seconds := self._pace.retry_after(loop.time()):
                self._transport.write(_REFUSAL % seconds)
                return
            request = json.loads(body)
            response = _encoded(respond(request, self._script.reply(request)))
            loop.call_at(self._pace.reply_time(loop.time()), self._transport.write, response)


async def _serve(pipe, steps, pace):
    loop, script = asyncio.get_running_loop(), Script(steps)
    server = await loop.create_server(
        lambda: _Connection(script, pace), "127.0.0.1", 0, backlog=1024
    )
    pipe.send(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1")
    await asyncio.to_thread(pipe.recv)
    pipe.send(script.counts)


@contextmanager
def serving(trials, steps=6, pace=None):
    """Yields the URL. On leaving, it checks that exactly the work of `trials` trials was done."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(
        target=lambda: asyncio.run(_serve(theirs, steps, pace or Pace()))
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
