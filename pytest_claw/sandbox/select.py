"""Finding a backend that really works on this machine."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pytest_claw.errors import ClawError, InputError, SandboxError, suggest
from pytest_claw.sandbox.base import verify_backend
from pytest_claw.sandbox.protocol import Backend, Sandbox, SandboxSpec

ENTRY_POINT_GROUP = "pytest_claw.sandboxes"

_REMEDIES = {
    "bwrap": (
        "Install bubblewrap 0.8 or later and util-linux (`apt install bubblewrap`), and allow user "
        "namespaces. On Ubuntu 24.04: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
        ". Most containers forbid them."
    ),
    "docker": "Install and start Docker, or set DOCKER_HOST.",
}


@dataclass
class NoBackend:
    """Stands in where no sandbox works, for a run that is not expected to use one."""

    problem: str
    on_use: Callable[[str], object]
    name: str = "none"

    def missing_programs(self, programs: Sequence[str], image: str | None) -> list[str]:
        return list(programs)

    def start(self, spec: SandboxSpec) -> Sandbox:
        self.on_use(message := f"A trial asked for its sandbox. {self.problem}")
        raise SandboxError(message)

    def clean_up(self, run_id: str) -> None:
        """It has started nothing."""


def choose_backend(name: str) -> Backend:
    """Raises InputError, with the remedy, if there is no working backend of that name."""
    if name != "auto":
        return _working(name)
    reasons = []
    for built_in in _BUILT_IN:
        try:
            return _working(built_in)
        except InputError as error:
            reasons.append(f"\n- {error}")
    raise InputError(
        "No sandbox works here, and commands never run without one." + "".join(reasons)
    )


def clean_up(name: str, run_id: str) -> None:
    """Removes what a run left in a backend, if that is here. No sandbox is started to find out."""
    with suppress(ImportError, ClawError):
        _factory(name)().clean_up(run_id)


def _working(name: str) -> Backend:
    try:
        backend = _factory(name)()
        # Docker's image may have to be built first, so it is tried once a task needs it.
        return backend if name == "docker" else verify_backend(backend)
    except (ImportError, SandboxError) as error:
        message = f"The {name} sandbox does not work ({error}). {_REMEDIES.get(name, '')}"
        raise InputError(message.strip()) from None


def _bwrap() -> Backend:
    if sys.platform != "linux":
        raise InputError("The bwrap sandbox needs Linux.")
    from pytest_claw.sandbox.bwrap import BwrapBackend

    return BwrapBackend()


def _docker() -> Backend:
    from pytest_claw.sandbox.docker import DockerBackend

    return DockerBackend()


_BUILT_IN = {"bwrap": _bwrap, "docker": _docker}


def _factory(name: str) -> Callable[[], Backend]:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    from importlib.metadata import entry_points

    known = entry_points(group=ENTRY_POINT_GROUP)
    if name not in known.names:
        hint = suggest(name, ["auto", *_BUILT_IN, *known.names])
        raise InputError(f"--claw-sandbox: there is no sandbox called {name!r}. {hint}")
    factory: Callable[[], Backend] = known[name].load()
    return factory
