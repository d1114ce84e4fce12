"""Finding a backend that really works on this machine."""

import sys
from collections.abc import Callable

from pytest_claw.errors import InputError, SandboxError, suggest
from pytest_claw.sandbox.base import try_out
from pytest_claw.sandbox.protocol import Backend

ENTRY_POINT_GROUP = "pytest_claw.sandboxes"

_BWRAP_REMEDY = (
    "Install bubblewrap 0.8 or later and util-linux (`apt install bubblewrap`), and allow user "
    "namespaces. On Ubuntu 24.04: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. "
    "Most containers forbid them."
)
_DOCKER_REMEDY = "Install and start Docker, or set DOCKER_HOST."


def choose_backend(name: str) -> Backend:
    """Raises InputError, with the remedy, if there is no working backend of that name."""
    if name != "auto":
        return (_BUILT_IN.get(name) or _installed(name))()
    reasons = []
    for load in _BUILT_IN.values():
        try:
            return load()
        except InputError as error:
            reasons.append(f"\n- {error}")
    raise InputError("No sandbox works here, and agents never run without one." + "".join(reasons))


def _bwrap() -> Backend:
    if sys.platform != "linux":
        raise InputError("The bwrap sandbox needs Linux.")
    from pytest_claw.sandbox.bwrap import BwrapBackend

    try:
        return try_out(BwrapBackend())
    except SandboxError as error:
        raise InputError(f"The bwrap sandbox does not work ({error}). {_BWRAP_REMEDY}") from None


def _docker() -> Backend:
    from pytest_claw.sandbox.docker import DockerBackend

    try:
        return DockerBackend()
    except SandboxError as error:
        raise InputError(f"The docker sandbox does not work ({error}). {_DOCKER_REMEDY}") from None


_BUILT_IN = {"bwrap": _bwrap, "docker": _docker}


def _installed(name: str) -> Callable[[], Backend]:
    from importlib.metadata import entry_points

    known = entry_points(group=ENTRY_POINT_GROUP)
    if name not in known.names:
        hint = suggest(name, ["auto", *_BUILT_IN, *known.names])
        raise InputError(f"--claw-sandbox: there is no sandbox called {name!r}. {hint}")

    def load() -> Backend:
        try:
            return try_out(known[name].load()())
        except (ImportError, SandboxError) as error:
            raise InputError(f"The {name} sandbox does not work ({error}).") from None

    return load
