"""The command line of bubblewrap: what a sandbox sees."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from pytest_claw.sandbox import limits
from pytest_claw.sandbox.base import NOBODY, SYSTEM_PATH, folders_to_hide
from pytest_claw.sandbox.protocol import SandboxSpec

AGENT_ID = 1000
PATH = f"{SYSTEM_PATH}:/.claw/bin"

_ISOLATION = "--unshare-all --unshare-user --cap-drop ALL --new-session --as-pid-1"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = (
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/ssl/openssl.cnf",
    "/var/cache/fontconfig",
)
_NETWORK_SETTINGS = (
    "/etc/resolv.conf",
    "/etc/ssl/certs",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
)
_GENERATED_FILES = {
    "/etc/passwd": f"agent:x:{AGENT_ID}:{AGENT_ID}::/home/agent:/bin/bash\n",
    "/etc/group": f"agent:x:{AGENT_ID}:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "/etc/chromium.d/README": "",  # Debian's `chromium` fails without this folder.
}


def system_program(name: str) -> str:
    if path := shutil.which(name, path=SYSTEM_PATH):
        return path
    raise FileNotFoundError(f"`{name}` is not installed")


def command_line(
    bwrap: str, spec: SandboxSpec, share: Callable[[bytes], int], info_fd: int
) -> list[str]:
    """Builds the command. `share` returns a descriptor from which bubblewrap reads some bytes."""
    mounts = {target: source.resolve(strict=True) for target, source in spec.mounts.items()}
    launcher, sources = _as_ordinary_user(bwrap, mounts)
    line = [*launcher, bwrap, *_ISOLATION.split(), "--info-fd", info_fd, "--hostname", "sandbox"]
    line += ["--uid", AGENT_ID, "--gid", AGENT_ID, "--proc", "/proc", "--dev", "/dev"]
    if not spec.nested:
        line.append("--disable-userns")
    if spec.network:
        line.append("--share-net")
    shown = {}
    for folder in map(Path, _SYSTEM):
        if folder.is_symlink():
            line += ["--symlink", folder.readlink(), folder]
        elif folder.is_dir():
            line += ["--ro-bind", folder, folder]
            shown[str(folder)] = folder
    for setting in _SETTINGS + (_NETWORK_SETTINGS if spec.network else ()):
        line += ["--ro-bind-try", setting, setting]
    for name, text in _GENERATED_FILES.items():
        line += ["--file", share(text.encode()), name]
    for place, size in limits.WRITABLE_FOLDERS.items():
        line += ["--size", size, "--tmpfs", place]
    if spec.hidden:
        line += ["--size", limits.HIDDEN_BYTES, "--tmpfs", "/hidden"]
    for target, source in sources.items():
        line += ["--ro-bind", source, target]
    for place in folders_to_hide(spec, shown | mounts):
        line += ["--tmpfs", place, "--remount-ro", place]
    if python := shutil.which("python3", path=SYSTEM_PATH):
        line += ["--symlink", python, "/.claw/bin/python"]
    # The first process only waits for the end of its input. Linux lets nobody trace a program that
    # cannot be read, and reaps the orphans of a parent that ignores SIGCHLD.
    cat = share(Path(system_program("cat")).read_bytes())
    line += ["--perms", "0111", "--file", cat, "/.claw/cat"]
    line += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]
    line += [system_program("env"), "--ignore-signal=CHLD", "/.claw/cat"]
    return [str(part) for part in line]


def _as_ordinary_user(bwrap: str, mounts: dict[str, Path]) -> tuple[list[object], dict[str, Path]]:
    """Returns the prefix that runs bubblewrap as `nobody`, and where the mounts' sources then are.

    Root would ignore the process limit, and could write to /proc/sys. `setpriv` is used because
    Popen(user=...) has to fork this whole process, which costs more than the sandbox does.
    """
    if os.geteuid() != 0:
        return [], mounts
    setpriv = [
        system_program("setpriv"),
        f"--reuid={NOBODY}",
        f"--regid={NOBODY}",
        "--clear-groups",
    ]
    if not mounts:
        return [*setpriv], mounts
    # A source may lie in a folder that only root can enter, so root first shows it elsewhere.
    moved = {target: Path(f"/tmp/{index}") for index, target in enumerate(mounts)}
    outer: list[object] = [bwrap, "--dev-bind", "/", "/", "--tmpfs", "/tmp"]
    for target, source in mounts.items():
        outer += ["--ro-bind", source, moved[target]]
    return [*outer, *setpriv], moved
