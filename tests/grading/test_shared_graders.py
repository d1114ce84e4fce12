"""Rubric items that live outside a task's grader.py."""

import pytest

SHARED = """
from pytest_claw import rubric

@rubric
def shelves_dune(services):
    assert services["shelf"].state["books"] == ["Dune"]
"""
GENERATE = "def generate(rng): return {}"


@pytest.mark.parametrize(
    ("module", "files"),
    [
        ("common.shelving", ["common/shelving.py"]),
        (".shelving", ["tasks/a/shelving.py", "tasks/b/shelving.py"]),
    ],
)
@pytest.mark.parametrize("imported_earlier", [False, True])
def test_a_failure_has_the_values_and_the_files_name(project, module, files, imported_earlier):
    project.write("pytest.ini", "[pytest]\npythonpath = .")
    for file in files:
        project.write(file, SHARED)
    for name in "ab":
        project.task(name, f"from {module} import shelves_dune")
        if imported_earlier:
            project.write(f"tasks/{name}/generate.py", f"from {module} import *\n{GENERATE}")
    run = project.run("--claw-trials=1")
    for name in "ab":
        message = run.items(name)["shelves_dune"]["message"]
        assert message.startswith("shelving.py, line 6: assert services")
        assert "['Emma'] == ['Dune']" in message


def test_a_check_that_a_shared_grader_throws_away_is_refused(project):
    project.write("pytest.ini", "[pytest]\npythonpath = .")
    project.write("shelving.py", SHARED + '    services["shelf"].state["burnt"] == 0\n')
    project.task(grader="from shelving import shelves_dune")
    project.run().assert_refused("shelving.py, line 7", "thrown away")
