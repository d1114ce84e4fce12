import hashlib
import os
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote_plus

ROOT = os.path.realpath(sys.argv[1])
TAGS = {}


def locate(target):
    path = os.path.abspath(ROOT + unquote_plus(target))
    return path if path.startswith(ROOT) and os.path.isfile(path) else None


def byte_range(header, size):
    match = re.fullmatch(r"bytes=(\d*)-(\d*)", header)
    if not match:
        return None
    return int(match[1] or 0), int(match[2] or size)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path = locate(self.path)
        if path is None:
            return self.reply(404, {}, b"not found")
        with open(path, "rb") as file:
            data = file.read()
        tag = TAGS.setdefault(path, '"%s"' % hashlib.sha256(data).hexdigest())
        headers = {"ETag": tag}
        if self.headers.get("If-None-Match") == tag:
            return self.reply(304, headers, b"")
        span = byte_range(self.headers.get("Range", ""), len(data))
        if span is None:
            return self.reply(200, headers, data)
        first, last = span
        if first > len(data):
            return self.reply(416, {"Content-Range": f"bytes */{len(data)}"}, b"")
        headers["Content-Range"] = f"bytes {first}-{last}/{len(data)}"
        self.reply(206, headers, data[first:last])

    do_HEAD = do_GET

    def reply(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        if status != 304:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler)
print("listening on", server.server_port, flush=True)
server.serve_forever()
