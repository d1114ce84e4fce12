"""Splits a run into shards, with hashes by which `merging.py` checks that they fit together."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping

from pytest_claw.runs.manifest import TaskEntry
from pytest_claw.runs.result import TrialKey
from pytest_claw.task.contents import fingerprint


def tasks_of_shard(trials: Iterable[TrialKey], index: int, count: int) -> set[str]:
    """Deals whole tasks to the shard with the fewest trials. Order and machine do not matter."""
    sizes = {task: len(keys) for task, keys in _by_task(trials).items()}
    loads = [(0, shard) for shard in range(1, min(count, len(sizes)) + 1)]
    dealt = set()
    for task in sorted(sizes, key=lambda task: (-sizes[task], task)):
        load, shard = loads[0]
        heapq.heapreplace(loads, (load + sizes[task], shard))
        if shard == index:
            dealt.add(task)
    return dealt


def selection(trials: Iterable[TrialKey], tasks: Mapping[str, TaskEntry]) -> dict[str, list[str]]:
    """For each task of the whole run, a hash of its trials and one of the task itself."""
    return {
        task: [fingerprint(sorted(keys), {}), fingerprint(vars(tasks[task]) | {"path": ""}, {})]
        for task, keys in sorted(_by_task(trials).items())
    }


def _by_task(trials: Iterable[TrialKey]) -> dict[str, list[TrialKey]]:
    by_task = defaultdict(list)
    for key in trials:
        by_task[key.task].append(key)
    return by_task
