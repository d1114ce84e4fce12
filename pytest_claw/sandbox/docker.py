"""The Docker backend.

A container's first process is a root shell that we stay attached to. When that connection closes,
even because we were killed, the engine removes the container. Commands run as `nobody`.
"""

import io
import stat
import tarfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO

import docker
from docker.errors import APIError, DockerException, NotFound
from requests import RequestException

from pytest_claw.errors import InputError, SandboxError
from pytest_claw.sandbox import docker_images, limits
from pytest_claw.sandbox.archive import ALL_CUT, LISTED_BYTES, Entry, choose
from pytest_claw.sandbox.base import (
    ENVIRONMENT,
    KILLED,
    UNPACK,
    BaseBackend,
    BaseSandbox,
    verify_backend,
)
from pytest_claw.sandbox.docker_commands import FIRST_PROCESS, READY, SUPERVISOR, ShellConnection
from pytest_claw.sandbox.docker_layout import confinement
from pytest_claw.sandbox.output import CappedOutput
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.streams import Sink

RUN_LABEL = "pytest-claw.run"

_ENGINE_SECONDS = 120
_REMOVAL_SECONDS = 30
_GRACE_SECONDS = 5
_READY_SECONDS = 0.2
_OUT_OF_MEMORY = "The sandbox used up its memory and was killed. Its files are lost."
_LIST = (
    f"find /workspace -mindepth 1 -maxdepth {limits.SNAPSHOT_DEPTH + 1} -printf '%y %s %P\\0' "
    f"-regextype posix-extended -regex '/workspace/.{{{limits.SNAPSHOT_PATH_BYTES + 1},}}' -prune "
    f"| head -c {2 * LISTED_BYTES}; (( PIPESTATUS == 0 || PIPESTATUS == 141 ))"
)
_PACK = (
    "fed tar --create --file=- --format=gnu --directory=/workspace --no-recursion "
    "--hard-dereference --numeric-owner --owner=0 --group=0 --null --no-unquote --files-from=-"
)
_KINDS = {b"f": stat.S_IFREG, b"d": stat.S_IFDIR, b"l": stat.S_IFLNK}


@contextmanager
def _engine_errors() -> Iterator[None]:
    try:
        yield
    except (DockerException, RequestException) as error:
        raise SandboxError(f"Docker: {getattr(error, 'explanation', None) or error}") from error


_CONTROL_GROUPS = ("system.slice/docker-{}.scope", "docker/{}", "cpu/docker/{}")


class DockerBackend(BaseBackend):
    name = "docker"

    def __init__(self) -> None:
        super().__init__()
        self._images: set[str] = set()
        self._fetching = threading.Lock()
        with _engine_errors():
            self._api = docker.from_env(timeout=_ENGINE_SECONDS).api
            if not self._api.base_url.startswith(("http+docker://localhost", "http://")):
                raise SandboxError("the engine must be reached by a unix socket or plain TCP")

    def missing_programs(self, programs: Sequence[str], image: str | None) -> list[str]:
        """Lists missing programs, after getting and testing the image so that no trial has to."""
        image = image or docker_images.default_image()
        if image not in self._images:
            try:
                self._fetch(image)
            except SandboxError as error:
                raise InputError(f"The image {image} is not available. {error}") from None
            try:
                verify_backend(self, image)
            except SandboxError as error:
                raise InputError(
                    f"No container starts from the image {image} ({error}). It needs /bin/bash and "
                    "GNU coreutils, find and tar. CLAW_IMAGE names another default image."
                ) from None
        return super().missing_programs(programs, image)

    def _fetch(self, image: str) -> None:
        with self._fetching, _engine_errors():
            docker_images.provide(self._api, image)

    def _create(self, spec: SandboxSpec) -> BaseSandbox:
        image = spec.image or docker_images.default_image()
        if image not in self._images:
            self._fetch(image)
        with _engine_errors():
            sandbox = DockerSandbox(self._api, image, spec)
        self._images.add(image)
        return sandbox

    def clean_up(self, run_id: str) -> None:
        with _engine_errors():
            for found in self._api.containers(all=True, filters={"label": f"{RUN_LABEL}={run_id}"}):
                _remove(self._api, found["Id"])


class DockerSandbox(BaseSandbox):
    def __init__(self, api: docker.APIClient, image: str, spec: SandboxSpec) -> None:
        super().__init__()
        self._api = api
        self._root_lock = threading.Lock()
        self._idle: list[ShellConnection] = []
        self._out_of_memory = False
        self._id: str = api.create_container(
            image,
            entrypoint=FIRST_PROCESS,
            user="0:0",
            working_dir="/",
            hostname="sandbox",
            environment=ENVIRONMENT,
            use_config_proxy=False,
            stdin_open=True,
            healthcheck={"test": ["NONE"]},
            labels={RUN_LABEL: spec.run_id},
            host_config=api.create_host_config(**confinement(spec)),
        )["Id"]
        with ExitStack() as undo:
            undo.callback(_remove, api, self._id)
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            self._first = ShellConnection(api.attach_socket(self._id, streams), self.processes)
            undo.callback(self._first.close)
            api.start(self._id)
            errors = CappedOutput(1000)
            if not self._first.handshake(errors.write, _ENGINE_SECONDS):
                raise SandboxError(f"The container did not start: {errors.text}")
            undo.pop_all()

    def processes(self) -> list[int]:
        """Those in the container's control group, which is in sight if the engine runs here."""
        for group in _CONTROL_GROUPS:
            with suppress(OSError):
                listing = Path("/sys/fs/cgroup", group.format(self._id), "cgroup.procs")
                return list(map(int, listing.read_text().split()))
        return []

    def _run_as_root(
        self,
        order: str,
        feed: Iterable[bytes] | None = None,
        stdout: Sink = len,
        stderr: Sink = len,
    ) -> int | None:
        """Has the first process run a line. Its exit code, or None if the container is gone."""
        code = None
        with self._root_lock:
            try:
                if self._first.connected:
                    self._first.send(order, feed)
                    code = self._first.receive(stdout, stderr, limits.ARCHIVE_SECONDS)
            finally:
                if code is None:
                    self._first.close()  # A late reply would pass for the next one.
        return code

    def _is_gone(self) -> bool:
        return self._run_as_root(":") is None

    def _execute(
        self, feed: Iterable[bytes], stdout: Sink, stderr: Sink, timeout: float
    ) -> int | None:
        try:
            return self._supervise(feed, stdout, stderr, timeout)
        except SandboxError:
            if not self._ran_out_of_memory():
                raise
        stderr(_OUT_OF_MEMORY.encode())
        return KILLED

    def _ran_out_of_memory(self) -> bool:
        """Whether the container ran out of memory. An agent can cause that, so it is no outage."""
        if not self._out_of_memory and self._is_gone():
            wanted = {"container": self._id, "event": "oom"}
            with _engine_errors():
                now = self._api.info()["SystemTime"]
                until = int(datetime.fromisoformat(now).timestamp()) + 2
                self._out_of_memory = any(self._api.events(1, until, wanted))
        return self._out_of_memory

    def _supervise(
        self, feed: Iterable[bytes], stdout: Sink, stderr: Sink, timeout: float
    ) -> int | None:
        channel, code = self._supervisor(), None
        with ExitStack() as retire:
            retire.callback(channel.close)
            try:
                if channel.session or channel.handshake(stderr, timeout + _GRACE_SECONDS):
                    channel.send("run", feed)
                    code = channel.receive(stdout, stderr, timeout)
            finally:
                late = code is None and channel.connected
                if late and channel.session:
                    self._run_as_root(f"end_session {channel.session}")
                    channel.receive(stdout, stderr, _GRACE_SECONDS)
            # The supervisor does not report READY while a background job holds the output.
            if code is not None and channel.receive(len, len, _READY_SECONDS) == READY:
                retire.pop_all()
                self._idle.append(channel)
        if code is None and self._is_gone():
            raise SandboxError("The container has stopped.")
        # Without an exit code, a part of the supervisor could not start or was killed.
        return KILLED if code in (None, READY) and not late else code

    def _supervisor(self) -> ShellConnection:
        with suppress(IndexError):
            while not (channel := self._idle.pop()).is_still_open():
                channel.close()
            return channel
        with _engine_errors():
            created = self._api.exec_create(self._id, SUPERVISOR, stdin=True)
            return ShellConnection(self._api.exec_start(created["Id"], socket=True), self.processes)

    def _move_files(self, order: str, feed: Iterable[bytes] | None, stdout: Sink) -> None:
        """Runs tar or find. No agent process may be left, or the shell might fail to fork."""
        errors = CappedOutput(1000)
        if self._run_as_root(order, feed, stdout, errors.write) != 0:
            reason = errors.text or "It has stopped."
            raise SandboxError(f"Files could not be moved to or from the container: {reason}")

    def _fill_hidden(self, archive: Iterable[bytes]) -> None:
        self._move_files(f"fed {UNPACK} -C /hidden", archive, len)

    def show_hidden(self, shown: bool) -> None:
        self._move_files(f"chmod {'755' if shown else '700'} /hidden", None, len)

    def _end_processes(self) -> None:
        self._run_as_root("end_all")

    def _pack_workspace(self, target: IO[bytes]) -> list[str]:
        if self._ran_out_of_memory():
            target.write(bytes(tarfile.RECORDSIZE))
            return [_OUT_OF_MEMORY, ALL_CUT]
        listing = io.BytesIO()
        self._move_files(_LIST, None, listing.write)
        rows = (row.split(b" ", 2) for row in listing.getvalue().split(b"\0")[:-1])
        paths, notes = choose(Entry(path, _KINDS.get(k, 0), int(size)) for k, size, path in rows)
        self._move_files(_PACK, [b"".join(path + b"\0" for path in paths)], target.write)
        return notes

    def _release(self) -> None:
        for channel in (*self._idle, self._first):
            channel.close()
        # The engine now removes the container. This process waits for that only at its exit.
        with suppress(RuntimeError):  # No thread can start during exit.
            threading.Thread(target=self._await_removal, daemon=False).start()

    def _await_removal(self) -> None:
        with suppress(DockerException, RequestException):
            self._api.wait(self._id, timeout=_REMOVAL_SECONDS, condition="removed")


def _remove(api: docker.APIClient, container: str) -> None:
    with suppress(NotFound):
        try:
            api.remove_container(container, force=True, v=True)
        except APIError as error:
            if error.status_code != 409:
                raise
            # The engine is removing it already.
            api.wait(container, timeout=_REMOVAL_SECONDS, condition="removed")
