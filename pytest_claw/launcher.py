"""Commands that need trials launch pytest, so that there is one trial path."""

import os
import sys
from collections.abc import Mapping, Sequence


def pytest_command(arguments: Sequence[str]) -> list[str]:
    """Runs tasks only, and with none of the project's default options, such as its model."""
    neutral = ["--claw-isolated", "-o", "addopts=", "-p", "no:cacheprovider"]
    return [sys.executable, "-m", "pytest", *neutral, *arguments]


def pytest_environment(extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTEST_ADDOPTS"}
    return {**inherited, **extra}
