"""The connections to a container: how many there are, and what happens when one breaks."""

import os
import subprocess
import sys
import time
import uuid
from contextlib import closing

import docker
import pytest

from pytest_claw.errors import InputError, SandboxError
from pytest_claw.sandbox import docker as backend_module
from pytest_claw.sandbox import docker_images, limits
from pytest_claw.sandbox.protocol import CommandResult, SandboxSpec
from pytest_claw.task.contents import pack
from tests.sandbox.test_lifetime import containers, eventually

pytestmark = pytest.mark.parametrize("backend", ["docker"], indirect=True)

OWNER = """
import sys
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.select import choose_backend

choose_backend("docker").start(SandboxSpec(sys.argv[1])).close()
"""


@pytest.fixture
def execs(monkeypatch):
    """The id of each `docker exec`."""
    started, exec_start = [], docker.APIClient.exec_start

    def recording(api, identity, **options):
        started.append(identity)
        return exec_start(api, identity, **options)

    monkeypatch.setattr(docker.APIClient, "exec_start", recording)
    monkeypatch.setattr(backend_module, "_READY_SECONDS", 30)
    return started


def test_a_whole_trial_takes_one_exec(start, execs, tmp_path):
    pack({"given": b"a"}, tmp_path / "start.tar")
    sandbox = start(workspace=tmp_path / "start.tar", hidden={"answer": b"c"})
    sandbox.write_bytes("written", b"b")
    assert sandbox.run("cat given written /hidden/answer; false") == CommandResult(1, "abc", "")
    assert sandbox.finish(tmp_path / "end.tar") == []
    assert len(execs) == 1


def test_a_supervisor_that_died_while_idle_is_replaced(start):
    sandbox = start()
    sandbox.run("true")
    sandbox._run_as_root("end_all")
    while sandbox._idle and sandbox._idle[0].is_still_open():
        time.sleep(0.01)
    assert sandbox.run("echo here") == CommandResult(0, "here\n", "")


def test_a_supervisor_that_loses_the_exit_code_reports_no_success(start, monkeypatch):
    broken = [part.replace("reply $? >", ": >") for part in backend_module.SUPERVISOR]
    assert broken != backend_module.SUPERVISOR
    monkeypatch.setattr(backend_module, "SUPERVISOR", broken)
    assert start().run("exit 1").exit_code == 137


def test_hidden_files_that_do_not_fit_are_an_error(start, monkeypatch):
    monkeypatch.setattr(limits, "HIDDEN_BYTES", 2**16)
    with pytest.raises(SandboxError, match=r"could not be moved.*tar: "):
        start(hidden={"large": bytes(2**20)})


def test_a_container_that_is_removed_from_outside_is_an_outage(backend):
    run_id = uuid.uuid4().hex
    with closing(backend.start(SandboxSpec(run_id))) as sandbox:
        sandbox.run("true")
        backend.clean_up(run_id)
        with pytest.raises(SandboxError):
            sandbox.run("true")


def test_a_closed_container_is_gone_when_its_owner_has_ended(backend, docker_engine):
    run_id = uuid.uuid4().hex
    subprocess.run([sys.executable, "-c", OWNER, run_id], check=True)
    assert containers(docker_engine, run_id) == []


def test_a_container_ends_although_a_forked_process_has_its_connection(backend, docker_engine):
    run_id = uuid.uuid4().hex
    with closing(backend.start(SandboxSpec(run_id))) as sandbox:
        inherited = os.dup(sandbox._first._socket.fileno())
    try:
        eventually(lambda: not containers(docker_engine, run_id))
    finally:
        os.close(inherited)


def test_a_background_job_costs_four_more_processes(start):
    sandbox = start()
    job = int(sandbox.run("sleep 600 & cut -d' ' -f6 /proc/$!/stat").stdout)
    in_its_session = f"cut -d' ' -f6 /proc/[0-9]*/stat | grep -cx {job}"
    eventually(lambda: sandbox.run(in_its_session).stdout == "5\n")


def test_a_failed_build_shows_the_end_of_its_log(backend, docker_engine, tmp_path, monkeypatch):
    step = '["/bin/bash", "-c", "echo No package $((6 * 7)) >&2; exit 1"]'
    (recipe := tmp_path / "Dockerfile").write_text(f"FROM {docker_engine.image}\nRUN {step}")
    monkeypatch.setattr(docker_images, "DOCKERFILE", recipe)
    monkeypatch.delenv("CLAW_IMAGE")
    with pytest.raises(InputError, match=r"(?s)is not available.*\nNo package 42\n"):
        backend.missing_programs([], None)
