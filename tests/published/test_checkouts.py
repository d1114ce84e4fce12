"""The real suites, where CLAW_EVAL and CLAW_EVAL_LIVE name their checkouts."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.published_model import ScriptedModels
from pytest_claw.formats import read_task

RIGHT_REASONS = re.compile("the checkout lacks|needs the live web|the sandbox lacks")


def tasks_of(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} names no checkout")
    return Path(os.environ[variable]).resolve() / "tasks"


def test_claw_eval_has_the_published_categories():
    tasks = [read_task(file.parent) for file in tasks_of("CLAW_EVAL").glob("*/task.yaml")]
    assert Counter(task.category for task in tasks) == {
        **{"easy": 71, "medium": 47, "hard": 43, "video": 53, "doc-image": 22, "code": 26},
        **{"stem": 10, "social-science": 13, "business": 15},
    }


def test_live_has_the_published_families():
    tasks = [read_task(file.parent) for file in tasks_of("CLAW_EVAL_LIVE").glob("*/task.yaml")]
    sizes = sorted(Counter(task.family for task in tasks).values())
    assert sizes == [1, 3, 3, 4, 4, 4, 4, 4, 4, 5, 5, 5, 6, 9, 9, 17, 18]
    assert Counter(task.surface for task in tasks) == {"service": 87, "workspace": 18}


@pytest.mark.parametrize(
    ("variable", "total", "offline"), [("CLAW_EVAL", 300, 145), ("CLAW_EVAL_LIVE", 105, 101)]
)
def test_every_task_is_scored_or_skipped_for_a_reason(extra, project, variable, total, offline):
    tasks = tasks_of(variable)
    with ScriptedModels() as models:
        options = (*models.options("writer"), "--claw-trials=1", "-p", "no:cacheprovider")
        run = project.start(tasks, *options).wait(600)
    reasons = [result["reason"] for result in run.results if result["status"] == "skipped"]
    assert (len(run.results), run.row["errored"]) == (total, 0)
    assert all(RIGHT_REASONS.search(reason) for reason in reasons)
    assert run.row["scored"] + sum("the sandbox lacks" in reason for reason in reasons) >= offline
    assert not any(run.column("flags")), json.dumps(run.column("flags"))
