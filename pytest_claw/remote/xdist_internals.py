"""The private names of xdist and execnet that workers need."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from xdist import workermanage

# It has the second name before xdist 3.7.
parse_tx_spec_config: Callable[[pytest.Config], list[str]] = (
    vars(workermanage).get("parse_tx_spec_config") or vars(workermanage)["parse_spec_config"]
)


def is_remote(spec: Any) -> bool:
    """Whether xdist's worker has a folder of its own, and so may have no view of ours."""
    return bool(not spec.popen or spec.chdir or spec.via)


class XdistSession:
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

    def failures_at_limit(self) -> int | None:
        """The number of failures, if the one being reported reaches `--maxfail`."""
        failures: int = self._session.countfailures + 1
        return failures if 0 < (self._session.maxfail or 0) <= failures else None

    def raise_usage_error(self, node: Any) -> None:
        """Ends the run with a worker's usage error. Before 3.9, xdist drops it and crashes."""
        if messages := getattr(node, "workeroutput", {}).get("claw_usage_error"):
            self._session._active_nodes.remove(node)
            self._session.triggershutdown()
            raise pytest.UsageError(*messages)

    def send_tests_singly(self) -> None:
        """By default a worker gets a quarter of its share at once, however long those take."""
        if getattr(self._session.sched, "maxschedchunk", 0) is None:
            self._session.sched.maxschedchunk = 1

    def queue_again(self, node: Any, nodeid: str) -> bool:
        """Gives a test of a worker that has just died to another. False if xdist's mode cannot."""
        scheduler = self._session.sched
        if not isinstance(getattr(scheduler, "pending", None), list):
            return False
        # Not `mark_test_pending`, which could send it to the dead worker.
        index = scheduler.collection.index(nodeid)
        if index not in scheduler.node2pending[node]:
            scheduler.pending.insert(0, index)
        return True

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
        """Stops xdist from copying pytest to each worker, since ours have it installed."""
        if not (self._config.option.rsyncdir or self._config.getini("rsyncdirs")):
            self._session.nodemanager.roots = []

    def allow_path_arguments(self) -> None:
        """Makes path arguments relative, since xdist crashes on one that it did not copy."""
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
    """Drops commands to a worker that died unnoticed, which would crash xdist."""
    send = node.sendcommand

    def send_if_alive(name: str, **arguments: Any) -> None:
        with suppress(OSError):
            send(name, **arguments)

    node.sendcommand = send_if_alive
