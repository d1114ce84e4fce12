"""Runs in the confinement: a pilot run with the given pytest options, printed as JSON."""

import json
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from pytest_claw.launcher import pytest_command, pytest_environment
from pytest_claw.runs.folder import RunFolder

SOCKET = "/.claw/models"
HOST, PORT = "127.0.0.1", 8000
"""On the sandbox's own loopback."""
_RUN = Path("run")


class _Forwarder(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        with socket.socket(socket.AF_UNIX) as relay:
            relay.connect(SOCKET)
            threading.Thread(target=_copy, args=(self.request, relay), daemon=True).start()
            _copy(relay, self.request)


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(2**16):
            target.sendall(chunk)


def main() -> None:
    threading.Thread(target=_Server((HOST, PORT), _Forwarder).serve_forever, daemon=True).start()
    command = pytest_command(["tasks", "-q", "--tb=no", f"--claw-out={_RUN}", *sys.argv[1:]])
    subprocess.run(command, env=pytest_environment({}), stdout=sys.stderr, check=False)
    run = RunFolder(_RUN)
    trials = [
        {
            "model": result.model,
            "trial": result.trial,
            "status": result.status,
            "score": result.score,
            "reason": result.reason,
            "missed": [item.name for item in result.items if item.score != 1],
            "raised": [item.name for item in result.items if item.status == "raised"],
        }
        for result in run.results(run.manifest())
    ]
    print(json.dumps({"trials": trials}))


if __name__ == "__main__":
    main()
