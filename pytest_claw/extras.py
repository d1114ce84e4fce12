"""Which packages of an optional extra are lacking. `claw doctor` and a run both ask here."""

import shlex
from collections import defaultdict
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement

from pytest_claw.errors import InputError


@cache
def install_commands() -> dict[str, str]:
    """For each extra, the command that installs what it lacks. Empty if it lacks nothing."""
    lacking: defaultdict[str, list[str]] = defaultdict(list)
    for line in requires("pytest-claw") or []:
        wanted, _, extra = line.partition("; extra == ")
        if extra:
            lacking[extra.strip("'\"")] += [] if _is_met(Requirement(wanted)) else [wanted]
    return {
        extra: shlex.join(["pip", "install", *wanted]) if wanted else ""
        for extra, wanted in lacking.items()
    }


def require(extra: str, purpose: str) -> None:
    if command := install_commands()[extra]:
        raise InputError(f"{purpose} needs: {command}")


def _is_met(wanted: Requirement) -> bool:
    try:
        return wanted.specifier.contains(version(wanted.name), prereleases=True)
    except PackageNotFoundError:
        return False
