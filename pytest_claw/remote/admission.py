"""Checks that a worker would run the same trials, in the same way, as the rest of the run."""

import json
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pytest_claw.errors import briefly
from pytest_claw.locations import PACKAGE
from pytest_claw.reporting.text import some
from pytest_claw.runs.agreement import differences, unequal
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.result import TrialKey
from pytest_claw.task.contents import fingerprint


@dataclass(frozen=True)
class WorkerPlan:
    """What a process has collected and loaded, as it tells the controller."""

    facts: str
    packed_keys: bytes
    """The trials, kept apart from `facts` because only the first worker's are parsed."""

    @staticmethod
    def of(
        manifest: Manifest, keys: dict[str, TrialKey], skipped: dict[str, str], *, with_code: bool
    ) -> "WorkerPlan":
        facts = {
            "manifest": replace(manifest, plan=[]).to_json(),
            "skipped": skipped,
            "code": _own_code() if with_code else None,
        }
        return WorkerPlan(json.dumps(facts), zlib.compress(json.dumps(keys).encode(), 1))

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

    def with_paths_of(self, own: "WorkerPlan") -> "WorkerPlan":
        """Takes the controller's task paths, since a run is resumed from its folder."""
        manifest = replace(self._outline, tasks=own._outline.tasks)
        return replace(self, facts=json.dumps(self._facts | {"manifest": manifest.to_json()}))

    def objections(self, own: "WorkerPlan | None", first: "WorkerPlan | None") -> list[str]:
        """Why this worker must not join. `own` is the controller's plan, `first` a worker's."""
        if own is None:
            return ["It has tasks, and the controller has none."]
        found = list(self._against_controller(own))
        if not found and first:
            found = list(self.against_peer(first))
        elif not found and set(self.keys.values()) != set(own.keys.values()):
            found = ["It selected other trials than the controller. Is its conftest.py the same?"]
        return briefly(found)

    def against_peer(self, first: "WorkerPlan") -> Iterator[str]:
        """How it differs from the first worker. A score must not depend on the worker."""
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

    def _against_controller(self, own: "WorkerPlan") -> Iterator[str]:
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
    """A hash of our source, since two checkouts with one version can differ."""
    ours = (file for file in PACKAGE.rglob("*.py") if PACKAGE / "bundled" not in file.parents)
    return fingerprint(None, {f.relative_to(PACKAGE).as_posix(): f.read_bytes() for f in ours})


def _libraries(manifest: Manifest) -> dict[str, str]:
    return manifest.versions | {"python": manifest.versions["python"].rpartition(".")[0]}
