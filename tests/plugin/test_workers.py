"""Runs under xdist that do not go smoothly."""

import time

from tests.support.fake_model import fail, say, turn
from tests.support.project import shelver

KILLS_ITS_WORKER_ONCE = """
import os, pathlib, time

def solve(env):
    env.call("shelf_put", book="Emma")
    time.sleep(0.05)
    try:
        pathlib.Path("killed").touch(exist_ok=False)
    except FileExistsError:
        return
    os._exit(9)
"""


def test_a_dead_workers_trials_go_to_another(project):
    project.task(solution=KILLS_ITS_WORKER_ONCE)
    run = project.run("-n2", "--claw-trials=24")
    assert (run.row["scored"], run.row["pass_hat_k"], run.exit_code) == (24, 1, 0)
    assert "24 passed" in run.output


def test_a_trial_that_kills_a_second_worker_is_errored(project):
    project.task()
    project.task("kill", solution="import os\ndef solve(env): os._exit(9)")
    run = project.run("-n1", "--claw-trials=1", "--claw-concurrency=1")
    assert (run.column("status"), run.exit_code) == (["errored", "passed"], 1)
    assert "So had the worker before it." in run.result("kill")["reason"]
    assert run.output.count("replacing crashed worker") == 2


def test_a_worker_that_is_not_replaced_leaves_the_run_incomplete(project):
    project.task(solution=KILLS_ITS_WORKER_ONCE)
    run = project.run("-n1", "--max-worker-restart=0", "--claw-trials=24", "--claw-concurrency=1")
    assert (run.row["errored"], run.row["missing"], run.exit_code) == (1, 23, 1)


def test_a_dead_key_stops_every_worker(project):
    project.task()
    model = project.model(lambda request: fail(401) if turn(request) else shelver(request))
    run = project.run(model.option, "-n2", "--claw-trials=100", "--claw-concurrency=4")
    assert len(model.requests) <= 4 * (1 + 5)
    assert run.exit_code not in (0, 3)
    assert run.output.count("refused the key") == 1
    assert (run.row["scored"], run.row["trials"], run.row["score"]) == (0, 100, None)


def test_x_stops_every_worker(project):
    project.task()
    model = project.model(lambda request: time.sleep(0.05) or say("No."))
    run = project.run(model.option, "-n2", "-x", "--claw-trials=200", "--claw-concurrency=4")
    assert len(model.requests) < 25
    assert run.exit_code != 0


def test_a_broken_task_gives_one_message_and_no_model_call(project):
    project.task("broken", promt="Typo.")
    project.task("sound")
    model = project.model()
    run = project.run(model.option, "-n2")
    run.assert_refused("Did you mean 'prompt'?")
    assert run.output.count("Did you mean") == 1
    assert (model.requests, run.folder.exists()) == ([], False)


def test_a_mode_that_would_run_each_trial_twice_is_refused(project):
    project.task()
    project.run("-n2", "--dist=each").assert_refused("--dist=each")
