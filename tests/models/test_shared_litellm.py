"""The controller's litellm serves its local workers, whatever befalls them."""

import signal
import threading

import pytest

from tests.support.fake_model import say, stall
from tests.support.project import shelver, wait_until

pytestmark = pytest.mark.filterwarnings("ignore::pydantic.PydanticDeprecatedSince211")

DIES_ONCE = """
import os, pathlib, threading, time

def die():
    while not pathlib.Path("asked").exists():
        time.sleep(0.01)
    os._exit(1)

if os.getenv("PYTEST_XDIST_WORKER") == "gw0":
    threading.Thread(target=die, daemon=True).start()
"""


def serve(project, script):
    server = project.model(script)
    alias = {"model": "openai/gpt-4o", "base_url": server.url}
    project.write("claw.yaml", {"models": {"m": alias}})
    return server


def test_a_worker_that_dies_in_a_call_leaves_the_next_one_served(project):
    replaced = threading.Event()

    def script(request):
        if len(server.requests) > 1:
            replaced.set()
            return shelver(request)
        project.write("asked", "")
        replaced.wait(60)
        return say("Too late.")

    server = serve(project, script)
    project.write("conftest.py", DIES_ONCE)
    project.task()
    run = project.run("-n1", "--claw-trials=2", "--claw-model=m", "--claw-concurrency=1")
    assert run.column("score") == [1, 1], run.output
    assert "replacing crashed worker" in run.output


def test_ctrl_c_does_not_wait_for_a_call(project):
    server = serve(project, lambda request: stall())
    project.task()
    running = project.start("-n1", "--claw-trials=1", "--claw-model=m")
    wait_until(lambda: server.requests)
    running.send(signal.SIGINT)
    run = running.wait(30)
    assert (run.exit_code, "Traceback" in run.output) == (pytest.ExitCode.INTERRUPTED, False)
