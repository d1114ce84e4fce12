"""Runs in the sandbox: forwards a loopback port to a unix socket, and prints the port.

Usage: forwarder.py SOCKET [PORT]. It returns once it listens, and goes on in the background.
It uses whatever Python the sandbox has, so it keeps to the standard library of 3.6.
"""

import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path


def copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        for chunk in iter(lambda: source.recv(65536), b""):
            target.sendall(chunk)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def forward(client: socket.socket) -> None:
    with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
        server.connect(sys.argv[1])
        replies = threading.Thread(target=copy, args=(server, client))
        replies.start()
        copy(client, server)
        replies.join()


def main() -> None:
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(sys.argv[1])
    listener = socket.socket()
    listener.bind(("127.0.0.1", int(sys.argv[2]) if sys.argv[2:] else 0))
    listener.listen(128)
    print(listener.getsockname()[1], flush=True)
    if os.fork():
        return
    # An agent that tidies up with `pkill python` must not cut itself off.
    with suppress(OSError):
        Path("/proc/self/comm").write_text("claw-forwarder")
    while True:
        with suppress(OSError, RuntimeError):
            threading.Thread(target=forward, args=(listener.accept()[0],)).start()


if __name__ == "__main__":
    main()
