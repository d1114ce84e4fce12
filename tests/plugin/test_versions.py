"""What differs between versions of pytest. `.ci/run` runs this file on the older ones too."""

import pytest

from pytest_claw.plugin import assumptions, internals

OWN_LIST = """
@pytest.fixture(scope="{scope}", autouse=True)
def names(request):
    return []

@pytest.fixture(autouse=True)
def sign(names, request):
    names.append(request.node.name)

@rubric
def alone(names, request):
    assert names == [request.node.name]
"""


@pytest.mark.parametrize("scope", ["function", "module"])
def test_trials_in_flight_do_not_share_a_fixtures_value(project, scope):
    together = "import threading\nall = threading.Barrier(3)\ndef solve(env): all.wait(30)"
    project.task(grader=OWN_LIST.format(scope=scope), solution=together)
    assert project.run("--claw-concurrency=3").column("score") == [1, 1, 1]


@pytest.mark.parametrize("file", ["", "/task.yaml"])
def test_tasks_outside_the_root_folder_keep_their_own_fixtures(project, file):
    grader = "@pytest.fixture\ndef mark(): return {}\n@rubric\ndef item(mark): return mark"
    project.task("a", grader.format(0))
    project.task("b", grader.format(1))
    root = project.write("elsewhere/pytest.ini", "[pytest]\n").parent
    run = project.run(f"tasks/a{file}", f"tasks/b{file}", f"--rootdir={root}", "--claw-trials=1")
    assert [run.items(task)["item"]["score"] for task in "ab"] == [0, 1]


@pytest.fixture
def untested_pytest(monkeypatch):
    monkeypatch.setattr(assumptions, "NEWEST_PYTEST", (8, 0))


@pytest.mark.parametrize("options", [[], ["-n2"]], ids=str)
def test_an_untested_version_that_behaves_the_same_runs_trials(project, options):
    project.task()
    project.write(
        "conftest.py", "from pytest_claw.plugin import assumptions as a\na.NEWEST_XDIST = (0, 0)"
    )
    run = project.start("-Werror", *options).wait()
    assert (run.column("score"), run.exit_code) == ([1, 1, 1], 0)
    assert "3 passed" in run.output


@pytest.mark.parametrize("arguments", [[], ["tasks/shelve"]], ids=str)
@pytest.mark.parametrize(
    ("name", "changed", "cause"),
    [
        ("_fresh", lambda definition: definition, "its own fixtures"),
        ("set_parameters", lambda *arguments: None, "its own id"),
        ("MultiCapture", lambda: None, "TypeError"),
    ],
    ids=["shared fixtures", "shared ids", "another signature"],
)
def test_an_untested_version_that_differs_is_refused(
    project, untested_pytest, monkeypatch, arguments, name, changed, cause
):
    project.task()
    monkeypatch.setattr(internals, name, changed)
    run = project.run(*arguments)
    assert run.exit_code in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.USAGE_ERROR)
    assert run.results == []
    assert cause in run.output
    assert "pip install 'pytest<=8.0.99'" in run.output


def test_a_private_name_that_is_gone_stops_only_runs_with_tasks(project):
    project.task()
    project.write("plain/test_plain.py", "def test_plain(): pass")
    later_pytest = """
    import sys
    from pytest_claw.plugin import versions
    assert "pytest_claw.plugin.internals" not in sys.modules
    versions.PYTEST = (99, 0)

    def pytest_collection():
        del sys.modules["_pytest.runner"].SetupState
    """
    project.write("conftest.py", later_pytest)
    assert project.start("plain").wait().exit_code == 0
    output = project.start("tasks").wait().output
    assert "SetupState" in output
    assert "Upgrade pytest-claw" in output
