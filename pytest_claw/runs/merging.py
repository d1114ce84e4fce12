"""Joining the shards of a run into one run folder. The shards stay as they are."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pytest_claw.errors import InputError, briefly
from pytest_claw.files import link_or_copy
from pytest_claw.runs.agreement import differences, unequal
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.ids import new_run_id
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.ownership import Ownership, refuse_if_used

_CONTENT = ("workspaces", "graders", "images", "trials")


class Shard(NamedTuple):
    number: int
    of: int
    folder: Path
    manifest: Manifest


@contextmanager
def holding(folders: Sequence[Path]) -> Iterator[list[Shard]]:
    """Locks and yields all the shards of one run, in order. No pytest process can change them."""
    with ExitStack() as locks:
        shards: list[Shard] = []
        for folder in dict.fromkeys(folders):
            RunFolder(folder).manifest()
            if any(folder.samefile(shard.folder) for shard in shards):
                continue
            if os.access(folder, os.W_OK):
                locks.callback(Ownership(folder).release)
            manifest = RunFolder(folder).manifest()
            if manifest.shard is None:
                raise InputError(f"{folder} is a whole run: it was not made with --claw-shard.")
            shards.append(Shard(*manifest.shard, folder, manifest))
        shards.sort(key=lambda shard: shard[:2])
        _check(shards)
        yield shards


def joined(shards: list[Shard]) -> Manifest:
    parts = [shard.manifest for shard in shards if shard.manifest.plan]
    budgets = [part.max_cost for part in parts if part.max_cost is not None]
    return replace(
        parts[0],
        id=new_run_id(),
        created=min(part.created for part in parts),
        tasks=dict(sorted(entry for part in parts for entry in part.tasks.items())),
        plan=sorted((key for part in parts for key in part.plan), key=lambda key: key.task),
        models={name: model for part in parts for name, model in part.models.items()},
        other_sandboxes=sorted({name for part in parts for name in part.other_sandboxes}),
        shared_services=sorted({name for part in parts for name in part.shared_services}),
        max_cost=sum(budgets) if len(budgets) == len(parts) else None,
        shard=None,
        selection={},
    )


@contextmanager
def merging(shards: list[Shard], out: Path) -> Iterator[RunFolder]:
    """Copies the shards' files. If that or the block fails, `out` is left empty."""
    for shard in shards:
        if out.resolve().is_relative_to(shard.folder.resolve()):
            raise InputError(f"{out} is in the shard {shard.folder}. Name a new folder.")
    with ExitStack() as held:
        refuse_if_used(out, advice="Name another folder.")
        ownership = Ownership(out)
        held.callback(ownership.release)
        refuse_if_used(out, advice="Name another folder.")
        undo = held.enter_context(ExitStack())
        undo.callback(_empty, out)
        try:
            for shard in shards:
                _copy(shard.folder, out)
            ledgers = filter(Path.is_file, (shard.folder / "spend.log" for shard in shards))
            if spending := b"".join(map(Path.read_bytes, ledgers)):
                (out / "spend.log").write_bytes(spending)
            yield RunFolder(out)
        except OSError as error:
            raise InputError(f"{error.filename or out}: {error.strerror}.") from None
        undo.pop_all()


def _check(shards: list[Shard]) -> None:
    first = next((shard for shard in shards if shard.manifest.plan), shards[0])
    seen: dict[int, Shard] = {}
    for shard in shards:
        if shard.of != first.of:
            raise InputError(
                f"{shard.folder} is one of {shard.of} shards, and {first.folder} one of {first.of}."
            )
        if (twin := seen.setdefault(shard.number, shard)) is not shard:
            raise InputError(
                f"{twin.folder} and {shard.folder} overlap: both are shard "
                f"{shard.number}/{shard.of}. Leave one out."
            )
        if problems := briefly(list(_mismatches(shard.manifest, first))):
            raise InputError("\n  ".join([f"{shard.folder} is not of the same run:", *problems]))
    if missing := [f"{n}/{first.of}" for n in range(1, first.of + 1) if n not in seen]:
        raise InputError(f"These shards are missing: {', '.join(briefly(missing))}")
    held = sorted(task for shard in shards for task in shard.manifest.tasks)
    if not held or held != sorted(first.manifest.selection):
        raise InputError("The shards do not hold each task of the run once. Was a run.json edited?")


def _mismatches(ours: Manifest, first: Shard) -> Iterator[str]:
    theirs, where = first.manifest, f"in {first.folder}"
    # An empty shard has no scores, so it need not have been regraded with the others.
    if ours.plan:
        found = [*differences(ours, theirs, where), *unequal(_facts(ours), _facts(theirs), where)]
        yield from found
        if found:
            return
    for task in sorted(ours.selection.keys() | theirs.selection.keys()):
        if task not in ours.selection or task not in theirs.selection:
            only = "for this shard" if task in ours.selection else where
            yield f"{task} was selected only {only}. Give all shards the same paths, -k and -m."
        elif ours.selection[task][0] != theirs.selection[task][0]:
            yield f"{task}: its selected trials are not the same as {where}."
        elif ours.selection[task][1] != theirs.selection[task][1]:
            yield f"{task}: its files, services, agent, judge or user are not the same as {where}."


def _facts(manifest: Manifest) -> dict[str, object]:
    return {
        "The sandbox": manifest.sandbox,
        "The release": next(iter(manifest.tasks.values())).release,
        "The number of gradings": manifest.grading,
    }


def _copy(shard: Path, out: Path) -> None:
    """Copies regular files only: a shard from an archive may hold links that lead anywhere."""
    copies: dict[tuple[int, int], Path] = {}
    for part in _CONTENT:
        for parent, _, names in () if (shard / part).is_symlink() else os.walk(shard / part):
            folder = out / os.path.relpath(parent, shard)
            folder.mkdir(parents=True, exist_ok=True)
            for name in names:
                source, target = Path(parent, name), folder / name
                if source.is_symlink() or not source.is_file() or name.endswith(".part"):
                    continue
                # An untouched snapshot stays a link to its starting workspace.
                status = source.stat()
                if part == "workspaces":
                    copies[status.st_dev, status.st_ino] = target
                if name == "snapshot.tar" and (twin := copies.get((status.st_dev, status.st_ino))):
                    link_or_copy(twin, target)
                elif not target.exists():
                    shutil.copyfile(source, target)


def _empty(out: Path) -> None:
    for part in _CONTENT:
        shutil.rmtree(out / part, ignore_errors=True)
    for name in ("spend.log", "summary.json", "run.json"):
        (out / name).unlink(missing_ok=True)
