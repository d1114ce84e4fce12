"""A real Docker engine for tests, and a small image made from this machine's own programs.

Import the `docker_engine` fixture where it is needed. One engine serves the whole process.
"""

import atexit
import functools
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

PROGRAMS = """
bash cat chmod chroot cp cut dd diff env find grep head id ln ls mkdir mkfifo mv readlink rm sed seq
setsid sha256sum sleep sort stat tail tar timeout touch tr truncate wc xargs yes
"""
DAEMON_OPTIONS = (
    "--iptables=false --ip6tables=false --ip-forward=false --ip-masq=false --bridge=none"
)


@dataclass(frozen=True)
class DockerEngine:
    client: object
    image: str
    environment: dict[str, str]
    """What a pytest process needs in order to use this engine and image."""


@pytest.fixture(scope="session")
def docker_engine():
    engine = find_engine()
    if isinstance(engine, str):
        pytest.skip(engine)
    return engine


class _Unavailable(Exception):
    pass


@functools.cache
def find_engine():
    """The engine, or the reason why there is none."""
    if sys.platform != "linux":
        return "the test image is made from Linux programs"
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    environment = {key: value for key, value in os.environ.items() if key == "DOCKER_HOST"}
    try:
        client = _connect(environment)
        if client is None:
            environment, client = _start_daemon(cleanup)
        name, tag = "pytest-claw-test", str(os.getpid())
        client.api.import_image_from_data(_root_file_system(), repository=name, tag=tag)
        image = f"{name}:{tag}"
        cleanup.callback(client.images.remove, image, force=True)
    except _Unavailable as reason:
        return str(reason)
    return DockerEngine(client, image, {**environment, "CLAW_IMAGE": image})


def _connect(environment):
    import docker

    try:
        return docker.from_env(environment=environment)
    except docker.errors.DockerException:
        return None


def _start_daemon(cleanup):
    if not shutil.which("dockerd") or os.geteuid() != 0:
        raise _Unavailable("no Docker engine is running, and starting one needs dockerd and root")
    # Not under tmp_path, since the path of a socket must be short.
    folder = Path(tempfile.mkdtemp(prefix="dockerd-"))
    cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
    environment = {"DOCKER_HOST": f"unix://{folder}/socket"}
    with (folder / "log").open("wb") as log:
        daemon = subprocess.Popen(
            [
                "dockerd",
                f"--data-root={folder}/data",
                f"--exec-root={folder}/exec",
                f"--pidfile={folder}/pid",
                f"--host={environment['DOCKER_HOST']}",
                *DAEMON_OPTIONS.split(),
            ],
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    cleanup.callback(_stop_daemon, daemon, folder)
    deadline = time.monotonic() + 60
    while daemon.poll() is None and time.monotonic() < deadline:
        if client := _connect(environment):
            return environment, client
        time.sleep(0.1)
    raise _Unavailable(f"dockerd did not start: {(folder / 'log').read_text()[-300:]}")


def _stop_daemon(daemon, folder):
    daemon.terminate()
    daemon.wait(60)
    subprocess.run(["umount", folder / "exec/netns/default"], capture_output=True, check=False)


def _root_file_system():
    programs = {
        name: shutil.which(name, path="/usr/bin:/bin:/usr/sbin") for name in PROGRAMS.split()
    }
    needs = subprocess.run(["ldd", *programs.values()], capture_output=True, text=True, check=False)
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", dereference=True) as tar:
        for name, path in programs.items():
            tar.add(path, f"bin/{name}")
        for path in {*re.findall(r"(/\S+) \(0x", needs.stdout), "/usr/lib/locale/C.utf8"}:
            if Path(path).exists():
                tar.add(path)
    return content.getvalue()
