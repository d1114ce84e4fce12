"""The controller's dealings with remote workers: admitting them, serving them and losing them."""

import errno
import math
from collections.abc import Callable, Generator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pytest

from pytest_claw.control import Event
from pytest_claw.plugin import options
from pytest_claw.plugin.line import Line
from pytest_claw.plugin.link import Hub, Listener, is_remote
from pytest_claw.plugin.xdist_internals import Workers, ignore_failed_commands
from pytest_claw.reporting.text import printable_lines

if TYPE_CHECKING:
    from pytest_claw.plugin.announcement import Announcement

# Nothing is scheduled while xdist waits for a connection.
_CONNECT_SECONDS = 10


class Hosts:
    def __init__(self, session: pytest.Session, hub: Hub) -> None:
        self._session = session
        self._config = config = session.config
        self._hub = hub
        self._workers = Workers(config)
        self._timeout = options.host_timeout(config)
        self._collected: set[str] = set()
        self._refused: set[str] = set()
        self._lost: set[str] = set()
        """The hosts that went silent or could not be reached. None is tried again."""

    @property
    def _runs_trials(self) -> bool:
        """Other suites keep xdist as it is."""
        return options.any_given(self._config) or bool(self._hub.admitted)

    def connect(self, node: Any, channel: Any) -> Listener:
        def on_event(event: Event | None) -> None:
            match event:
                case ("ask", number, "join", announced, problems):
                    join = partial(self._join, node, announced, problems)
                    self._workers.on_main_thread(lambda: line.answer(number, join()))
                case ("ask", number, name, *arguments):
                    try:
                        line.answer(number, self._serve(node.gateway.id, name, arguments))
                    except OSError as error:
                        line.refuse(number, error)
                case None:
                    if self._hub.depot:
                        self._hub.depot.forget(node.gateway.id)
                case _:
                    self._hub.receive(event, node.gateway.id)

        self._hub.names[node.gateway.id] = (
            f"Worker {node.gateway.id} on {host_of(node.gateway.spec)}"
        )
        line = Line(channel, self._timeout, on_event, partial(self._give_up, node))
        line.listen()
        ignore_failed_commands(node)
        return line.post

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[Any]) -> None:
        self._workers.allow_path_arguments()
        self._workers.around_connecting(self._start)
        self._workers.around_replacing(self._replace)
        if self._runs_trials:
            self._workers.copy_nothing_unasked()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        if self._runs_trials:
            self._own  # noqa: B018 (collected now, while the workers collect too)

    @pytest.hookimpl(optionalhook=True, trylast=True)
    def pytest_xdist_node_collection_finished(self, node: Any) -> None:
        self._collected.add(node.gateway.id)
        if self._runs_trials and self._own and node.gateway.id not in self._hub.admitted:
            raise pytest.UsageError(
                f"{self._hub.names[node.gateway.id]} found none of the tasks. "
                "Its `chdir=` must name a copy of the folder that pytest was started in."
            )

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        except RuntimeError:
            # xdist takes the end of its last worker for a bug, if another was not replaced.
            if self._runs_trials and self._workers.all_gone:
                return True
            raise

    @cached_property
    def _own(self) -> "Announcement | None":
        """The trials as the controller's own files define them."""
        self._session.perform_collect()
        self._session.items.clear()
        evaluation: Any = self._config.pluginmanager.getplugin("claw-evaluation")
        return evaluation.announcement if evaluation else None

    def _join(self, node: Any, announced: Any, problems: list[str]) -> bool:
        from pytest_claw.plugin.announcement import Announcement

        worker = node.gateway.id
        if not problems:
            theirs = Announcement(*announced)
            problems = theirs.objections(self._own, self._hub.first)
        if not problems:
            assert self._own is not None
            self._hub.admit(worker, theirs.with_paths_of(self._own))
            return True
        text = printable_lines("\n  ".join([f"{self._hub.names[worker]} cannot join:", *problems]))
        if not self._workers.scheduling:
            raise pytest.UsageError(text)
        self._say(text)
        self._refused.add(worker)
        return False

    def _serve(self, worker: str, name: str, arguments: list[Any]) -> Any:
        depot = self._hub.depot
        assert depot is not None
        try:
            return depot.serve(worker, name, *arguments)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOENT):
                self._hub.receive(("stop", f"{depot.path} cannot be written: {error.strerror}."))
            raise

    def _start(self, connect: Callable[..., Any], spec: Any, *arguments: Any) -> Any:
        if spec.ssh and not spec.claw_host and self._runs_trials:
            # Until a worker has met a task, only ssh can notice its silence: after three of these.
            spec.claw_host, alive = spec.ssh, math.ceil(self._timeout / 2)
            waits = f"-o ConnectTimeout={_CONNECT_SECONDS} -o ServerAliveInterval={alive}"
            spec.ssh = f"{waits} {spec.ssh}"
        try:
            return connect(spec, *arguments)
        except Exception as error:
            if isinstance(error, pytest.UsageError) or not is_remote(spec):
                raise
            raise pytest.UsageError(
                f"No worker could be started on {host_of(spec)} ({type(error).__name__}). Check "
                "that ssh logs in without a question, and the paths in `python=` and `chdir=`."
            ) from None

    def _replace(self, replace: Callable[[Any], Any], node: Any) -> None:
        worker, host = node.gateway.id, host_of(node.gateway.spec)
        if not (self._runs_trials and is_remote(node.gateway.spec)):
            replace(node)
            return
        if worker in self._refused:
            reason = "it could not join."
        elif worker not in self._collected:
            reason = "it ended before its first trial. Is pytest-claw installed there?"
        else:
            reason = f"{host} does not answer."
            try:
                if host not in self._lost:
                    replace(node)
                    return
            except pytest.UsageError:
                self._lost.add(host)
        if not self._workers.scheduling:
            raise pytest.UsageError(f"{self._hub.names[worker]} is lost: {reason}")
        self._say(f"{self._hub.names[worker]} is not replaced: {reason}")

    def _give_up(self, node: Any) -> None:
        self._lost.add(host_of(node.gateway.spec))
        self._workers.disconnect(node)

    def _say(self, text: str) -> None:
        if terminal := self._config.pluginmanager.getplugin("terminalreporter"):
            terminal.write_line(text, yellow=True)


def host_of(spec: Any) -> str:
    return str(spec.claw_host or spec.ssh or spec.socket or spec.via or spec.chdir)
