"""The Docker backend.

A container's first process runs as root and takes orders from our attachment. When that closes,
even because we were killed, the container ends and the engine removes it. Commands run as `nobody`.
"""

import io
import stat
import tarfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from typing import IO, Any

import docker
from docker.errors import APIError, DockerException, NotFound
from docker.types import Mount
from requests import RequestException

from pytest_claw.errors import InputError, SandboxError
from pytest_claw.sandbox import docker_images, limits
from pytest_claw.sandbox.archive import LISTED_BYTES, LISTED_ENTRIES, Entry, choose
from pytest_claw.sandbox.base import (
    ENVIRONMENT,
    KILLED,
    NOBODY,
    SHELL,
    UNPACK,
    BaseBackend,
    BaseSandbox,
    folders_to_cover,
    try_out,
)
from pytest_claw.sandbox.docker_commands import AS_AGENT, AS_ROOT, Execution, hijacked
from pytest_claw.sandbox.output import CappedOutput
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.streams import Sink

RUN_LABEL = "pytest-claw.run"

_ENGINE_SECONDS = 120
_OUT_OF_MEMORY = "The sandbox used up its memory and was killed. Its files are lost."
# Only builtins, so that it works when no more processes may start.
_FIRST_PROCESS = """
end_all() { while kill -9 -1; do :; done; }
end_session() {
    kill -9 -$1
    for file in /proc/[0-9]*/stat; do
        read -rd '' fields <$file; fields=(${fields##*)})
        [[ ${fields[3]} == $1 ]] && kill -9 -${fields[2]}
    done
}
while read -r order; do $order; echo; done 2>/dev/null
"""
_LIST = (
    f"find /workspace -mindepth 1 -maxdepth {limits.SNAPSHOT_DEPTH + 1} -printf '%y %s %P\\0' "
    f"-regextype posix-extended -regex '/workspace/.{{{limits.SNAPSHOT_PATH_BYTES + 1},}}' -prune "
    f"| head -c {2 * LISTED_BYTES}; (( PIPESTATUS == 0 || PIPESTATUS == 141 ))"
)
_PACK = (
    "tar --create --file=- --format=gnu --directory=/workspace --no-recursion --hard-dereference "
    "--numeric-owner --owner=0 --group=0 --null --no-unquote --files-from=-"
)
_KINDS = {b"f": stat.S_IFREG, b"d": stat.S_IFDIR, b"l": stat.S_IFLNK}


@contextmanager
def _engine_errors() -> Iterator[None]:
    try:
        yield
    except (DockerException, RequestException) as error:
        raise SandboxError(f"Docker: {getattr(error, 'explanation', None) or error}") from error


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
            if docker_images.is_present(self._api, docker_images.default_image()):
                try_out(self)

    def missing_programs(self, programs: Sequence[str], image: str | None) -> list[str]:
        """Also gets the image and tries it, so that no trial has to wait or fail for it."""
        image = image or docker_images.default_image()
        try:
            if image not in self._images:
                try_out(self, image)
        except SandboxError as error:
            raise InputError(
                f"The image {image} cannot be used ({error}). It needs /bin/bash and GNU "
                "coreutils, find and tar. CLAW_IMAGE names another default image."
            ) from None
        return super().missing_programs(programs, image)

    def _create(self, spec: SandboxSpec) -> BaseSandbox:
        image = spec.image or docker_images.default_image()
        with _engine_errors():
            if image not in self._images:
                with self._fetching:
                    docker_images.provide(self._api, image)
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
        self._ordering = threading.Lock()
        self._out_of_memory = False
        self._id: str = api.create_container(
            image,
            entrypoint=["/bin/bash", "-c", _FIRST_PROCESS],
            user="0:0",
            working_dir="/",
            hostname="sandbox",
            environment=ENVIRONMENT,
            use_config_proxy=False,
            stdin_open=True,
            healthcheck={"test": ["NONE"]},
            labels={RUN_LABEL: spec.run_id},
            host_config=api.create_host_config(**_confinement(spec)),
        )["Id"]
        self._held = ExitStack()
        with self._held:
            self._held.callback(_remove, api, self._id)
            attachment = api.attach_socket(self._id, {"stdin": 1, "stdout": 1, "stream": 1})
            self._orders = self._held.enter_context(hijacked(attachment))
            self._orders.settimeout(_ENGINE_SECONDS)
            api.start(self._id)
            self._held = self._held.pop_all()

    def _order(self, order: str) -> bool:
        """Waits until the first process has carried it out. False if the container is gone."""
        with self._ordering, suppress(OSError):
            self._orders.sendall(f"{order}\n".encode())
            while answer := self._orders.recv(64):
                if answer.endswith(b"\n"):
                    return True
        return False

    def _execute(
        self, feed: Iterable[bytes], stdout: Sink, stderr: Sink, timeout: float
    ) -> int | None:
        try:
            return self._supervise((AS_AGENT, SHELL), feed, stdout, stderr, timeout)
        except SandboxError:
            if not self._died_of_memory():
                raise
        stderr(_OUT_OF_MEMORY.encode())
        return KILLED

    def _died_of_memory(self) -> bool:
        """The one way in which commands can end their container. It is no outage."""
        if not self._out_of_memory and not self._order(":"):
            wanted = {"container": self._id, "event": "oom"}
            with _engine_errors():
                now = self._api.info()["SystemTime"]
                until = int(datetime.fromisoformat(now).timestamp()) + 2
                self._out_of_memory = any(self._api.events(1, until, wanted))
        return self._out_of_memory

    def _supervise(
        self,
        command: tuple[str, str],
        feed: Iterable[bytes],
        stdout: Sink,
        stderr: Sink,
        timeout: float,
    ) -> int | None:
        execution = Execution(stdout, stderr)
        with _engine_errors():
            in_time = execution.run(
                self._api,
                self._id,
                command,
                feed,
                timeout,
                lambda session: self._order(f"end_session {session}"),
            )
        if execution.exit_code is None and not self._order(":"):
            raise SandboxError("The container has stopped.")
        if not in_time:
            return None
        return KILLED if execution.exit_code is None else execution.exit_code

    def _as_root(self, script: str, feed: Iterable[bytes], stdout: Sink) -> None:
        errors = CappedOutput(1000)
        seconds = limits.ARCHIVE_SECONDS
        if self._supervise((AS_ROOT, script), feed, stdout, errors.write, seconds) != 0:
            raise SandboxError(f"Files could not be moved to or from the container: {errors.text}")

    def _fill_hidden(self, archive: Iterable[bytes]) -> None:
        self._as_root(f"{UNPACK} -C /hidden", archive, len)

    def _end_processes(self) -> None:
        self._order("end_all")

    def _pack_workspace(self, target: IO[bytes]) -> list[str]:
        if self._died_of_memory():
            target.write(bytes(tarfile.RECORDSIZE))
            return [_OUT_OF_MEMORY]
        listing = io.BytesIO()
        self._as_root(_LIST, [], listing.write)
        rows = (row.split(b" ", 2) for row in listing.getvalue().split(b"\0")[:-1])
        paths, notes = choose(Entry(path, _KINDS.get(k, 0), int(size)) for k, size, path in rows)
        self._as_root(_PACK, [b"".join(path + b"\0" for path in paths)], target.write)
        return notes

    def _release(self) -> None:
        # If the engine is away, the closed attachment or `clean_up` removes the container.
        with suppress(DockerException, RequestException):
            self._held.close()


def _confinement(spec: SandboxSpec) -> dict[str, Any]:
    options = f"exec,mode=755,nr_inodes={LISTED_ENTRIES}"
    tmpfs = {
        place: f"size={size},uid={NOBODY},gid={NOBODY},{options}"
        for place, size in limits.WRITABLE_FOLDERS.items()
    }
    if spec.hidden:
        tmpfs["/hidden"] = f"size={limits.HIDDEN_BYTES},{options}"
    mounts = {target: source.resolve(strict=True) for target, source in spec.mounts.items()}
    tmpfs |= dict.fromkeys(folders_to_cover(spec, mounts), "ro")
    # Files in memory count towards the limit, and must never be able to exhaust it.
    memory = limits.MEMORY_BYTES + sum(limits.WRITABLE_FOLDERS.values())
    return {
        "auto_remove": True,
        "init": False,
        "network_mode": "bridge" if spec.network else "none",
        "read_only": True,
        "tmpfs": tmpfs,
        "mounts": [Mount(to, str(source), "bind", read_only=True) for to, source in mounts.items()],
        # These are for the supervisor. A command loses them along with root.
        "cap_drop": ["ALL"],
        "cap_add": ["DAC_OVERRIDE", "KILL", "SETGID", "SETUID", "SYS_CHROOT"],
        "security_opt": ["no-new-privileges"],
        "pids_limit": limits.PROCESSES,
        "mem_limit": memory,
        "memswap_limit": memory,
        "sysctls": {"kernel.shm_rmid_forced": "1"},
        "log_config": {"type": "none"},
    }


def _remove(api: docker.APIClient, container: str) -> None:
    with suppress(NotFound):
        try:
            api.remove_container(container, force=True, v=True)
        except APIError as error:
            if error.status_code != 409:
                raise
            # The engine is removing it already.
            api.wait(container, timeout=_ENGINE_SECONDS, condition="removed")
