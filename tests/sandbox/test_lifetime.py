"""Choosing a backend, starting late, and leaving nothing behind."""

import os
import random
import signal
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from pytest_claw.errors import InputError, SandboxError
from pytest_claw.sandbox.lazy import LazySandbox
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.select import choose_backend, clean_up

OWNER = """
import sys
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.select import choose_backend

name, run_id, seconds = sys.argv[1:]
sandbox = choose_backend(name).start(SandboxSpec(run_id))
sandbox.run(f"setsid sleep {seconds} & sleep {seconds}", timeout=600)
"""
THIRD_PARTY = """
from pytest_claw.sandbox.bwrap import BwrapBackend

class Backend(BwrapBackend):
    name = "theirs"
"""


def sleepers(seconds):
    count = 0
    for file in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            count += (file / "cmdline").read_bytes() == f"sleep\0{seconds}\0".encode()
    return count


def containers(engine, run_id):
    return engine.client.api.containers(all=True, filters={"label": f"pytest-claw.run={run_id}"})


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def seconds():
    """A length of sleep that tells this test's processes from all others."""
    return f"600.{random.SystemRandom().randrange(10**9)}"


@pytest.mark.parametrize("ending", ["close", "finish"])
def test_background_jobs_do_not_outlive_the_sandbox(start, seconds, ending, tmp_path):
    sandbox = start()
    sandbox.run(f"setsid sleep {seconds} & sleep {seconds} &")
    eventually(lambda: sleepers(seconds) == 2)
    sandbox.close() if ending == "close" else sandbox.finish(tmp_path / "snapshot.tar")
    assert sleepers(seconds) == 0


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_nothing_outlives_the_process_that_started_the_sandbox(backend, seconds, ending, request):
    run_id = uuid.uuid4().hex
    with subprocess.Popen([sys.executable, "-c", OWNER, backend.name, run_id, seconds]) as owner:
        try:
            eventually(lambda: sleepers(seconds) == 2)
        finally:
            owner.send_signal(ending)
    eventually(lambda: sleepers(seconds) == 0)
    if backend.name == "docker":
        eventually(lambda: not containers(request.getfixturevalue("docker_engine"), run_id))


def test_clean_up_removes_unstarted_containers_of_this_run_only(docker_engine, monkeypatch):
    for name, value in docker_engine.environment.items():
        monkeypatch.setenv(name, value)
    runs = [uuid.uuid4().hex, uuid.uuid4().hex]
    for run_id in runs:
        labels = {"pytest-claw.run": run_id}
        docker_engine.client.containers.create(docker_engine.image, "bash", labels=labels)
    clean_up("docker", runs[0])
    assert [len(containers(docker_engine, run_id)) for run_id in runs] == [0, 1]
    clean_up("docker", runs[1])


def test_cleaning_up_starts_no_sandbox_and_passes_over_absent_backends(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("It started one."))
    for name in ("bwrap", "docker", "uninstalled"):
        clean_up(name, "run")


def test_an_unusable_sandbox_is_refused_with_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "bwrap").symlink_to("/bin/false")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with pytest.raises(InputError, match=r"(?s)never run without.*user namespaces.*start Docker"):
        choose_backend("auto")


def test_an_unknown_backend_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'docker'"):
        choose_backend("doker")


def test_another_package_can_add_a_backend(bwrap_backend, tmp_path, monkeypatch):
    (tmp_path / "their_sandbox.py").write_text(THIRD_PARTY)
    (metadata := tmp_path / "theirs-1.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text(
        "[pytest_claw.sandboxes]\ntheirs = their_sandbox:Backend"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert choose_backend("theirs").name == "theirs"


def test_a_lazy_sandbox_starts_once_outlives_its_thread_and_never_restarts(bwrap_backend):
    with closing(LazySandbox(bwrap_backend, SandboxSpec("run"))) as sandbox:
        assert not sandbox.started
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(sandbox.run, [f"touch {index}" for index in range(8)]))
        assert sandbox.started
        assert len(sandbox.run("ls").stdout.split()) == 8
    unused = LazySandbox(bwrap_backend, SandboxSpec("run"))
    unused.close()
    for ended in (sandbox, unused):
        with pytest.raises(SandboxError, match="ended"):
            ended.run("true")


def test_hundreds_of_sandboxes_stay_isolated_and_leak_no_descriptors(bwrap_backend):
    def fill(index):
        sandbox = bwrap_backend.start(SandboxSpec("run"))
        sandbox.write_bytes(str(index), b"")
        return sandbox

    def empty(sandbox):
        with closing(sandbox):
            return sandbox.run("ls").stdout

    folder = Path(f"/proc/{os.getpid()}/fd")
    before = len(list(folder.iterdir()))
    with ThreadPoolExecutor(64) as pool:
        sandboxes = list(pool.map(fill, range(270)))
        assert list(pool.map(empty, sandboxes)) == [f"{index}\n" for index in range(270)]
    assert len(list(folder.iterdir())) < before + 20
