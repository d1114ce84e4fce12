"""Starts pytest for the commands that need trials, so that all trials run the same way."""

import os
import sys
from collections.abc import Mapping, Sequence


def pytest_command(arguments: Sequence[str]) -> list[str]:
    """A command that runs only tasks, ignoring the project's default options, such as its model."""
    neutral = ["--claw-isolated", "-o", "addopts=", "-p", "no:cacheprovider"]
    return [sys.executable, "-m", "pytest", *neutral, *arguments]


def pytest_environment(extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTEST_ADDOPTS"}
    return {**inherited, **extra}
