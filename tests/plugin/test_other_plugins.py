"""Trials beside common plugins. `.ci/run` installs those where only these tests see them."""

import os

import pytest

ALONE_OR_NOT = pytest.mark.parametrize("concurrency", [1, 3])
SLOW = """
import time

def solve(env):
    time.sleep(0.6)
    env.call("shelf_put", book="Emma")
"""
PASSES_ON_A_SECOND_TRY = """
def solve(env):
    with open({log!r}, "a") as log:
        log.write("x")
        if log.tell() > 3:
            env.call("shelf_put", book="Emma")
"""


@pytest.fixture
def beside(project, monkeypatch):
    """Runs pytest with the named plugins, and without the rest of them."""
    if not (folder := os.environ.get("CLAW_TEST_PLUGINS")):
        pytest.skip("CLAW_TEST_PLUGINS names no folder with other plugins. See .ci/run.")
    monkeypatch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
    env = os.environ | {"PYTEST_ADDOPTS": os.environ["PYTEST_ADDOPTS"].replace("-p no:asyncio", "")}

    def run(plugins, *arguments):
        others = {"timeout", "pytest_cov", "rerunfailures", "randomly", "asyncio"} - set(
            plugins.split()
        )
        if "asyncio" not in others:  # It warns unless this is set.
            arguments += ("-oasyncio_default_fixture_loop_scope=function",)
        return project.start(*(f"-pno:{name}" for name in others), *arguments, env=env).wait()

    return run


@pytest.mark.parametrize(
    "option", ["--claw-concurrency=1", "--claw-concurrency=3", "--timeout-method=thread"]
)
def test_a_timeout_cuts_no_trial(project, beside, option):
    project.task(solution=SLOW)
    project.write("pytest.ini", "[pytest]\ntimeout = 0.2")
    run = beside("timeout", option)
    assert (run.column("score"), run.exit_code) == ([1, 1, 1], 0), run.output


def test_a_timeout_still_cuts_an_ordinary_test(project, beside):
    project.task(solution=SLOW)
    project.write("test_plain.py", "import time\ndef test_plain(): time.sleep(100)")
    run = beside("timeout", "--timeout=0.2", "-otimeout_func_only=true")
    assert run.column("score") == [1, 1, 1]
    assert "1 failed, 3 passed" in run.output


@ALONE_OR_NOT
def test_only_an_ordinary_test_gets_another_try(project, beside, concurrency):
    log = project.path / "tries"
    project.task(solution=PASSES_ON_A_SECOND_TRY.format(log=str(log)))
    project.write("test_plain.py", "tries = []\ndef test_plain():\n tries.append(1)\n tries[1]")
    run = beside("rerunfailures", "--reruns=2", f"--claw-concurrency={concurrency}")
    assert (run.column("status"), log.read_text()) == (["failed"] * 3, "xxx")
    assert "3 failed, 1 passed, 1 rerun" in run.output


def test_coverage_sees_the_agents_code(project, beside):
    project.task()
    project.write("app/mine.py", "def run(env):\n    env.call('shelf_put', book='Emma')")
    options = ["--cov=app", "--cov-fail-under=100", "--claw-concurrency=3"]
    run = beside("pytest_cov", "--claw-agent=app/mine.py:run", *options)
    assert (run.column("score"), run.exit_code) == ([1, 1, 1], 0), run.output
    assert "Total coverage: 100.00%" in run.output


@pytest.mark.parametrize("options", [[], ["-n2"]], ids=str)
def test_a_random_order_changes_no_result(project, beside, options):
    for name in "abc":
        project.task(name)
    project.write("test_plain.py", "def test_one(): pass\ndef test_two(): pass")
    faults = "--claw-error-rate=0.5"
    shuffled, plain = beside("randomly", "--randomly-seed=7", faults, *options), project.run(faults)
    assert "--randomly-seed=7" in shuffled.output
    for field in ("task", "score", "faults"):
        assert shuffled.column(field) == plain.column(field)
    assert any(plain.column("faults"))


@pytest.mark.parametrize("mode", ["strict", "auto"])
def test_an_async_agent_runs_beside_async_tests(project, beside, mode):
    project.task()
    project.write("mine.py", "async def run(env):\n    await env.acall('shelf_put', book='Emma')")
    project.write("test_plain.py", "import pytest\n@pytest.mark.asyncio\nasync def test_it(): pass")
    options = [f"--asyncio-mode={mode}", "--claw-concurrency=3", "-Werror"]
    run = beside("asyncio", "--claw-agent=mine.py:run", *options)
    assert (run.column("score"), run.exit_code) == ([1, 1, 1], 0), run.output
    assert "4 passed" in run.output


@pytest.mark.parametrize(
    "options", [["-ofilterwarnings=error"], ["-Werror", "--claw-concurrency=1"]]
)
def test_a_warning_fails_an_ordinary_test_and_changes_no_score(project, options):
    warns = "import warnings\n{}\n    warnings.warn('Old.', DeprecationWarning)\n".format
    project.task(
        grader=warns("@rubric\ndef item():") + "    assert 1", solution=warns("def solve(env):")
    )
    project.write("test_plain.py", warns("def test_plain():"))
    run = project.run(*options)
    assert (run.column("score"), run.column("stop_reason")) == ([1] * 3, ["finished"] * 3)
    assert "1 failed, 3 passed" in run.output
    assert "warnings summary" in run.output


def test_all_of_them_with_warnings_as_errors(project, beside):
    project.task(tags=["books"])
    project.write("pytest.ini", "[pytest]\nfilterwarnings = error\ntimeout = 30")
    plugins = "timeout pytest_cov rerunfailures randomly asyncio"
    run = beside(plugins, "--reruns=1", "--cov=services", project.model().option)
    assert (run.column("score"), run.exit_code) == ([1, 1, 1], 0), run.output
