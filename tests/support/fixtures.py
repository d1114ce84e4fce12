"""Fixtures that several test folders share."""

import os
import signal
import sys
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.support.project")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def working_sandbox():
    """The backend that `--claw-sandbox=auto` picks. Skips the test if there is none."""
    from pytest_claw.errors import InputError
    from pytest_claw.sandbox.select import choose_backend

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
    # Python would take a file that a test rewrites within a second, at its old size, for unchanged.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    unused = ("hypothesispytest", "anyio", "asyncio", "huggingface_hub", "platformdirs")
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-p no:{plugin}" for plugin in unused))
    with ExitStack() as cleanup:
        yield Project(pytester, cleanup)
