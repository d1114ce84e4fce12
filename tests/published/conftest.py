import importlib

import pytest

from tests.published.checkout import Checkout


@pytest.fixture(scope="session")
def extra():
    """Imported before pytester starts, which would forget these modules after each run."""
    pytest.importorskip("fastapi", reason="the `published` extra is not installed")
    for module in ("loading", "mocks.services", "mocks.live_web"):
        importlib.import_module(f"pytest_claw.published.{module}")
    importlib.import_module("PIL.Image").init()
    importlib.import_module("pydantic.v1")


@pytest.fixture
def claw_eval(extra, project):
    return Checkout(project, "first", "claw_eval")


@pytest.fixture
def live(extra, project):
    return Checkout(project, "second", "liveclaw_500")
