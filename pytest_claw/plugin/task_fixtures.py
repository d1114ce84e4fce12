"""The fixtures of rubric items. They exist on task items alone, and so clash with no plugin."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import pytest

from pytest_claw.errors import TaskError

if TYPE_CHECKING:
    from pytest_claw.grading.dialogue import Dialogue
    from pytest_claw.grading.judge import Judge
    from pytest_claw.grading.views import (
        Audit,
        GraderSandbox,
        Services,
        Snapshot,
        Trace,
    )
    from pytest_claw.grading.visual import Media
    from pytest_claw.task.definition import Task
    from pytest_claw.trial.grading import Grading


def grading_of(request: pytest.FixtureRequest) -> "Grading":
    trial = request.node.trial
    grading: Grading | None = trial and trial.grading
    if grading is None:
        raise TaskError(f"`{request.fixturename}` exists only after the agent has ended.")
    return grading


@pytest.fixture
def task(request: pytest.FixtureRequest) -> "Task":
    """The task's definition."""
    plan = getattr(request.node, "plan", None)
    definition: Task = plan.loaded.task if plan else request.node.task
    return definition


@pytest.fixture
def trace(request: pytest.FixtureRequest) -> "Trace":
    """What the agent said and called."""
    return grading_of(request).trace


@pytest.fixture
def audit(request: pytest.FixtureRequest) -> "Audit":
    """Every request that reached the services' gateway."""
    return grading_of(request).audit


@pytest.fixture
def services(request: pytest.FixtureRequest) -> "Services":
    """Each service's state."""
    return grading_of(request).services


@pytest.fixture
def snapshot(request: pytest.FixtureRequest) -> "Snapshot":
    """The workspace as the agent left it."""
    return grading_of(request).snapshot


@pytest.fixture
def sandbox(request: pytest.FixtureRequest) -> "GraderSandbox":
    """A new sandbox built from the snapshot, with the task's hidden files at /hidden."""
    return grading_of(request).sandbox


@pytest.fixture
def judge(request: pytest.FixtureRequest) -> "Judge":
    """The judge model."""
    return grading_of(request).judge


@pytest.fixture
def media(request: pytest.FixtureRequest) -> Iterator["Media"]:
    """Renders the agent's pages, images, PDFs and videos, and the task's references."""
    from pytest_claw.grading.renderer import Renderer
    from pytest_claw.grading.visual import Media

    grading = grading_of(request)
    plan = grading.plan
    images = plan.run.images
    start, hidden = plan.starting_workspace(), plan.loaded.hidden
    agents = Renderer(lambda: plan.sandbox(grading.workspace, {}, {}), images, trusted=False)
    references = Renderer(lambda: plan.sandbox(start, hidden, {}), images, trusted=True)
    with closing(agents), closing(references):
        yield Media(agents, references)


@pytest.fixture
def dialogue(
    request: pytest.FixtureRequest, task: "Task", judge: "Judge", metrics: dict[str, Any]
) -> "Dialogue":
    """The conversation with the simulated user, and judged scores for it."""
    from pytest_claw.grading.dialogue import Dialogue

    return Dialogue(task, grading_of(request).raw_trace, judge, metrics)


@pytest.fixture
def saved_state(request: pytest.FixtureRequest) -> Callable[[str, Callable[[], Any]], Any]:
    """`saved_state(name, read)` keeps what `read` returns as evidence, for any regrade."""
    return grading_of(request).own_state.value


@pytest.fixture
def metrics(request: pytest.FixtureRequest) -> dict[str, Any]:
    """Figures to keep in the result beside the score."""
    return grading_of(request).metrics
