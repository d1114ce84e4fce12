"""The controller's dealings with remote workers: admitting them, serving them and losing them."""

import errno
import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pytest

from pytest_claw.control import Stop
from pytest_claw.evaluation.options import RunOptions
from pytest_claw.remote.channel import ControllerChannel
from pytest_claw.remote.connection import RemoteConnection
from pytest_claw.remote.messages import Message, Request
from pytest_claw.remote.xdist_internals import XdistSession, ignore_failed_commands, is_remote
from pytest_claw.reporting.text import printable_lines

if TYPE_CHECKING:
    from pytest_claw.remote.admission import WorkerPlan

# Nothing is scheduled while xdist waits for a connection.
_CONNECT_SECONDS = 10


class Hosts:
    def __init__(
        self,
        session: pytest.Session,
        xdist: XdistSession,
        channel: ControllerChannel,
        options: RunOptions,
    ) -> None:
        self._session = session
        self._xdist = xdist
        self._channel = channel
        self._options = options
        self._collected: set[str] = set()
        self._refused: set[str] = set()
        self._lost: set[str] = set()
        """The hosts that went silent or could not be reached. None is tried again."""

    @property
    def runs_trials(self) -> bool:
        """False in a suite without tasks, for which xdist is left as it is."""
        given = any(value is not None for value in self._options.values.values())
        return given or bool(self._channel.admitted)

    @cached_property
    def own_plan(self) -> "WorkerPlan | None":
        """The trials as the controller's own files define them."""
        self._session.perform_collect()
        self._session.items.clear()
        return self._channel.own_plan

    def prepare(self) -> None:
        self._xdist.allow_path_arguments()
        self._xdist.around_connecting(self._start)
        self._xdist.around_replacing(self._replace)
        if self.runs_trials:
            self._xdist.copy_nothing_unasked()

    def connect(self, node: Any, channel: Any) -> None:
        def on_message(message: Message | None) -> None:
            match message:
                case Request(number, "join", arguments):
                    join = partial(self._join, worker, *arguments)
                    self._xdist.on_main_thread(lambda: connection.answer(number, join()))
                case Request(number, name, arguments):
                    try:
                        connection.answer(number, self._serve(worker, name, arguments))
                    except OSError as error:
                        connection.refuse(number, error)
                case None:
                    if self._channel.file_server:
                        self._channel.file_server.forget(worker)
                case _:
                    self._channel.receive(message, worker)

        worker, timeout = node.gateway.id, self._options.host_timeout
        self._channel.names[worker] = f"Worker {worker} on {host_of(node.gateway.spec)}"
        connection = RemoteConnection(channel, timeout, on_message, partial(self._give_up, node))
        connection.listen()
        ignore_failed_commands(node)
        self._channel.connect(worker, connection.post)

    def check_collected(self, worker: str) -> None:
        self._collected.add(worker)
        if self.runs_trials and self.own_plan and worker not in self._channel.admitted:
            raise pytest.UsageError(
                f"{self._channel.names[worker]} found none of the tasks. "
                "Its `chdir=` must name a copy of the folder that pytest was started in."
            )

    def _join(self, worker: str, plan: Any, problems: list[str]) -> bool:
        from pytest_claw.remote.admission import WorkerPlan

        if not problems:
            theirs = WorkerPlan(*plan)
            problems = theirs.objections(self.own_plan, self._channel.first_plan)
        if not problems:
            assert self.own_plan is not None
            self._channel.admit(worker, theirs.with_paths_of(self.own_plan))
            return True
        text = printable_lines(
            "\n  ".join([f"{self._channel.names[worker]} cannot join:", *problems])
        )
        if not self._xdist.scheduling:
            raise pytest.UsageError(text)
        self._say(text)
        self._refused.add(worker)
        return False

    def _serve(self, worker: str, name: str, arguments: tuple[Any, ...]) -> Any:
        server = self._channel.file_server
        assert server is not None
        try:
            return server.serve(worker, name, *arguments)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOENT):
                self._channel.receive(Stop(f"{server.path} cannot be written: {error.strerror}."))
            raise

    def _start(self, connect: Callable[..., Any], spec: Any, *arguments: Any) -> Any:
        if spec.ssh and not spec.claw_host and self.runs_trials:
            # Until a worker has met a task, only ssh can notice its silence: after three of these.
            spec.claw_host, alive = spec.ssh, math.ceil(self._options.host_timeout / 2)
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
        if not (self.runs_trials and is_remote(node.gateway.spec)):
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
        if not self._xdist.scheduling:
            raise pytest.UsageError(f"{self._channel.names[worker]} is lost: {reason}")
        self._say(f"{self._channel.names[worker]} is not replaced: {reason}")

    def _give_up(self, node: Any) -> None:
        self._lost.add(host_of(node.gateway.spec))
        self._xdist.disconnect(node)

    def _say(self, text: str) -> None:
        if terminal := self._session.config.pluginmanager.getplugin("terminalreporter"):
            terminal.write_line(text, yellow=True)


def host_of(spec: Any) -> str:
    return str(spec.claw_host or spec.ssh or spec.socket or spec.via or spec.chdir)
