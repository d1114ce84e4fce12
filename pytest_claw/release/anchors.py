"""Chooses the tasks that a new release keeps from an earlier one, to relate their scores."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.release.suite import read_suite
from pytest_claw.task.definition import Task
from pytest_claw.task.frozen_release import verified


@dataclass(frozen=True)
class Anchors:
    release: str
    """The earlier release's id."""
    tasks: list[Task]


def choose_anchors(root: Path, count: int) -> Anchors:
    """Takes each family's tasks in proportion. The release's own anchors are not passed on."""
    release = verified(root.resolve())
    suite = read_suite([root / "tasks"])
    tasks = [suite[name] for name in release.tasks if name not in (release.anchors or ())]
    tasks = [task for task in tasks if not task.case]  # One case would bring its whole folder.
    if count > len(tasks):
        raise InputError(
            f"{root} has {len(tasks)} tasks of its own, too few for {count} anchors. "
            "Lower --anchor-count."
        )
    sizes, seen = Counter(task.family for task in tasks), Counter[str]()
    turns = {}
    for task in tasks:
        turns[task.name] = (seen[task.family] + 0.5) / sizes[task.family]
        seen[task.family] += 1
    return Anchors(release.id, sorted(tasks, key=lambda task: turns[task.name])[:count])
