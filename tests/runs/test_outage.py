"""A server that goes down, a worker that dies, and a run that CI cancels."""

import os
import signal

import pytest

from benchmarks import spending
from tests.support.fake_model import fail, say, stall, turn
from tests.support.project import is_for_judge, shelver, wait_until

is_probe = is_for_judge


@pytest.mark.parametrize("workers", [0, 2])
def test_an_outage_in_the_middle_of_a_run_errors_no_trial(workers):
    scaled = ["--turns=3", "--trials=40", "--seconds=3", "--backoff=0.01", "--latency=0"]
    figures = spending.outage(spending.parse(["outage", *scaled, f"--workers={workers}"]))
    assert figures["ok"], figures


def test_no_trial_starts_during_an_outage_and_a_long_one_leaves_the_run_resumable(project):
    project.task()
    model = project.model(lambda r: fail(503) if len(model.requests) > 1 else shelver(r))
    run = project.run(model.option, "--claw-trials=20", "--claw-concurrency=2")
    assert (run.row["errored"], run.row["missing"]) == (2, 18)
    assert "has not answered for" in run.output
    assert "Finish the run" in run.output

    model.script = shelver
    model.requests.clear()
    assert project.run(run.resume).row["passed"] == 20
    assert len(model.requests) == 2 * 20 - 1


def test_a_conversation_that_the_server_fails_on_is_no_outage(project):
    def script(request):
        if is_probe(request):
            return say("OK")
        return fail(500) if turn(request) and "Poison" in str(request) else shelver(request)

    project.task()
    project.task("poison", prompt="Poison.")
    model = project.model(script)
    run = project.run(model.option, "--claw-trials=1", "--claw-concurrency=1")
    assert run.column("status") == ["errored", "passed"]
    assert "failed 5 times" in run.result("poison")["reason"]
    assert sum(map(is_probe, model.requests)) == 2
    assert "does not answer" not in run.output


def test_a_server_that_never_answered_stops_the_run(project):
    project.task()
    model = project.model(lambda request: fail(503))
    run = project.run(model.option, "--claw-trials=20", "--claw-concurrency=1")
    assert "It has never answered" in run.output
    assert (len(model.requests), run.row["missing"]) == (5 + 1, 19)


def test_a_wall_clock_stands_still_during_an_outage(project, monkeypatch):
    def script(request):
        return fail(503) if 1 < len(model.requests) < 22 else shelver(request)

    monkeypatch.setenv("CLAW_BACKOFF", "0.02")  # The outage lasts about five seconds.
    project.task()
    model = project.model(script)
    run = project.run(model.option, "--claw-trials=1", "--claw-clock=wall")
    assert (run.result()["status"], run.result()["seconds"] < 4) == ("passed", True)


def test_a_lost_workers_trial_continues_from_its_journal(project):
    def script(request):
        if len(model.requests) == 2:
            os.kill(int((project.path / "pid").read_text()), signal.SIGKILL)
            return stall()
        return shelver(request)

    project.task()
    project.write(
        "conftest.py", "import os, pathlib\npathlib.Path('pid').write_text(str(os.getpid()))"
    )
    model = project.model(script)
    run = project.start(model.option, "-n1", "--claw-trials=1").wait()
    assert (run.exit_code, run.result()["turns"]) == (0, 2)
    assert list(map(turn, model.requests)) == [0, 1, 1]


@pytest.mark.parametrize("workers", [0, 1])
def test_sigterm_ends_the_run_like_ctrl_c(project, workers):
    project.task()
    model = project.model(lambda r: stall() if len(model.requests) > 3 else shelver(r))
    options = [f"-n{workers}", "--claw-concurrency=1", "--junitxml=junit.xml"]
    running = project.start(model.option, *options)
    wait_until(lambda: len(model.requests) == 4)
    running.process.terminate()
    running.send(signal.SIGTERM)
    run = running.wait()
    assert (run.exit_code, run.row["passed"]) == (pytest.ExitCode.INTERRUPTED, 1)
    assert "Finish the run:  pytest --claw-resume=" in run.output
    assert "<testcase" in (project.path / "junit.xml").read_text()
