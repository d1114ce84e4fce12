"""The sandbox logic that the backends share, built on running one bash process."""

import errno
import os
import shlex
import tarfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

from pytest_claw import files
from pytest_claw.errors import SandboxError
from pytest_claw.locations import BUNDLED, PACKAGE
from pytest_claw.sandbox import limits
from pytest_claw.sandbox.archive import is_empty, stream_files
from pytest_claw.sandbox.links import without_links_to_hidden
from pytest_claw.sandbox.output import CappedOutput
from pytest_claw.sandbox.protocol import MAX_OUTPUT_BYTES, Backend, CommandResult, SandboxSpec
from pytest_claw.sandbox.streams import Sink, chunks

NOBODY = 65534
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
KILLED = 137
TIMED_OUT = 124

ENVIRONMENT = {
    "HOME": "/home/agent",
    "LANG": "C.UTF-8",
    "PYTHONDONTWRITEBYTECODE": "1",
    "GIT_AUTHOR_NAME": "Agent",
    "GIT_AUTHOR_EMAIL": "agent@sandbox.invalid",
    "GIT_COMMITTER_NAME": "Agent",
    "GIT_COMMITTER_EMAIL": "agent@sandbox.invalid",
}

# The command arrives on standard input, up to a NUL. As an argument it would be limited to 128 KiB,
# and `pkill -f` would match the shell that runs it. One line keeps line numbers in errors right.
SHELL = (
    f"ulimit -c 0 -d {limits.MEMORY_BYTES // 1024} 2>&-; umask 022; "
    "echo 1000 2>&- >/proc/self/oom_score_adj; "
    "IFS= read -rd '' BASH_EXECUTION_STRING || exit; "
    'cd /workspace; eval "$BASH_EXECUTION_STRING"'
)
UNPACK = (
    "tar --extract --file=- --record-size=256K "
    "--preserve-permissions --no-same-owner --warning=none"
)

_REFUSE_SPECIAL_FILES = f"""
[[ -d $path ]] && exit {errno.EISDIR}
[[ -e $path && ! -f $path ]] && echo 'Not a regular file' >&2 && exit 1
"""
_READ = _REFUSE_SPECIAL_FILES + 'exec head -c "$size" -- "$path"'
_WRITE = f"""{_REFUSE_SPECIAL_FILES}
[[ -d ${{path%/*}}/ ]] || mkdir -p -- "${{path%/*}}" || exit 1
exec cat >"$path"
"""
_ERROR_NUMBERS = {os.strerror(number): number for number in errno.errorcode}


class BaseSandbox(ABC):
    def __init__(self) -> None:
        self._activity = threading.Condition()
        self._running = 0
        self._ended = False
        self._ending = threading.Lock()
        self._closed = False

    @abstractmethod
    def processes(self) -> Sequence[int]: ...

    @abstractmethod
    def _execute(
        self, feed: Iterable[bytes], stdout: Sink, stderr: Sink, timeout: float
    ) -> int | None:
        """Runs SHELL as the agent. None if it ran out of time, and was killed with its children."""

    @abstractmethod
    def _fill_hidden(self, archive: Iterable[bytes]) -> None: ...

    @abstractmethod
    def show_hidden(self, shown: bool) -> None: ...

    @abstractmethod
    def _end_processes(self) -> None: ...

    @abstractmethod
    def _pack_workspace(self, target: IO[bytes]) -> list[str]: ...

    @abstractmethod
    def _release(self) -> None: ...

    def load(self, spec: SandboxSpec) -> None:
        if spec.hidden:
            self._fill_hidden(stream_files(spec.hidden))
        if spec.workspace is not None and not is_empty(spec.workspace):
            errors = CappedOutput(1000)
            with spec.workspace.open("rb") as file:
                archive = without_links_to_hidden(file) if spec.hidden else chunks(file)
                code = self._bash(f"exec {UNPACK}", archive, errors, errors, limits.ARCHIVE_SECONDS)
            if code != 0:
                raise SandboxError(f"{spec.workspace} could not be unpacked: {errors.text}")

    def run(
        self,
        command: str,
        *,
        timeout: float = 60,
        stdin: bytes = b"",
        max_output: int = MAX_OUTPUT_BYTES,
    ) -> CommandResult:
        stdout, stderr = CappedOutput(max_output), CappedOutput(max_output)
        code = self._bash(command, [stdin], stdout, stderr, timeout)
        return CommandResult(
            TIMED_OUT if code is None else code, stdout.text, stderr.text, timed_out=code is None
        )

    def read_bytes(self, path: str, limit: int) -> bytes:
        content = self._on_file(path, f"size={limit + 1}{_READ}", b"", limit + 1)
        if len(content) > limit:
            raise OSError(errno.EFBIG, f"Larger than the limit of {limit:,} bytes", path)
        return content

    def write_bytes(self, path: str, content: bytes) -> None:
        self._on_file(path, _WRITE, content, 0)

    def finish(self, archive: Path) -> list[str]:
        with self._ending:
            if self._closed:
                raise SandboxError("The sandbox is closed, so its workspace is gone.")
            self._stop()
            with files.replacing(archive) as scratch, scratch.open("wb") as target:
                return self._pack_workspace(target)

    def close(self) -> None:
        with self._ending:
            if not self._closed:
                self._closed = True
                try:
                    self._stop()
                finally:
                    self._release()

    def _stop(self) -> None:
        with self._activity:
            self._ended = True
            # A command that is just starting can be missed, and then leave a background job.
            while self._running:
                self._end_processes()
                self._activity.wait_for(lambda: not self._running, 0.1)
        self._end_processes()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._activity:
            if self._ended:
                raise SandboxError("The sandbox has ended.")
            self._running += 1
        try:
            yield
        finally:
            with self._activity:
                self._running -= 1
                self._activity.notify_all()

    def _bash(
        self,
        command: str,
        stdin: Iterable[bytes],
        stdout: CappedOutput,
        stderr: CappedOutput,
        timeout: float,
    ) -> int | None:
        if "\0" in command:
            stderr.write(b"bash: a command or path cannot contain a NUL character\n")
            return 2
        feed = chain([command.encode("utf-8", "replace") + b"\0"], stdin)
        with self._in_use():
            try:
                return self._execute(feed, stdout.write, stderr.write, timeout)
            except OSError as error:
                raise SandboxError(f"The sandbox could not run a command: {error}") from error

    def _on_file(self, path: str, script: str, stdin: bytes, max_output: int) -> bytes:
        absolute = path if path.startswith("/") else f"/workspace/{path}"
        stdout, stderr = CappedOutput(max_output), CappedOutput(1000)
        command = f"path={shlex.quote(absolute)}\n{script}"
        code = self._bash(command, [stdin], stdout, stderr, limits.FILE_SECONDS)
        if code == 0:
            return stdout.content
        if code == errno.EISDIR:
            raise OSError(code, os.strerror(code), path)
        reason = stderr.text.strip().rpartition(": ")[2] or "Interrupted"
        raise OSError(_ERROR_NUMBERS.get(reason, errno.EIO), reason, path)


class BaseBackend(Backend):
    def __init__(self) -> None:
        self._installed: dict[tuple[str, str | None], bool] = {}

    @abstractmethod
    def _create(self, spec: SandboxSpec) -> BaseSandbox:
        """An empty sandbox, ready for commands."""

    def start(self, spec: SandboxSpec) -> BaseSandbox:
        try:
            sandbox = self._create(spec)
            try:
                sandbox.load(spec)
            except BaseException:
                sandbox.close()
                raise
        except (OSError, tarfile.TarError) as error:
            raise SandboxError(f"The sandbox could not start: {error}") from error
        return sandbox

    def missing_programs(self, programs: Sequence[str], image: str | None) -> list[str]:
        if unknown := [name for name in programs if (name, image) not in self._installed]:
            with closing(self.start(SandboxSpec(run_id="probe", image=image))) as sandbox:
                for name in unknown:
                    found = sandbox.run(f"command -v -- {shlex.quote(name)}").exit_code == 0
                    self._installed[name, image] = found
        return [name for name in programs if not self._installed[name, image]]


def verify_backend(backend: Backend, image: str | None = None) -> Backend:
    """Runs a test command, and returns the backend. Raises SandboxError if the command fails."""
    with closing(backend.start(SandboxSpec(run_id="probe", image=image))) as sandbox:
        result = sandbox.run("tar --version")
    if result.exit_code != 0:
        raise SandboxError(result.stderr.strip() or f"exit code {result.exit_code}")
    return backend


def folders_to_hide(spec: SandboxSpec, shown: Mapping[str, Path]) -> list[str]:
    """The sandbox paths to hide, where the mounts in `shown` would expose private host folders."""
    ours = () if spec.nested else (PACKAGE, BUNDLED)
    private = {folder.resolve() for folder in (*spec.private, *ours, Path.home())}
    places = {
        PurePosixPath(target, folder.relative_to(source))
        for target, source in shown.items()
        for folder in private
        if folder.is_relative_to(source) and folder.is_dir()
    }
    return sorted(str(place) for place in places if places.isdisjoint(place.parents))
