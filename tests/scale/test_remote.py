"""Workers with a folder of their own (`popen//chdir=`), which are treated as remote."""

import json
import os
import signal
import sys
import threading
import time
from dataclasses import replace

import psutil
import pytest

from pytest_claw.remote.admission import WorkerPlan
from pytest_claw.runs.manifest import Manifest, Settings
from tests.scale.suite import JUDGED, assert_same, copy_project, script, write_suite
from tests.support.fake_model import stall, turn
from tests.support.project import is_for_judge, shelver, wait_until


@pytest.fixture
def worker_tmp(tmp_path_factory):
    return tmp_path_factory.mktemp("worker_tmp")


@pytest.fixture
def host(project, worker_tmp, tmp_path_factory):
    """Makes a copy of the project. `.option` starts a worker in it."""

    class Host:
        def __init__(self):
            self.path = copy_project(project, tmp_path_factory.mktemp("host") / "project")
            self.option = f"--tx=popen//chdir={self.path}//env:TMPDIR={worker_tmp}"

        def worker(self, running):
            children = psutil.Process(running.process.pid).children()
            return next(child for child in children if child.cwd() == str(self.path))

    return Host


def test_a_run_and_its_regrade_equal_the_local_ones(project, host, worker_tmp):
    write_suite(project)
    project.shorten_delays()
    model = project.model(script)
    options = ["tasks", model.option, "--claw-trials=2", "--claw-error-rate=0.3"]
    local = project.run(*options)
    hosts = [host(), host()]
    remote = project.run(*options, *(each.option for each in hosts))

    assert remote.row["scored"] == 8, remote.output
    assert_same(remote.folder, local.folder)
    assert list(remote.folder.glob("images/*"))
    assert (remote.trial_folder("shelve_a") / "snapshot.tar").stat().st_nlink == 3
    assert f"Evidence: {remote.trial_folder('fail')}" in remote.output
    assert not list(worker_tmp.iterdir())
    assert {path.name for path in hosts[0].path.glob("[!.]*")} == {
        "conftest.py",
        "pytest.ini",
        "services",
        "tasks",
    }

    for folder in (project.path, hosts[0].path):
        (folder / "tasks/fail/grader.py").write_text(
            "from pytest_claw import rubric\n@rubric\ndef always(): return 1"
        )
    asked = len(model.requests)
    regraded = project.run(remote.regrade, hosts[0].option)
    assert regraded.result("fail")["status"] == "passed", regraded.output
    assert len(model.requests) == asked + 3  # The questions that an unnamed judge is tried with.
    assert_same(regraded.folder, project.run(local.regrade).folder)


def test_a_worker_whose_tasks_differ_is_refused_though_no_other_disagrees(project, host):
    write_suite(project)
    stale = host()
    project.task("added")
    project.write("tasks/count/workspace/new.txt", "new")
    project.write("tasks/fail/solution.py", "def solve(env): return ''")
    run = project.run(stale.option)
    run.assert_refused(
        f"Worker gw0 on {stale.path} cannot join",
        "count: its prompt, workspace or data are not the same as on the controller",
        "It lacks the controller's added",
        "fail: its agent's or solution's files are not the same",
    )
    assert not run.folder.exists()


def test_the_solutions_run_remotely_with_no_option_of_ours(project, host):
    project.task()
    result = project.pytester.runpytest_inprocess(project.path / "tasks", "-d", host().option)
    result.assert_outcomes(passed=3)
    assert len(list(project.path.glob(".claw/runs/*/trials/**/trace.json"))) == 3


def test_a_worker_in_the_wrong_folder_is_named(project, tmp_path):
    project.task()
    run = project.run(f"--tx=popen//chdir={tmp_path}/typo")
    run.assert_refused("typo found none of the tasks", "chdir=")


def test_n_does_not_silently_replace_the_hosts(project, host):
    project.run("-n2", host().option).assert_refused("-n would replace --tx")


def test_a_worker_that_cannot_start_is_named(project, host):
    project.task()
    project.run(f"{host().option}//python=/no/python").assert_refused("No worker could be started")
    without_us = f"{host().option}//env:PYTEST_ADDOPTS=-pno:claw"
    run = project.run(without_us)
    assert (run.exit_code, "Is pytest-claw installed there?" in run.output) == (4, True)


VERSIONS = {"python": "3.11.2", "pytest-claw": "1.0", "litellm": "2.0"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"versions": VERSIONS | {"python": "3.11.9"}}, None),
        ({"versions": VERSIONS | {"pytest-claw": "1.1"}}, "is 1.1, and 1.0 on the controller"),
        ({"versions": VERSIONS | {"litellm": "2.1"}}, "litellm is 2.1, and 2.0 on the first"),
        ({"settings": Settings(seed=3)}, "--claw-seed is 3, and 0 on the controller"),
        ({"models": {"m": {"model": "b"}}}, "m stands for {'model': 'b'}"),
        ({"sandbox": "docker"}, "The sandbox is docker, and bwrap on the first worker"),
        ({"code": "edited"}, "Its pytest-claw has other code"),
        ({"skipped": {"clip": "ffmpeg is missing"}}, "It would skip clip, and others run it"),
    ],
)
def test_what_workers_must_agree_on(change, message):
    base = Manifest("", "", Settings(), {}, [], models={"m": {"model": "a"}}, versions=VERSIONS)
    base = replace(base, sandbox="bwrap")
    facts = {name: change[name] for name in ("code", "skipped") if name in change}
    fields = {name: value for name, value in change.items() if name not in facts}
    ours = WorkerPlan.of(base, {}, {}, with_code=True)
    theirs = WorkerPlan.of(replace(base, **fields), {}, {}, with_code=True)
    theirs = replace(theirs, facts=json.dumps(json.loads(theirs.facts) | facts))
    found = theirs.objections(ours, ours)
    assert [message in each for each in found] == [True] * bool(message), found


def test_concurrency_and_budget_are_the_controllers(project, host):
    lock, counts = threading.Lock(), {"now": 0, "most": 0}

    def counting(request):
        with lock:
            counts["now"] += 1
            counts["most"] = max(counts.values())
        time.sleep(0.03)
        with lock:
            counts["now"] -= 1
        return script(request)

    model = project.model(counting)
    alias = {"model": "fake", "base_url": model.url, "price": {"input": 10_000, "output": 0}}
    project.write("claw.yaml", {"models": {"dollar": alias}})
    project.task()
    hosts = [host().option, host().option]
    project.write("pytest.ini", "[pytest]\nclaw_max_cost = 20\nclaw_concurrency = 3")
    run = project.run("--claw-model=dollar", "--claw-trials=40", *hosts)
    assert 20 <= len(model.requests) <= 26, run.output
    assert counts["most"] <= 3
    assert "--claw-max-cost is $20" in run.output
    assert (run.folder / "spend.log").read_text().count("$") == len(model.requests)


def test_a_worker_killed_while_grading_loses_no_agent_work(project, host, worker_tmp):
    judged = []

    def stalling(request):
        if is_for_judge(request) and "Emma" in str(request) and len(judged) < 2:
            judged.append(request)
            return stall()
        return script(request)

    project.task(grader=JUDGED)
    model, only = project.model(stalling), host()
    running = project.start(model.option, "--claw-trials=5", "--claw-concurrency=2", only.option)
    wait_until(lambda: len(judged) == 2)
    only.worker(running).kill()
    run = running.wait()
    assert (run.exit_code, run.row["scored"]) == (0, 5), run.output
    assert "5 passed" in run.output
    wait_until(lambda: not list(worker_tmp.iterdir()))
    turns = [request for request in model.requests if not is_for_judge(request)]
    assert len(turns) == sum(run.column("turns"))


def test_a_run_whose_last_worker_goes_silent_ends_in_a_summary(project, host):
    project.task()
    model, only = project.model(lambda request: stall()), host()
    options = ["--claw-trials=5", "--claw-concurrency=2", "--claw-host-timeout=3"]
    running = project.start(model.option, *options, only.option)
    wait_until(lambda: len(model.requests) == 2)
    only.worker(running).suspend()
    run = running.wait()
    assert (run.exit_code, run.row["errored"], run.row["missing"]) == (1, 2, 3), run.output
    assert "is not replaced" in run.output
    assert "Finish the run:" in run.output


@pytest.mark.parametrize("meanwhile", ["unreachable", "edited"])
def test_the_others_go_on_when_a_worker_cannot_be_replaced(project, host, meanwhile):
    released = threading.Event()
    model = project.model(lambda request: released.wait(60) and script(request))
    project.task()
    sound, doomed = host(), host()
    python = doomed.path / "python"
    python.write_text(f'#!/bin/sh\nexec {sys.executable} "$@"')
    python.chmod(0o755)
    workers = [sound.option, f"{doomed.option}//python={python}"]
    running = project.start(model.option, "--claw-trials=9", "--claw-concurrency=2", *workers)
    wait_until(lambda: len(model.requests) == 2)
    if meanwhile == "unreachable":
        python.unlink()
    else:
        (doomed.path / "tasks/shelve/task.yaml").write_text("prompt: Something else.")
    doomed.worker(running).kill()
    wait_until(lambda: "is not replaced" in running._log.read_text())
    released.set()
    run = running.wait()
    assert (run.exit_code, run.row["scored"], run.row["errored"]) == (0, 9, 0), run.output
    assert ("gw2 on" in run.output) == (meanwhile == "edited")
    assert "Something else" not in str(model.requests)


def test_a_worker_ends_and_cleans_up_when_its_controller_is_killed(project, host, worker_tmp):
    project.task()
    model, only = project.model(lambda request: stall()), host()
    running = project.start(model.option, only.option)
    wait_until(lambda: model.requests)
    assert list(worker_tmp.glob("claw-worker-*"))
    os.kill(running.process.pid, signal.SIGKILL)
    wait_until(lambda: not list(worker_tmp.iterdir()))


def test_a_lost_host_s_trial_continues_on_another_and_replays(project, host):
    def stalling(request):
        return stall() if turn(request) == 1 else shelver(request)

    project.task()
    model = project.model(stalling)
    lost = host()
    options = ["tasks", model.option, "--claw-trials=1", "--claw-judge=fixed:1"]
    running = project.start(*options, lost.option, "--max-worker-restart=0")
    wait_until(lambda: len(model.requests) == 2)
    lost.worker(running).kill()
    first = running.wait()
    model.script = shelver

    second = project.run(first.resume, host().option)

    assert [turn(request) for request in model.requests] == [0, 1, 1]
    assert not (second.trial_folder() / "journal.jsonl").exists()
    assert (second.result()["score"], project.run(second.replay).result()["score"]) == (1, 1)
