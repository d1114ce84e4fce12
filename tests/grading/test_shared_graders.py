"""Rubric items that live outside a task's grader.py."""

import pytest

SHARED = """
from pytest_claw import rubric

@rubric
def shelves_dune(services):
    assert services["shelf"].state["books"] == ["Dune"]
"""


@pytest.mark.parametrize(
    ("module", "files"),
    [
        ("common.shelving", ["common/shelving.py"]),
        (".shelving", ["tasks/a/shelving.py", "tasks/b/shelving.py"]),
    ],
)
def test_a_failure_has_the_values_and_the_files_name(project, module, files):
    project.write("pytest.ini", "[pytest]\npythonpath = .")
    for file in files:
        project.write(file, SHARED)
    for name in "ab":
        project.task(name, f"from {module} import shelves_dune")
    run = project.run("--claw-trials=1")
    for name in "ab":
        message = run.items(name)["shelves_dune"]["message"]
        assert message.startswith("shelving.py, line 6: assert services")
        assert "['Emma'] == ['Dune']" in message
