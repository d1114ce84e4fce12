"""Removes a temporary folder even if this process is killed."""

import subprocess
from pathlib import Path

# Its input ends when we do, even by SIGKILL.
_SCRIPT = 'read _; sleep "$1"; rm -rf "$0"'


def remove_at_exit(folder: Path, after_seconds: int = 0) -> "subprocess.Popen[bytes]":
    """Starts the process that will do it. Closing its input has it do so sooner."""
    return subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, folder, str(after_seconds)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
