"""What every sandbox backend provides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

MAX_OUTPUT_BYTES = 30_000


@dataclass(frozen=True)
class SandboxSpec:
    run_id: str
    """Labels whatever is created outside the process, so that `clean_up` can find it."""
    workspace: Path | None = None
    """A plain tar archive for /workspace: a task's files, or an agent's (untrusted) snapshot."""
    hidden: Mapping[str, Path | bytes] = field(default_factory=dict)
    """Files for /hidden, read-only, by relative path. Only grading sandboxes get any."""
    image: str | None = None
    network: bool = False
    mounts: Mapping[str, Path] = field(default_factory=dict)
    """Host files, folders or unix sockets to show read-only, by their path in the sandbox.

    The sandbox may run as another user. Their parent folders may be closed to others, but they
    themselves may not: give a socket the mode 0o666, inside a private folder.
    """
    private: Sequence[Path] = ()
    """Host folders that must stay invisible even if they lie under a system folder."""
    nested: bool = False
    """For running pytest-claw itself inside (bwrap only), and never for an agent: the sandbox may
    start sandboxes of its own, and sees this package where `mounts` show it."""


@dataclass(frozen=True)
class CommandResult:
    exit_code: int
    stdout: str
    stderr: str
    timed_out: bool = False


class Sandbox(Protocol):
    """A running sandbox, safe to use from several threads.

    Only a failure of the backend raises SandboxError. Whatever a command does (filling the disk,
    forking without end, killing every process, removing /workspace) gives an ordinary result.
    """

    def run(
        self,
        command: str,
        *,
        timeout: float = 60,
        stdin: bytes = b"",
        max_output: int = MAX_OUTPUT_BYTES,
    ) -> CommandResult:
        """Runs bash in /workspace. Background processes live on until `finish` or `close`."""

    def read_bytes(self, path: str, limit: int) -> bytes:
        """A file as the sandbox sees it. OSError if it is unreadable or longer than `limit`."""

    def write_bytes(self, path: str, content: bytes) -> None:
        """Writes a file, and its parent folders, from inside. OSError if that is not possible."""

    def processes(self) -> Sequence[int]:
        """This machine's ids of its processes, or of their ancestors. Empty if out of sight."""

    def show_hidden(self, shown: bool) -> None:
        """Opens /hidden to all processes, as it is at first, or closes it."""

    def finish(self, archive: Path) -> list[str]:
        """Ends every process, then writes /workspace to a tar archive, keeping modes and links.

        Running commands return at once. Returns notes on what a limit kept out of the archive.
        """

    def close(self) -> None:
        """Leaves nothing behind. May be called at any moment, and more than once."""


class Backend(Protocol):
    name: str

    def missing_programs(self, programs: Sequence[str], image: str | None) -> list[str]:
        """Those of `programs` that a sandbox would lack.

        Call it before any trial, even with no programs: Docker then builds or pulls the image, and
        raises InputError if it is unusable.
        """

    def start(self, spec: SandboxSpec) -> Sandbox: ...

    def clean_up(self, run_id: str) -> None:
        """Removes whatever killed processes of this run left, and spares other runs."""
