"""For graders: test cases that the agent cannot have known."""

import hashlib
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_claw.grading.views import Snapshot

_MAX_FILES = 20


def seeded_by_work(snapshot: "Snapshot") -> Random:
    """Random numbers that depend on the files that the agent changed, so that a regrade repeats.

    To put the answers into a program would change the program, and so the cases.
    """
    digest = hashlib.sha256()
    # Bytecode holds a time, which would give the same program other cases in each trial.
    for path in [path for path in snapshot.changed if not path.endswith(".pyc")][:_MAX_FILES]:
        with suppress(OSError):
            digest.update(snapshot.read_bytes(path))
    return Random(digest.digest())
