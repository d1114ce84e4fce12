"""What a process has collected and loaded, as it tells the controller before its first trial."""

import json
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pytest_claw.errors import briefly
from pytest_claw.locations import PACKAGE
from pytest_claw.reporting.text import some
from pytest_claw.runs.agreement import differences, unequal
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.result import TrialKey
from pytest_claw.task.contents import fingerprint

if TYPE_CHECKING:
    from pytest_claw.plugin.item import TrialItem


@dataclass(frozen=True)
class Announcement:
    facts: str
    packed_keys: bytes
    """Apart from the rest, since only the first worker's have to be parsed."""

    @staticmethod
    def of(manifest: Manifest, trials: "list[TrialItem]", *, with_code: bool) -> "Announcement":
        facts = {
            "manifest": replace(manifest, plan=[]).to_json(),
            "skipped": {item.key.task: item.skip_reason for item in trials if item.skip_reason},
            "code": _own_code() if with_code else None,
        }
        keys = json.dumps({item.nodeid: item.key for item in trials})
        return Announcement(json.dumps(facts), zlib.compress(keys.encode(), 1))

    @cached_property
    def keys(self) -> dict[str, TrialKey]:
        """By node id."""
        keys = json.loads(zlib.decompress(self.packed_keys))
        return {
            nodeid: TrialKey(sys.intern(model), rate, sys.intern(task), trial)
            for nodeid, (model, rate, task, trial) in keys.items()
        }

    @property
    def manifest(self) -> Manifest:
        return replace(self._outline, plan=list(self.keys.values()))

    def with_paths_of(self, own: "Announcement") -> "Announcement":
        """A run is resumed from the controller's folder, wherever a worker keeps the tasks."""
        manifest = replace(self._outline, tasks=own._outline.tasks)
        return replace(self, facts=json.dumps(self._facts | {"manifest": manifest.to_json()}))

    def objections(self, own: "Announcement | None", first: "Announcement | None") -> list[str]:
        """Why this worker must not join the controller, whose trials are `own`, and `first`."""
        if own is None:
            return ["It has tasks, and the controller has none."]
        found = list(self._against_controller(own))
        if not found and first:
            found = list(self.against_peer(first))
        elif not found and set(self.keys.values()) != set(own.keys.values()):
            found = ["It selected other trials than the controller. Is its conftest.py the same?"]
        return briefly(found)

    def against_peer(self, first: "Announcement") -> Iterator[str]:
        """A score must not depend on which worker a trial happened to go to."""
        ours, theirs, where = self._outline, first._outline, "on the first worker"
        yield from differences(ours, theirs, where)
        yield from unequal({"The sandbox": ours.sandbox}, {"The sandbox": theirs.sandbox}, where)
        yield from unequal(_libraries(ours), _libraries(theirs), where)
        skips, other_skips = self._facts["skipped"], first._facts["skipped"]
        for task in sorted(skips.keys() ^ other_skips.keys()):
            who = "It" if task in skips else "The first worker"
            yield f"{who} would skip {task}, and others run it: {(skips | other_skips)[task]}."
        if zlib.decompress(self.packed_keys) != zlib.decompress(first.packed_keys):
            yield "Its trials have other names, or another order, than the first worker's."

    def _against_controller(self, own: "Announcement") -> Iterator[str]:
        ours, theirs = self._outline, own._outline
        yield from differences(ours, theirs, "on the controller")
        if lacking := sorted(theirs.tasks.keys() - ours.tasks.keys()):
            yield f"It lacks the controller's {some(lacking)}."
        if extra := sorted(ours.tasks.keys() - theirs.tasks.keys()):
            yield f"It has {some(extra)}, which the controller has not."
        if self._facts["code"] != own._facts["code"]:
            yield "Its pytest-claw has other code than the controller's. Install the same one."

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return dict(json.loads(self.facts))

    @cached_property
    def _outline(self) -> Manifest:
        return Manifest.from_json(self._facts["manifest"])


def _own_code() -> str:
    """Two checkouts of pytest-claw can differ, and still have one version."""
    ours = (file for file in PACKAGE.rglob("*.py") if PACKAGE / "bundled" not in file.parents)
    return fingerprint(None, {f.relative_to(PACKAGE).as_posix(): f.read_bytes() for f in ours})


def _libraries(manifest: Manifest) -> dict[str, str]:
    return manifest.versions | {"python": manifest.versions["python"].rpartition(".")[0]}
