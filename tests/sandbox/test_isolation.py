import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from pytest_claw.locations import PACKAGE
from pytest_claw.sandbox.protocol import SandboxSpec

AS_ORDINARY_USER = """
import ctypes, os, pathlib, tarfile, tempfile
import pytest_claw.sandbox.bwrap
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.select import choose_backend

os.setgroups([]); os.setgid(4321); os.setuid(4321)
ctypes.CDLL(None).prctl(4, 1)  # PR_SET_DUMPABLE, as for a process that never was root.
sandbox = choose_backend("bwrap").start(SandboxSpec("run", hidden={"answer": b"42"}))
print(sandbox.run("grep CapEff /proc/self/status; rm /hidden/answer; cat /hidden/answer").stdout)
print(sandbox.run("mkdir d; echo kept >d/f; chmod 0 d/f d .; sleep 9", timeout=0.5).timed_out)
with tempfile.TemporaryDirectory() as folder:
    sandbox.finish(archive := pathlib.Path(folder, "snapshot.tar"))
    print(tarfile.open(archive).extractfile("d/f").read())
"""


@pytest.fixture
def bwrap(bwrap_backend):
    sandboxes = []

    def start(**fields):
        sandboxes.append(bwrap_backend.start(SandboxSpec("run", **fields)))
        return sandboxes[-1]

    yield start
    for sandbox in sandboxes:
        sandbox.close()


def needs(program):
    return pytest.mark.skipif(not shutil.which(program, path="/usr/bin"), reason=f"needs {program}")


def test_secrets_stay_outside(start, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-dummy")
    seen = start().run("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline").stdout
    assert "HOME=/home/agent" in seen
    assert "sk-dummy" not in seen


def test_host_folders_are_invisible(shared_box, tmp_path):
    for folder in (tmp_path, PACKAGE, Path.cwd()):
        assert shared_box.run(f"ls -A {folder}").stdout == ""


def test_a_server_on_the_host_is_out_of_reach(shared_box):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = shared_box.run(f": </dev/tcp/127.0.0.1/{server.getsockname()[1]}")
    assert "refused" in result.stderr


def test_a_command_has_no_privileges(shared_box):
    assert shared_box.run("grep CapEff /proc/self/status").stdout.split()[1] == "0" * 16
    assert shared_box.run("[ -w /proc/sys/kernel/hostname ] || [ -w /bin/bash ]").exit_code == 1


def test_own_files_under_usr_are_invisible(bwrap):
    project = next(folder for folder in Path("/usr/share").iterdir() if any(folder.glob("*/*")))
    private = [project, next(project.glob("*/*")).parent, Path("/usr/not-there"), Path("/")]
    assert bwrap().run(f"ls -A {project}").stdout != ""
    assert bwrap(private=private).run(f"touch {project}/new; ls -A {project}").stdout == ""


def test_own_files_in_a_mount_are_invisible(start, tmp_path):
    (tmp_path / "project/tasks").mkdir(parents=True)
    (tmp_path / "project/tasks/grader.py").touch()
    mounts = {"/opt/project": tmp_path / "project", "/opt/checkout": PACKAGE}
    sandbox = start(mounts=mounts, private=[tmp_path / "project/tasks"])
    assert sandbox.run("touch /opt/project/new; find /opt -mindepth 2").stdout.split() == [
        "/opt/project/tasks"
    ]


@needs("node")
def test_node_reaches_a_mounted_socket_in_a_private_folder(bwrap, tmp_path_factory):
    path = tmp_path_factory.mktemp("s") / "s"
    with closing(socket.socket(socket.AF_UNIX)) as server:
        server.bind(str(path))
        path.chmod(0o666)
        server.listen()
        threading.Thread(target=lambda: greet(server), daemon=True).start()
        script = "require('net').connect('/run/gate').pipe(process.stdout)"
        assert bwrap(mounts={"/run/gate": path}).run(f'node -e "{script}"').stdout == "hello"


def greet(server):
    with server.accept()[0] as connection:
        connection.sendall(b"hello")


@needs("chromium-headless-shell")
@needs("ffmpeg")
@needs("git")
def test_a_browser_ffmpeg_and_git_work(bwrap):
    result = bwrap().run(
        "echo '<h1>Hi</h1>' >page.html &&"
        "chromium-headless-shell --no-sandbox --screenshot=page.png page.html &&"
        "ffmpeg -v error -i page.png page.jpg && git init -q && git add . && git commit -qm First"
    )
    assert result.exit_code == 0, result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_bwrap_works_for_an_ordinary_user(bwrap_backend):
    result = subprocess.run(
        [sys.executable, "-c", AS_ORDINARY_USER], capture_output=True, text=True, check=False
    )
    assert result.stdout.split() == ["CapEff:", "0" * 16, "42", "True", r"b'kept\n'"], result.stderr
