"""What keeps the number of trials below the level that the servers would take."""

from pathlib import Path

import psutil
import pytest

from pytest_claw.concurrency import Concurrency
from pytest_claw.control import LevelChanged, RunControl
from pytest_claw.evaluation import machine
from pytest_claw.evaluation.room import Room
from tests.plugin.test_concurrency import Crowd
from tests.support.fake_model import say

GIB = 2**30


@pytest.fixture
def computer(monkeypatch):
    state = {"free": 64 * GIB, "cpu": 0}
    monkeypatch.setattr(machine, "free_bytes", lambda: state["free"])
    monkeypatch.setattr(machine, "_SAMPLE_SECONDS", -1)
    monkeypatch.setattr(psutil, "cpu_percent", lambda: state["cpu"])
    return state


def room_at(level, control=None, workers=1):
    control = control or RunControl()
    control.concurrency = Concurrency(8, 256)
    control.concurrency.queue_for("model", 300).level.limit = level
    return Room(control, workers)


def filled(room, with_programs=False):
    return next(n for n in range(1000) if not room.is_left(n, n * with_programs))


def test_the_level_is_filled_and_announced_once(computer):
    events = []
    assert filled(room_at(100, RunControl(publish=events.append))) == 100
    assert events == [LevelChanged(100)]


def test_memory_is_set_aside_for_each_trial_and_shared_among_workers(computer):
    computer["free"] = 8 * GIB
    assert filled(room_at(256)) == 192
    assert filled(room_at(256), with_programs=True) == 24
    assert filled(room_at(256, workers=2), with_programs=True) == 12


def test_memory_that_runs_short_leaves_the_least(computer):
    room = room_at(256)
    assert filled(room) == 256
    computer["free"] = 10 * GIB
    assert filled(room) == 8


def test_busy_cores_hold_back_only_trials_that_run_programs(computer):
    computer["cpu"] = 100
    assert (filled(room_at(64)), filled(room_at(64), with_programs=True)) == (64, 8)


def test_by_default_more_trials_start_once_the_server_has_answered(project, computer):
    project.task()
    crowd = Crowd(9)
    first = iter(range(8))
    model = project.model(lambda sent: crowd(sent) if next(first, None) is None else say("Done."))
    run = project.run(model.option, "--claw-trials=20")
    assert run.row["scored"] == 20
    assert crowd.peak > 8


def test_the_longest_tasks_start_first_unless_the_user_gives_an_order(project):
    project.task("a")
    project.task("b", limits={"turns": 99})
    project.write(
        "conftest.py",
        "def pytest_collection_finish(session):\n"
        "    order = ''.join(item.key.task for item in session.items)\n"
        "    (session.config.rootpath / 'order').write_text(order)",
    )
    for paths, order in ((), "ba"), (("tasks/a", "tasks/b"), "ab"):
        project.run(*paths, "--claw-agent=idle", "--claw-trials=1")
        assert Path("order").read_text() == order
