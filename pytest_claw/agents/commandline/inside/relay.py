"""Runs in the sandbox: passes a loopback port on to the trial's unix socket, and prints the port.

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


def pass_on(agent: socket.socket) -> None:
    with agent, socket.socket(socket.AF_UNIX) as trial, suppress(OSError):
        trial.connect(sys.argv[1])
        replies = threading.Thread(target=copy, args=(trial, agent))
        replies.start()
        copy(agent, trial)
        replies.join()


def main() -> None:
    with socket.socket(socket.AF_UNIX) as trial:
        trial.connect(sys.argv[1])
    listener = socket.socket()
    listener.bind(("127.0.0.1", 0))
    listener.listen(128)
    print(listener.getsockname()[1], flush=True)
    if os.fork():
        return
    # An agent that tidies up with `pkill python` must not cut itself off.
    with suppress(OSError):
        Path("/proc/self/comm").write_text("claw-relay")
    while True:
        with suppress(OSError, RuntimeError):
            threading.Thread(target=pass_on, args=(listener.accept()[0],)).start()


if __name__ == "__main__":
    main()
