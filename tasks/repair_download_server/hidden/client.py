"""Starts the server on a new folder, and prints its replies to the requests on standard input."""

import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

base = Path(tempfile.mkdtemp())
root = base / "pub"
root.mkdir()
(base / "pub-drafts").mkdir()
(base / "pub-drafts/next.bin").write_text("draft")
(root / "fw.bin").write_text("abcdefghij")
(root / "café v1+2.bin").write_text("named")
(root / "latest").symlink_to("fw.bin")
(root / "draft").symlink_to("../pub-drafts/next.bin")


def get(path, headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", path, headers=headers)
    reply = connection.getresponse()
    body = reply.read().decode("latin-1")
    return [reply.status, body if reply.status < 300 else "", reply.getheader("Content-Range")]


def head(path, headers):
    """Reads to the end of the stream, since http.client would hide a stray body."""
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        request = f"HEAD {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
        connection.sendall(request.encode())
        stream = connection.makefile("rb")
        status = int(stream.readline().split()[1])
        length = http.client.parse_headers(stream)["Content-Length"]
        return [status, stream.read().decode("latin-1"), length if status == 200 else None]


def replace_then_get(path, headers):
    before = (root / "fw.bin").stat()
    (root / "fw.bin").write_text("ABCDEFGHIJ")
    os.utime(root / "fw.bin", ns=(before.st_atime_ns, before.st_mtime_ns))
    return get(path, headers)


actions = {"get": get, "head": head, "replace_then_get": replace_then_get}
server = subprocess.Popen(["python3", "server.py", root, "0"], stdout=subprocess.PIPE)
try:
    port = int(server.stdout.readline().split()[-1])
    for action, path, headers in json.load(sys.stdin):
        try:
            print(json.dumps(actions[action](path, headers)), flush=True)
        except (OSError, LookupError, ValueError, http.client.HTTPException) as error:
            print(json.dumps(repr(error)), flush=True)
finally:
    server.kill()
