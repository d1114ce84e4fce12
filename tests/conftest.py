import importlib
import pkgutil
from contextlib import suppress

import pytest

import pytest_claw

LONGEST = (
    "tests/suite/test_shipped_tasks.py",
    "tests/suite/test_extras.py",
    "tests/release/test_example.py",
    "tests/runs/test_stress.py",
)


def pytest_collection_modifyitems(items):
    """Starts the longest tests first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST))


@pytest.fixture(scope="session", autouse=True)
def _whole_package():
    """pytester forgets what a test imports, which would leave two copies of classes about."""
    found = pkgutil.walk_packages(pytest_claw.__path__, "pytest_claw.")
    for name in ["xdist.dsession", "httpcore", "httpcore2", *(module.name for module in found)]:
        if not name.endswith("__main__"):
            with suppress(ImportError):  # It needs an extra that is not installed.
                importlib.import_module(name)
