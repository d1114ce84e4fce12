"""Running one command in a container, through `docker exec`.

Docker cannot time a command out, waits for its background jobs, and then cuts off their output. So
a supervisor, which runs as root and is out of the command's reach, relays the output and ends each
stream with a secret mark and the exit code.
"""

import secrets
import socket
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

from docker import APIClient

from pytest_claw.sandbox.base import NOBODY, SYSTEM_PATH
from pytest_claw.sandbox.streams import Pump, Sink

AS_AGENT = f'chroot --userspec={NOBODY}:{NOBODY} --groups= / env "PATH=$image_path"'
AS_ROOT = "env LC_ALL=C"

_SUPERVISOR = f"""
image_path=$PATH PATH={SYSTEM_PATH}
read -r mark; printf '%010d' $$
{{ {{
    chmod go+r /dev/stdin; chmod go+w /dev/stdout /dev/stderr
    exec 4>&2 2>/dev/null
    (eval "exec $1"' /bin/bash -c "$2" bash 2>&4 4>&-')
    printf -v end '%s%03d' "$mark" $?; printf %s "$end"; printf %s "$end" >&4
}} 2>&1 >&3 3>&- | cat >&2; }} 3>&1 | cat
"""
_PID_DIGITS, _CODE_DIGITS = 10, 3
_FRAME_HEADER = struct.Struct(">BxxxI")
_GRACE_SECONDS = 5


@contextmanager
def hijacked(stream: Any) -> Iterator[socket.socket]:
    """The socket under what the docker package returns for an attachment."""
    try:
        yield getattr(stream, "_sock", stream)
    finally:
        stream._response.close()


class Execution:
    def __init__(self, stdout: Sink, stderr: Sink) -> None:
        self._mark = secrets.token_hex(16).encode()
        self._streams = {1: _Marked(stdout, self._mark), 2: _Marked(stderr, self._mark)}
        self._received = bytearray()
        self._session = b""
        self._disconnected = False

    @property
    def exit_code(self) -> int | None:
        """None if the supervisor could not start, or was killed."""
        return self._streams[1].exit_code

    def run(
        self,
        api: APIClient,
        container: str,
        command: tuple[str, str],
        feed: Iterable[bytes],
        timeout: float,
        kill_session: Callable[[int], object],
    ) -> bool:
        """Runs a script, after AS_AGENT or AS_ROOT. False if it ran out of time."""
        line = ["/bin/bash", "-c", _SUPERVISOR, "claw", *command]
        created = api.exec_create(container, line, stdin=True)
        with hijacked(api.exec_start(created["Id"], socket=True)) as connection:

            def end_input() -> None:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_WR)

            fd = connection.fileno()
            pump = Pump({fd: self._receive}, fd, chain([self._mark + b"\n"], feed), end_input)
            in_time = False
            try:
                in_time = pump.run_until(self._ended, timeout)
            finally:
                if not in_time:
                    pump.run_until(lambda: self._started() or self._ended(), _GRACE_SECONDS)
                    if self._started():
                        kill_session(int(self._session))
                    pump.run_until(self._ended, _GRACE_SECONDS)
        for stream in self._streams.values():
            stream.flush()
        return in_time

    def _started(self) -> bool:
        return len(self._session) == _PID_DIGITS and self._session.isdigit()

    def _ended(self) -> bool:
        return self._disconnected or all(s.exit_code is not None for s in self._streams.values())

    def _receive(self, chunk: bytes) -> None:
        self._disconnected = not chunk
        self._received += chunk
        while len(self._received) >= _FRAME_HEADER.size:
            kind, size = _FRAME_HEADER.unpack_from(self._received)
            if len(self._received) < (end := _FRAME_HEADER.size + size):
                return
            content = bytes(self._received[_FRAME_HEADER.size : end])
            del self._received[:end]
            if kind == 1 and not self._session and content[:_PID_DIGITS].isdigit():
                self._session, content = content[:_PID_DIGITS], content[_PID_DIGITS:]
            # Before the supervisor speaks, any text is the engine's complaint.
            self._streams[1 if kind == 1 and self._session else 2].write(content)


class _Marked:
    """Passes a stream on, up to the mark."""

    def __init__(self, sink: Sink, mark: bytes) -> None:
        self.exit_code: int | None = None
        self._sink = sink
        self._mark = mark
        self._held = b""

    def write(self, chunk: bytes) -> None:
        if self.exit_code is not None:
            return
        self._held += chunk
        content, _, rest = self._held.partition(self._mark)
        if len(rest) >= _CODE_DIGITS:
            self.exit_code, self._held = int(rest[:_CODE_DIGITS]), content
        else:
            reserve = len(self._mark) + _CODE_DIGITS
            self._sink(self._held[:-reserve])
            self._held = self._held[-reserve:]

    def flush(self) -> None:
        self._sink(self._held)
