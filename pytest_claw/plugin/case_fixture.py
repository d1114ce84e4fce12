"""The fixture of tasks that have `cases`. In any other task, the name is free for the project."""

import pytest

from pytest_claw.task.cases import Case


@pytest.fixture
def case(request: pytest.FixtureRequest) -> Case:
    """This task's row of the `cases` file."""
    row: Case = request.node.task.case
    return row
