"""The private names of xdist and execnet that remote workers need."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from xdist import workermanage

parse_tx_spec_config = workermanage.parse_tx_spec_config


class Workers:
    """xdist's session on the controller."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._session: Any = config.pluginmanager.getplugin("dsession")
        self._session.worker_claw = lambda job: job()
        self._patches = pytest.MonkeyPatch()
        config.add_cleanup(self._patches.undo)

    @property
    def scheduling(self) -> bool:
        return bool(self._session.sched and self._session.sched.collection_is_completed)

    @property
    def all_gone(self) -> bool:
        return not self._session._active_nodes

    def on_main_thread(self, job: Callable[[], None]) -> None:
        self._session.queue.put(("claw", {"job": job}))

    def around_connecting(self, wrapper: Callable[..., Any]) -> None:
        """`wrapper(connect, spec, ...)` starts each worker, replacements included."""
        manager = self._session.nodemanager
        manager.setup_node = partial(wrapper, manager.setup_node)
        # If one of the first cannot be reached, no session begins, and so none ends the others.
        self._config.add_cleanup(manager.teardown_nodes)

    def around_replacing(self, wrapper: Callable[..., Any]) -> None:
        """`wrapper(replace, node)` is called for each worker that died."""
        self._session._clone_node = partial(wrapper, self._session._clone_node)

    def copy_nothing_unasked(self) -> None:
        """xdist copies pytest itself into each worker's folder, though ours have it installed."""
        if not (self._config.option.rsyncdir or self._config.getini("rsyncdirs")):
            self._session.nodemanager.roots = []

    def allow_path_arguments(self) -> None:
        """xdist crashes on a path that it did not copy. A worker's folder stands for ours."""
        copied, here = workermanage.make_reltoroot, self._config.invocation_params.dir

        def translated(roots: list[Path], argument: str) -> str:
            with suppress(ValueError):
                return copied(roots, [argument])[0]
            path, separator, rest = argument.partition("::")
            if Path(path).is_relative_to(here):
                path = os.path.relpath(path, here)
            return path + separator + rest

        self._patches.setattr(
            workermanage, "make_reltoroot", lambda roots, args: [translated(roots, a) for a in args]
        )

    def disconnect(self, node: Any) -> None:
        """Ends our own ssh process, which xdist then takes for a crash of the worker."""
        gateway = node.gateway
        while gateway.spec.via:
            gateway = self._session.nodemanager.group[gateway.spec.via]
        gateway._io.kill()


def ignore_failed_commands(node: Any) -> None:
    """xdist crashes if it writes to a worker before it has noticed that worker's death."""
    send = node.sendcommand

    def send_if_alive(name: str, **arguments: Any) -> None:
        with suppress(OSError):
            send(name, **arguments)

    node.sendcommand = send_if_alive
