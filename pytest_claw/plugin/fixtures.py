"""`sandbox`, `services` and `audit` for ordinary tests. Rubric items get task_fixtures.py's."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_claw.grading.views import Audit, GraderSandbox
    from pytest_claw.trial.standalone import StandaloneServices


@pytest.fixture
def sandbox(request: pytest.FixtureRequest) -> Iterator["GraderSandbox"]:
    """A fresh, confined shell with an empty /workspace: `sandbox.run(command)`."""
    from pytest_claw.plugin import options
    from pytest_claw.trial.standalone import empty_sandbox

    backend = options.value(request.config, "sandbox") or "auto"
    with empty_sandbox(backend, private=[request.config.rootpath]) as view:
        yield view


@pytest.fixture
def services(request: pytest.FixtureRequest) -> Iterator["StandaloneServices"]:
    """Fresh mock services: `.start(name, data)`, `.call(tool, **args)`, `[name].state`."""
    from pytest_claw.trial.standalone import StandaloneServices

    running = StandaloneServices(request.path.parent)
    yield running
    running.gateway.close()


@pytest.fixture
def audit(request: pytest.FixtureRequest) -> "Audit":
    """Every call made through the `services` fixture: `audit.calls(tool)`."""
    running: StandaloneServices = request.getfixturevalue("services")
    return running.audit
