"""Fixtures that change the process, or that live on an event loop."""

import pytest

READS_ITS_OWN = """
import os, time
from unittest import mock

settings = type("Settings", (), {"own": None})

def changed(name):
    with CHANGE:
        yield name

@pytest.fixture(autouse=AUTOUSE)
def own(request, NEEDS):
    yield from changed(request.node.name)

@rubric
def sees_its_own(own):
    time.sleep(0.05)
    assert own in (os.environ.get("OWN"), settings.own)
"""
ENVIRONMENT = "mock.patch.dict(os.environ, OWN=name)"
ATTRIBUTE = "mock.patch.object(settings, 'own', name)"


def grader(change, autouse=True):
    text = READS_ITS_OWN.replace("CHANGE", change).replace("AUTOUSE", str(autouse))
    return text.replace("NEEDS", "tmp_path" if autouse else "trace")


@pytest.mark.parametrize("autouse", [True, False])
def test_a_change_to_the_environment_is_noticed(project, autouse):
    project.task("a_plain")
    project.task("b_changes", grader(ENVIRONMENT, autouse))
    done = project.run("--claw-trials=4")
    assert (done.column("score"), done.exit_code) == ([1] * 8, 0)


def test_a_last_trial_that_starts_again_keeps_the_sessions_fixtures(project):
    conftest = """
    import pytest

    @pytest.fixture(scope="session", autouse=True)
    def once():
        open("once", "x").close()
    """
    project.write("conftest.py", conftest)
    project.task("a_slow", solution="import time\ndef solve(env): time.sleep(0.5)")
    project.task("b_changes", grader(ENVIRONMENT))
    assert project.run("--claw-trials=1").result("b_changes")["score"] == 1


def test_a_fixture_that_patches_runs_alone(project):
    inline = f"name = request.node.name\n    with {ATTRIBUTE}:\n        yield name"
    project.task(grader=grader(ATTRIBUTE).replace("yield from changed(request.node.name)", inline))
    assert project.run("--claw-trials=4").column("score") == [1] * 4


def test_the_mark_runs_a_task_alone(project):
    project.task(grader=grader(ATTRIBUTE) + "pytestmark = pytest.mark.claw_alone")
    assert project.run("--claw-trials=4", "--strict-markers").column("score") == [1] * 4


POOL = """
import asyncio, pytest
{header}

class Pool:
    def __init__(self):
        self.loop = asyncio.get_running_loop()

    async def query(self):
        reply = self.loop.create_future()
        self.loop.call_later(0.01, reply.set_result, "Emma")
        return await reply

@{decorator}
async def pool():
    {gives} Pool()

@pytest.fixture
def agent(pool):
    async def run(env):
        await env.acall("shelf_put", book=await pool.query())
        await asyncio.sleep({sleep})
    return run
"""
STRICT = "import pytest_asyncio"
BACKEND = "@pytest.fixture(scope='session')\ndef anyio_backend(): return 'asyncio'"


@pytest.mark.parametrize(
    ("header", "decorator", "gives", "option"),
    [
        (STRICT, "pytest_asyncio.fixture", "yield", "--asyncio-mode=strict"),
        (STRICT, "pytest_asyncio.fixture(scope='session', loop_scope='session')", "return", "-q"),
        ("", "pytest.fixture", "yield", "--asyncio-mode=auto"),
        (BACKEND, "pytest.fixture(scope='session')", "yield", "-pno:asyncio"),
        ("", "pytest.fixture", "return", "-pno:asyncio"),
    ],
)
def test_an_async_agent_runs_on_its_fixtures_loop(
    project, monkeypatch, header, decorator, gives, option
):
    pytest.importorskip("pytest_asyncio")
    monkeypatch.delenv("PYTEST_ADDOPTS")
    project.task()
    project.write("pytest.ini", "[pytest]\nasyncio_default_fixture_loop_scope = function")
    project.write("conftest.py", POOL.format(**locals(), sleep=0))
    done = project.run(option, "--claw-trials=2", "--claw-concurrency=2")
    assert (done.column("flags"), done.row["score"], done.exit_code) == ([[], []], 1, 0)


def test_an_agent_that_overruns_leaves_its_fixtures_loop(project, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:asyncio")
    project.task(limits={"seconds": 0.5})
    conftest = POOL.format(header="", decorator="pytest.fixture", gives="yield", sleep=60)
    project.write("conftest.py", conftest)
    done = project.run("--claw-trials=1")
    assert (done.column("stop_reason"), done.exit_code) == (["time_limit"], 0)
