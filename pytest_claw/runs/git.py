"""Which version of the user's project a run was made from."""

import re
import subprocess
from pathlib import Path

_STATUS = ("git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uno")


def current_commit(folder: Path) -> str | None:
    """The commit, with `-dirty` if tracked files differ from it. None if git knows of none."""
    try:
        status = subprocess.run(_STATUS, cwd=folder, capture_output=True, timeout=10, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return None
    commit = re.search(rb"(?m)^# branch\.oid (\w+)$", status.stdout)
    changed = re.search(rb"(?m)^[^#\n]", status.stdout)
    return commit[1].decode() + "-dirty" * bool(changed) if commit else None
