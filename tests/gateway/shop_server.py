"""An MCP server for the tests, written by hand so that it starts at once and can misbehave."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
ORDER = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "properties": {"order": {"type": "integer"}},
    "required": ["order"],
}
READS = {"readOnlyHint": True}
TOOLS = [
    {"name": "orders", "annotations": READS},
    {"name": "refund", "inputSchema": ORDER, "annotations": {"destructiveHint": False}},
    {"name": "erase", "inputSchema": ORDER, "annotations": {"destructiveHint": True}},
    *({"name": name, "annotations": READS} for name in ("photo", "about", "fail", "die", "hang")),
    {"name": "remember"},
    {"name": "refunds", "annotations": READS},
]
database = sqlite3.connect(os.getenv("SHOP_DB", "shop.db"), isolation_level=None)
database.execute("CREATE TABLE IF NOT EXISTS refunds (id INTEGER PRIMARY KEY, 'order')")


def text(said, **more):
    return {"content": [{"type": "text", "text": said}], **more}


def run(name, order=None):
    if name == "orders":
        ids = [row[0] for row in database.execute("SELECT id FROM orders")]
        return text(json.dumps({"ids": ids}), structuredContent={"ids": ids})
    if name == "refunds":
        unlucky = (once := os.getenv("ONCE")) and not Path(once).exists()
        if database.execute('SELECT 1 FROM refunds WHERE "order" < 0').fetchone():
            return text("No such order.", isError=True)
        if unlucky and database.execute("SELECT 1 FROM refunds").fetchone():
            Path(once).mkdir()
            return text("The database is locked.", isError=True)
        return text(json.dumps(database.execute("SELECT * FROM refunds").fetchall()))
    if name == "refund":
        if database.execute('SELECT 1 FROM refunds WHERE "order" = ?', [order]).fetchone():
            return text("Refunded already.", isError=True)
        database.execute("INSERT INTO refunds VALUES (NULL, ?)", [order])
    if name == "erase":
        return text(os.getenv("REFUSAL", "Not yours."), isError=True)
    if name == "photo":
        return {"content": [{"type": "image", "data": PIXEL, "mimeType": "image/png"}]}
    if name == "about":
        child = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL)
        return text(json.dumps({"env": dict(os.environ), "pids": [os.getpid(), child.pid]}))
    if name in ("die", "hang") and (once := os.getenv("ONCE")):
        if Path(once).exists():
            return text("Done.")
        Path(once).mkdir()
    if name == "die":
        print("Out of luck.", file=sys.stderr, flush=True)
        os._exit(3)
    if name == "hang":
        time.sleep(600)
    return text("Done.")


def answer(request):
    method, params = request["method"], request.get("params") or {}
    if method == "initialize":
        info = {"name": "shop", "version": "1"}
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
        return {"result": result | {"serverInfo": info}}
    if method == "tools/list":
        start = int(params.get("cursor") or 0)
        page = [{"inputSchema": {"type": "object"}} | tool for tool in TOOLS[start : start + 4]]
        more = {"nextCursor": str(start + 4)} if TOOLS[start + 4 :] else {}
        return {"result": {"tools": page, **more}}
    if method == "tools/call" and params["name"] != "fail":
        return {"result": run(params["name"], **params.get("arguments", {}))}
    return {"error": {"code": -32603 if method == "tools/call" else -32601, "message": "Broken."}}


def reply(line):
    request = json.loads(line)
    if "id" not in request:
        return ""
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer(request)}) + "\n"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = reply(self.rfile.read(int(self.headers["Content-Length"]))).encode()
        self.send_response(200 if body else 202)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)


if sys.argv[1:]:
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
for line in sys.stdin:
    print(reply(line), end="", flush=True)
