import contextlib
import os

import pytest

from pytest_claw.control import RunControl
from pytest_claw.models.client import ModelClient
from pytest_claw.models.config import ModelConfig
from pytest_claw.models.transports.litellm_lookup import hide_pydantic_remarks
from tests.support.fake_model import FakeModel


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CLAW_", "OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CLAW_BACKOFF", "0.001")
    hide_pydantic_remarks()  # Pytest resets the filters for each test.


@pytest.fixture
def serve():
    """Starts a server from a script, or from replies, of which the last repeats."""
    with contextlib.ExitStack() as stack:

        def start(*replies, tls=None):
            pending = list(replies)

            def in_order(request):
                return pending.pop(0) if len(pending) > 1 else pending[0]

            script = replies[0] if callable(replies[0]) else in_order
            return stack.enter_context(FakeModel(script, tls))

        yield start


@pytest.fixture
def control():
    return RunControl()


@pytest.fixture
def client_for(control):
    """A client for an alias with these settings."""

    def make(server, model="fake", workers=1, **settings):
        alias = {"model": model, "base_url": server.url} | settings
        return ModelClient(ModelConfig({"m": alias}).resolve("m", "agent"), control, workers)

    return make


@pytest.fixture(params=["fake", "openai/fake"], ids=["requests", "litellm"])
def connect(request, serve, client_for):
    """A server with these replies and a client for it, over each transport."""

    def make(*replies, **settings):
        server = serve(*replies)
        return server, client_for(server, request.param, **settings)

    return make
