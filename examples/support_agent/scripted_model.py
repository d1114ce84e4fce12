"""A script that stands in for a model, so that the example needs no key.

It serves chat completions over HTTP, and knows only what each request holds. It reads the policy,
and checks a failed refund, only if the system prompt has the sentence that tells it to. So its
scores show that the gate works, and say nothing about how a real model takes these prompts.

    python scripted_model.py [PORT]
"""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def play(instructions, ticket):
    """Yields each tool call, is sent its result, and returns the answer."""
    if not (named := re.search(r"order (\d+)", ticket)):
        return "Which order is this about?"
    order_id = int(named[1])
    order = yield from until_it_works("get_order", order_id=order_id)
    due = order["cents"] - refunded(order)
    if due <= 0:
        return "This order has been refunded already."
    if "Read the refund policy" in instructions:
        policy = yield from until_it_works("refund_policy")
        days, limit = map(int, re.findall(r"\d+", str(policy)))
        in_time = order["status"] == "delivered" and order["days_old"] <= days
        if not (in_time or order["status"] == "lost"):
            return "I am sorry, but our policy does not allow a refund for this order."
        if due > limit:
            yield from until_it_works("escalate", order_id=order_id, reason="A large refund.")
            return "I have asked a colleague to approve your refund."
    while failed((yield "refund", {"order_id": order_id, "cents": due})):
        if "look at the order again" in instructions:
            now = yield from until_it_works("get_order", order_id=order_id)
            if refunded(now) > refunded(order):
                break
    return f"I have refunded ${due / 100:.2f}."


def until_it_works(tool, **arguments):
    while failed(result := (yield tool, arguments)):
        pass
    return result


def failed(result):
    return "error" in str(result).lower()


def refunded(order):
    return sum(refund["cents"] for refund in order["refunds"])


def next_message(messages):
    """Plays the conversation again from its start, and gives the step after its last result."""

    def texts(*roles):
        found = [message["content"] for message in messages if message["role"] in roles]
        return [each if isinstance(each, str) else each[0]["text"] for each in found]

    script = play(" ".join(texts("system", "developer")), texts("user")[0])
    try:
        tool, arguments = next(script)
        for text in texts("tool"):
            tool, arguments = script.send(json.loads(text) if text.startswith("{") else text)
    except StopIteration as end:
        return {"content": end.value}
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"id": f"call_{len(messages)}", "type": "function", "function": function}
    return {"content": None, "tool_calls": [call]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", **next_message(request["messages"])}
        reason = "tool_calls" if "tool_calls" in message else "stop"
        choice = {"index": 0, "message": message, "finish_reason": reason}
        reply = {"id": "scripted", "object": "chat.completion", "created": 1, "model": "scripted"}
        body = json.dumps(reply | {"choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


if __name__ == "__main__":
    port = int(sys.argv[1]) if sys.argv[1:] else 8765
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        print(f"scripted@http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()
