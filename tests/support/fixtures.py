"""Fixtures that several test folders share."""

import importlib
import os
import signal
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.support.project")

# pytester forgets what an in-process run imports, so each run would pay for these again.
_LOADED_BY_A_RUN = [
    "pytest_claw.agents.builtin",
    "pytest_claw.models.via_requests",
    "pytest_claw.plugin.collection",
    "pytest_claw.plugin.controller",
    "pytest_claw.plugin.preflight",
    "pytest_claw.trial.standalone",
    "pytest_claw.trial.trial",
    "xdist.dsession",
]


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def working_sandbox():
    """The backend that `--claw-sandbox=auto` picks. Skips the test if there is none."""
    from pytest_claw.errors import InputError
    from pytest_claw.sandbox.select import choose_backend

    for module in _LOADED_BY_A_RUN:
        importlib.import_module(module)
    try:
        return choose_backend("auto")
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def project(working_sandbox, pytester, monkeypatch):
    """An empty project with the service `shelf`, no keys, and model retries that hardly wait."""
    from tests.support.project import Project

    for variable in list(os.environ):
        if variable.endswith("_API_KEY") or variable.startswith("PYTEST_XDIST_"):
            monkeypatch.delenv(variable)
    monkeypatch.setenv("CLAW_BACKOFF", "0.001")
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio -p no:huggingface_hub")
    with ExitStack() as cleanup:
        yield Project(pytester, cleanup)
