"""Test hosts: a real sshd each, in a network and a mount namespace of its own."""

import ipaddress
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from tests.scale.suite import copy_project
from tests.support.project import wait_until

KEY = "a-key-that-only-the-hosts-have"
_RESERVED_FOR_TESTS = ipaddress.ip_network("198.18.0.0/15")
_PATH = os.environ.get("PATH", "") + ":/usr/sbin:/sbin"


def _run(program, *arguments, check=True):
    command = [shutil.which(program, path=_PATH), *map(str, arguments)]
    return subprocess.run(command, check=check, capture_output=True, text=True)


class Host:
    """It has its own copy of the project, and sees an empty folder in place of the original."""

    def __init__(self, number, project, model, folder, cleanup):
        if sys.platform != "linux" or os.geteuid() != 0:
            pytest.skip("network namespaces need root on Linux")
        for program in ("ip", "sshd", "ssh", "ssh-keygen"):
            if not shutil.which(program, path=_PATH):
                pytest.skip(f"{program} is not installed")
        self.name = f"claw{os.getpid()}h{number}"
        self.folder = folder
        self.path = copy_project(project, folder / f"project{number}")
        self.worker_tmp = folder / "tmp"
        self.worker_tmp.mkdir()
        first = os.getpid() % 8192 * 16 + number * 4
        self._ours, self.address = _RESERVED_FOR_TESTS[first + 1], _RESERVED_FOR_TESTS[first + 2]
        self._connect(cleanup)
        self._configure(urlsplit(model.url).port)
        self._start_sshd(project.path, cleanup)
        self.option = (
            f"--tx=ssh={self.name}//ssh_config={folder}/ssh_config"
            f"//python={sys.executable}//chdir={self.path}"
        )

    def run(self, command):
        return _run("ssh", "-F", self.folder / "ssh_config", self.name, command).stdout

    def unplug(self):
        """Its packets vanish, and no connection is closed."""
        _run("ip", "-n", self.name, "address", "flush", "dev", "eth0")

    def _connect(self, cleanup):
        made = _run("ip", "netns", "add", self.name, check=False)
        if made.returncode:
            pytest.skip(f"no network namespace can be made: {made.stderr.strip()}")
        cleanup.callback(_run, "ip", "netns", "delete", self.name)
        peer = ["peer", "name", "eth0", "netns", self.name]
        made = _run("ip", "link", "add", self.name, "type", "veth", *peer, check=False)
        if made.returncode:
            pytest.skip(f"no veth pair can be made: {made.stderr.strip()}")
        cleanup.callback(_run, "ip", "link", "delete", self.name)
        _run("ip", "address", "add", f"{self._ours}/30", "dev", self.name)
        _run("ip", "link", "set", self.name, "up")
        _run("ip", "-n", self.name, "address", "add", f"{self.address}/30", "dev", "eth0")
        for device in ("lo", "eth0"):
            _run("ip", "-n", self.name, "link", "set", device, "up")

    def _configure(self, model_port):
        folder = self.folder
        for key in ("host_key", "user_key"):
            _run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        (folder / "known_hosts").write_text(f"* {(folder / 'host_key.pub').read_text()}")
        inherited = ("PYTHONPATH", "PYTEST_ADDOPTS", "CLAW_BACKOFF")
        variables = {name: os.environ[name] for name in inherited if name in os.environ}
        variables |= {"TMPDIR": self.worker_tmp, "HOME": folder, "CLAW_API_KEY": KEY}
        (folder / "sshd_config").write_text(
            f"ListenAddress {self.address}\nHostKey {folder}/host_key\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user_key.pub\nAuthenticationMethods publickey\n"
            "StrictModes no\nUsePAM no\nPermitUserRC no\n"
            "SetEnv " + " ".join(f'"{name}={value}"' for name, value in variables.items())
        )
        # The model stays on loopback, and each host reaches it through its connection.
        (folder / "ssh_config").write_text(
            f"HostName {self.address}\nUser root\nBatchMode yes\nIdentityAgent none\n"
            f"IdentityFile {folder}/user_key\nUserKnownHostsFile {folder}/known_hosts\n"
            f"RemoteForward 127.0.0.1:{model_port} 127.0.0.1:{model_port}\n"
        )

    def _start_sshd(self, hidden, cleanup):
        # `ip netns exec` gives it its own mounts too.
        sshd = [shutil.which("sshd", path=_PATH), "-D", "-e", "-f", f"{self.folder}/sshd_config"]
        script = (
            f"mount -t tmpfs none {shlex.quote(str(hidden))} && mount -t tmpfs none /run"
            f" && mkdir /run/sshd && exec {shlex.join(sshd)}"
        )
        log = self.folder / "sshd.log"
        with log.open("wb") as output:
            command = [shutil.which("ip", path=_PATH), "netns", "exec", self.name]
            server = subprocess.Popen([*command, "sh", "-c", script], stderr=output, cwd="/")
        cleanup.callback(server.wait)
        cleanup.callback(self._end_processes)
        wait_until(lambda: server.poll() is not None or self._listens())
        assert server.poll() is None, log.read_text()

    def _listens(self):
        with suppress(OSError), socket.create_connection((str(self.address), 22), timeout=1):
            return True
        return False

    def _end_processes(self):
        for pid in _run("ip", "netns", "pids", self.name).stdout.split():
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
