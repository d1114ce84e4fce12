"""Locks a run folder for one pytest process, and records the money spent in it."""

import math
import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pytest_claw.errors import InputError


def refuse_if_used(folder: Path, advice: str | None = None) -> None:
    if folder.exists() and (not folder.is_dir() or any(map(_is_content, folder.iterdir()))):
        advice = advice or f"Name another folder, or go on with --claw-resume={folder}."
        raise InputError(f"{folder} is not empty, and a run is never overwritten. {advice}")


def _is_content(path: Path) -> bool:
    """False for the files left by a run that was killed before it began."""
    return path.name != ".lock" and not path.name.endswith(".part")


def is_in_use(folder: Path) -> bool:
    """Whether a pytest process holds the run folder now."""
    if not (folder / ".lock").exists():
        return False
    try:
        with FileLock(folder / ".lock", timeout=0):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


class Ownership:
    """Locks a run folder. The lock ends with the process, so a killed run leaves none."""

    def __init__(self, folder: Path) -> None:
        self._lock = FileLock(folder / ".lock", thread_local=False)
        self._ledger = folder / "spend.log"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(timeout=1)
        except Timeout:
            raise InputError(f"{folder} is in use by another pytest process.") from None
        except OSError as error:
            raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
        self._folder = folder

    def remove_partial_files(self) -> None:
        """Removes the half-written files of a killed run."""
        for parent, _, files in os.walk(self._folder):
            for name in files:
                if name.endswith(".part"):
                    Path(parent, name).unlink(missing_ok=True)

    def spent(self) -> float:
        """All that the run has cost, trials that were lost or graded twice included."""
        entries = self._ledger.read_text().split() if self._ledger.exists() else []
        return math.fsum(float(entry[:-1]) for entry in entries if entry.endswith("$"))

    def record_spending(self, dollars: float) -> None:
        # The closing sign tells a whole entry from one that a kill has torn.
        with suppress(OSError), self._ledger.open("a") as ledger:
            ledger.write(f"\n{dollars!r}$")

    def release(self) -> None:
        self._lock.release()
