"""The settings of a container: what it sees, and what it may use."""

from typing import Any

from docker.types import Mount

from pytest_claw.sandbox import limits
from pytest_claw.sandbox.archive import LISTED_ENTRIES
from pytest_claw.sandbox.base import NOBODY, folders_to_hide
from pytest_claw.sandbox.protocol import SandboxSpec


def confinement(spec: SandboxSpec) -> dict[str, Any]:
    options = f"exec,mode=755,nr_inodes={LISTED_ENTRIES}"
    tmpfs = {
        place: f"size={size},uid={NOBODY},gid={NOBODY},{options}"
        for place, size in limits.WRITABLE_FOLDERS.items()
    }
    if spec.hidden:
        tmpfs["/hidden"] = f"size={limits.HIDDEN_BYTES},{options}"
    mounts = {target: source.resolve(strict=True) for target, source in spec.mounts.items()}
    tmpfs |= dict.fromkeys(folders_to_hide(spec, mounts), "ro")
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
