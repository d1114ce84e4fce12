"""The time limit counts the agent's own work, whatever the provider and the machine do."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
import requests

from pytest_claw.stopwatch import SAMPLE_SECONDS, Stopwatch, Worker
from tests.support.project import shelver, wait_until

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="It needs /proc.")
COMPUTE = "import time\nwhile time.process_time() < {}: pass"


def one_slot(seconds):
    slot = threading.Lock()

    def script(request):
        with slot:
            time.sleep(seconds)
        return shelver(request)

    return script


@contextmanager
def spinning(count):
    """Gives the ids of processes that compute without end."""
    with ExitStack() as stack:
        spinners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
        for spinner in spinners:
            stack.callback(spinner.wait)
            stack.callback(spinner.kill)
        yield [spinner.pid for spinner in spinners]


@pytest.fixture
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


def test_a_slow_server_costs_no_time(project):
    project.task(limits={"seconds": 1})
    done = project.run(project.model(one_slot(0.25)).option, "--claw-trials=6")
    assert (done.column("stop_reason"), done.row["score"]) == (["finished"] * 6, 1)


def test_a_slow_server_costs_a_proxied_agent_no_time(project, run_python):
    def agent(env):
        served = env.serve()
        with requests.Session() as session:
            session.trust_env = False
            body = {"messages": [{"role": "user", "content": "Hello."}]}
            session.post(f"{served.model_url}/chat/completions", json=body, headers=served.headers)

    project.task(limits={"seconds": 1})
    assert run_python(agent, project.model(one_slot(1.2)).option).trace()["seconds"] < 1


def test_the_wall_clock_counts_the_model_and_holds_across_a_resume(project):
    project.task(limits={"seconds": 0.5})
    done = project.run(project.model(one_slot(0.6)).option, "--claw-trials=1", "--claw-clock=wall")
    assert done.result()["stop_reason"] == "time_limit"
    project.run(done.resume, "--claw-clock=agent").assert_refused("--claw-clock=wall")


def test_a_suspended_run_loses_no_time(project):
    solution = """
    import pathlib, time

    def solve(env):
        pathlib.Path("started").touch()
        while not pathlib.Path("resumed").exists():
            time.sleep(0.01)
        env.call("shelf_put", book="Emma")
    """
    project.task(solution=solution, limits={"seconds": 1.5})
    running = project.start("--claw-trials=1")
    wait_until((project.path / "started").exists)
    running.send(signal.SIGSTOP)
    time.sleep(2)
    project.write("resumed", "")
    running.send(signal.SIGCONT)
    assert running.wait().row["score"] == 1


def test_another_thread_that_holds_the_process_up_costs_no_time():
    import ctypes

    stopwatch = Stopwatch(Worker())
    hog = threading.Thread(target=ctypes.PyDLL(None).sleep, args=[1])  # It keeps the GIL.
    hog.start()
    hog.join()
    assert stopwatch.elapsed() < 0.5


def test_a_thread_that_holds_the_process_up_pays_for_it():
    stopwatch, began = Stopwatch(Worker()), time.thread_time()
    sum(range(3 * 10**7))
    assert stopwatch.elapsed() >= 0.9 * (time.thread_time() - began)


@needs_proc
def test_a_command_on_a_loaded_core_gets_its_time(project, run_python, one_core):
    def agent(env):
        env.call("Bash", command=":")
        with ExitStack() as load:
            # From another thread, or they would be the agent's own.
            started, done = threading.Event(), threading.Event()
            load.callback(done.set)

            def keep_loaded():
                with spinning(7):
                    started.set()
                    done.wait()

            threading.Thread(target=keep_loaded).start()
            started.wait()
            command = f"python3 -c '{COMPUTE.format(0.4)}'"
            return env.call("Bash", command=command, timeout=1200)["exit_code"]

    project.task(limits={"seconds": 2})
    trace = run_python(agent).trace()
    assert (trace["stop_reason"], trace["answer"]) == ("finished", "0")


@needs_proc
def test_loading_the_machine_buys_no_time(one_core):
    with spinning(8) as pids:
        stopwatch = Stopwatch(processes=lambda: pids)
        time.sleep(SAMPLE_SECONDS)
        before, used = stopwatch.elapsed(), cpu_seconds(pids)
        while (spent := cpu_seconds(pids) - used) < 0.6:
            time.sleep(SAMPLE_SECONDS)
            stopwatch.elapsed()
        time.sleep(SAMPLE_SECONDS)
        assert stopwatch.elapsed() - before > 0.7 * spent


def cpu_seconds(pids):
    return sum(int(open(f"/proc/{pid}/schedstat").read().split()[0]) for pid in pids) / 1e9  # noqa: PTH123


def test_time_that_ends_in_the_agents_own_client_is_in_doubt(project, run_python):
    released, client = threading.Event(), {"__name__": "openai._base_client"}
    exec("def request(wait): wait(60)", client)
    project.task(limits={"seconds": 0.1})
    result = run_python(lambda env: client["request"](released.wait)).result()
    released.set()
    assert "own model client" in result["doubts"][0]


@pytest.mark.parametrize("kills", [0, 1])
def test_a_command_killed_for_lack_of_memory_is_in_doubt(project, run_python, monkeypatch, kills):
    monkeypatch.setattr("pytest_claw.trial.supervisor.memory_kills", lambda: 0)
    monkeypatch.setattr("pytest_claw.trial.doubts.memory_kills", lambda: kills)
    project.task()
    result = run_python(lambda env: env.call("Bash", command="kill -9 $$")).result()
    assert len(result["doubts"]) == kills
