"""Real sandboxes of both backends, for the tests of sandboxes and of tools."""

import uuid
from contextlib import ExitStack, closing

import pytest

from pytest_claw.errors import InputError
from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.select import choose_backend
from tests.support.docker_engine import docker_engine  # noqa: F401


@pytest.fixture(scope="session")
def bwrap_backend():
    try:
        return choose_backend("bwrap")
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module", params=["bwrap", "docker"])
def backend(request):
    if request.param == "bwrap":
        yield request.getfixturevalue("bwrap_backend")
        return
    with pytest.MonkeyPatch.context() as patch:
        for name, value in request.getfixturevalue("docker_engine").environment.items():
            patch.setenv(name, value)
        yield choose_backend("docker")


@pytest.fixture
def start(backend):
    """Starts a sandbox from the fields of a SandboxSpec."""
    with ExitStack() as stack:
        yield lambda **fields: stack.enter_context(
            closing(backend.start(SandboxSpec(uuid.uuid4().hex, **fields)))
        )


@pytest.fixture(scope="module")
def shared_box(backend):
    with closing(backend.start(SandboxSpec(uuid.uuid4().hex))) as sandbox:
        yield sandbox
