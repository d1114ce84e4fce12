import importlib
import sys
from contextlib import suppress
from types import ModuleType

import pytest


@pytest.fixture(scope="session", autouse=True)
def _loaded_once():
    """pytester forgets what a test imports, so each one would pay for these again."""
    importlib.import_module("pytest_claw.agents.commandline.agent")
    with suppress(ImportError):
        importlib.import_module("pytest_claw.serving.mcp_tools")


@pytest.fixture(scope="session")
def providers():
    """Loads litellm, which knows their names and prices."""
    from pytest_claw.models.transports.litellm_lookup import is_provider

    is_provider("openai")


@pytest.fixture
def run_python(project, monkeypatch):
    """Runs a function of the test's as the agent. An assertion that fails in it fails the test."""

    def run(agent, *options):
        module = ModuleType("under_test")
        module.agent = agent
        monkeypatch.setitem(sys.modules, "under_test", module)
        done = project.run("--claw-agent=under_test:agent", "--claw-trials=1", *options)
        assert "AssertionError" not in str(done.column("flags")), done.output
        return done

    return run
