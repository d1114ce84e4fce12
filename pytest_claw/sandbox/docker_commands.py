"""Running commands in a container, over connections that stay open.

A `docker exec` costs far more than most commands. Docker also cannot time a command out, waits for
its background jobs, and then cuts off their output. So a shell that runs as root, out of the
commands' reach, takes one request after another, and ends each reply with a secret mark and the
exit code. No command ever holds the connection: its input and output are relayed through pipes.
"""

import secrets
import select
import socket
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from pytest_claw.sandbox.base import NOBODY, SHELL, SYSTEM_PATH
from pytest_claw.sandbox.streams import Pump, Sink
from pytest_claw.stopwatch import Processes

READY = 999
"""What a supervisor replies when it can take another command. No exit code is this large."""

# `fed COMMAND` gives it the input that follows the request. If some of that stays unread, the shell
# exits, so that an agent's bytes can never be taken for a request.
_GREETING = f"""
image_path=$PATH PATH={SYSTEM_PATH}
reply() {{ printf -v end '%s%03d' "$mark" "$1"; printf %s "$end"; printf %s "$end" >&2; }}
feed() {{ while read -r size || exit; ((size)); do head -c "$size" || exit; done; }}
fed() {{ feed | "$@"; set -- "${{PIPESTATUS[@]}}"; (($1 == 0)) || exit; return "$2"; }}
look_at() {{ fields=; read -rd '' fields <"$1"; fields=(${{fields##*)}}); }}
read -r mark || exit; echo $$; reply 0
"""
# While an agent has processes, this shell gets only builtins, which work at the process limit.
_FIRST_PROCESS = """
export LC_ALL=C
end_all() { while kill -9 -1; do :; done; } 2>/dev/null
end_session() {
    kill -9 -$1
    for file in /proc/[0-9]*/stat; do
        look_at $file; [[ ${fields[3]} == $1 ]] && kill -9 -${fields[2]}
    done
} 2>/dev/null
while read -r order; do eval "$order"; reply $?; done
"""
# It replies when the command ends, and again if it can take another. A timeout kills its whole
# session, so it retires once a command has left a process there. The reply opens the pipes anew,
# since the command may have made them non-blocking.
_SUPERVISOR = f"""
shell=$1 chroot=$(type -P chroot || echo chroot)
as_agent() {{ PATH=$image_path exec "$chroot" --userspec=+{NOBODY}:+{NOBODY} --groups= / "$@"; }}
supervise() {{
    chmod go+r /dev/stdin; chmod go+w /dev/stdout /dev/stderr
    exec 4>&2 2>/dev/null
    (as_agent /bin/bash -c "$shell" bash 2>&4 4>&-)
    reply $? >/dev/fd/1 2>/dev/fd/4
}}
relayed() {{ {{ "$@" 2>&1 >&3 3>&- | cat >&2; }} 3>&1 | cat; }}
alone() {{
    for file in /proc/[0-9]*/stat; do
        look_at $file; [[ $file == /proc/$$/stat || ${{fields[3]:-$$}} != $$ ]] || return
    done
}} 2>/dev/null
set -o pipefail
while read -r && relayed fed supervise && alone; do reply {READY}; done
"""
FIRST_PROCESS = ["/bin/bash", "-c", _GREETING + _FIRST_PROCESS]
SUPERVISOR = ["/bin/bash", "-c", _GREETING + _SUPERVISOR, "claw", SHELL]

_CODE_DIGITS = 3
_FRAME_HEADER = struct.Struct(">BxxxI")
_PIECE_BYTES = 2**22


class ShellConnection:
    """A connection to FIRST_PROCESS or to a SUPERVISOR. It serves one thread at a time."""

    def __init__(self, attachment: Any, processes: Processes) -> None:
        """Takes what the docker package returns for an attachment."""
        self._attachment = attachment
        self._processes = processes
        self._socket: socket.socket = getattr(attachment, "_sock", attachment)
        self._mark = secrets.token_hex(16)
        self._streams = {1: _ReplyStream(self._mark.encode()), 2: _ReplyStream(self._mark.encode())}
        self._received = bytearray()
        self.session = 0
        self.connected = True

    def handshake(self, errors: Sink, seconds: float) -> bool:
        """Sends the secret mark and reads the session id. False if the shell did not start."""
        said = bytearray()
        self.send(self._mark)
        if self.receive(said.extend, errors, seconds) is None:
            errors(bytes(said))
            return False
        self.session = int(said.split()[-1])
        return True

    def send(self, request: str, feed: Iterable[bytes] | None = None) -> None:
        """Queues a request. It is sent during `receive`."""
        fd = self._socket.fileno()
        outgoing = chain([f"{request}\n".encode()], () if feed is None else _in_pieces(feed))
        self._pump = Pump({fd: self._split_frames}, fd, outgoing, lambda: None)

    def receive(self, stdout: Sink, stderr: Sink, seconds: float) -> int | None:
        """The exit code in the next reply. None if the time ran out or the connection ended."""
        out, errors = self._streams.values()
        out.begin(stdout)
        errors.begin(stderr)
        self._pump.run_until(
            lambda: self._replied() or not self.connected, seconds, self._processes
        )
        if self._replied():
            return out.exit_code
        out.flush()
        errors.flush()
        return None

    def is_still_open(self) -> bool:
        """Whether an idle connection is open. Between requests, any data means that it closed."""
        watch = select.poll()
        watch.register(self._socket, select.POLLIN)
        return not watch.poll(0)

    def close(self) -> None:
        self.connected = False
        with suppress(OSError):  # Or a forked copy of this process would keep it open.
            self._socket.shutdown(socket.SHUT_RDWR)
        self._attachment._response.close()

    def _replied(self) -> bool:
        return all(stream.exit_code is not None for stream in self._streams.values())

    def _split_frames(self, chunk: bytes) -> None:
        self.connected = bool(chunk)
        self._received += chunk
        while len(self._received) >= _FRAME_HEADER.size:
            kind, size = _FRAME_HEADER.unpack_from(self._received)
            if len(self._received) < (end := _FRAME_HEADER.size + size):
                return
            self._streams[1 if kind == 1 else 2].write(self._received[_FRAME_HEADER.size : end])
            del self._received[:end]


def _in_pieces(feed: Iterable[bytes]) -> Iterator[bytes]:
    """Frames input for the shell's `feed`. Pieces are large, since each starts a process."""
    piece = bytearray()
    for chunk in feed:
        piece += chunk
        if len(piece) >= _PIECE_BYTES:
            yield b"%d\n%b" % (len(piece), bytes(piece))
            piece.clear()
    yield b"%d\n%b0\n" % (len(piece), bytes(piece)) if piece else b"0\n"


class _ReplyStream:
    """Passes a stream on, up to the mark. What follows is kept for the next reply."""

    def __init__(self, mark: bytes) -> None:
        self.exit_code: int | None = None
        self._sink: Sink = len
        self._mark = mark
        self._held = b""

    def begin(self, sink: Sink) -> None:
        self._sink, self.exit_code = sink, None
        self.write(b"")

    def write(self, chunk: bytes | bytearray) -> None:
        self._held += chunk
        if self.exit_code is not None:
            return
        content, _, rest = self._held.partition(self._mark)
        if len(rest) >= _CODE_DIGITS:
            self.exit_code, self._held = int(rest[:_CODE_DIGITS]), rest[_CODE_DIGITS:]
        else:
            reserve = len(self._mark) + _CODE_DIGITS
            content, self._held = self._held[:-reserve], self._held[-reserve:]
        self._sink(content)

    def flush(self) -> None:
        if self.exit_code is None:
            self._sink(self._held)
            self._held = b""
