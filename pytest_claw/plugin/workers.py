"""The controller's xdist hooks, which connect each worker to the run."""

from collections.abc import Generator
from typing import Any

import pytest
from execnet import XSpec

from pytest_claw.control import Halt
from pytest_claw.errors import InputError
from pytest_claw.models.transports import shared_litellm
from pytest_claw.plugin import options
from pytest_claw.plugin.paths import mode_of
from pytest_claw.remote.channel import ControllerChannel
from pytest_claw.remote.messages import decode, encode
from pytest_claw.remote.xdist_internals import XdistSession, is_remote, parse_tx_spec_config


class WorkerHooks:
    def __init__(self, session: pytest.Session, channel: ControllerChannel) -> None:
        self._config = config = session.config
        self._channel = channel
        self.xdist = XdistSession(config)
        self._slots: dict[str, int] = {}
        self._hosts = None
        # Each worker keeps at least one trial going, so more workers would break the limit.
        specs = parse_tx_spec_config(config)[: options.value(config, "concurrency")]
        config.option.tx, channel.expected_workers = specs, len(specs)
        channel.has_remote_workers = any(is_remote(XSpec(spec)) for spec in specs)
        if channel.has_remote_workers:
            from pytest_claw.remote.hosts import Hosts

            self._hosts = Hosts(session, self.xdist, channel, options.of(config))

    def pytest_xdist_setupnodes(self) -> None:
        if self._hosts:
            self._hosts.prepare()

    def pytest_configure_node(self, node: Any) -> None:
        worker, channel = node.gateway.id, node.gateway.newchannel()
        taken = set(self._slots.values())
        self._slots[worker] = next(slot for slot in range(len(taken) + 1) if slot not in taken)
        remote = is_remote(node.gateway.spec)
        if self._hosts and remote:
            self._hosts.connect(node, channel)
        else:
            self._channel.names[worker] = f"Worker {worker}"
            channel.setcallback(lambda sent: self._channel.receive(decode(sent), worker))
            self._channel.connect(worker, lambda event: channel.send(encode(event)))
        node.workerinput["claw"] = {
            "channel": channel,
            "remote": remote,
            "slot": self._slots[worker],
            "options": options.for_workers(self._config),
            "mode": mode_of(self._config).to_json(),
        }
        if not remote:
            shared_litellm.serve(calls := node.gateway.newchannel())
            node.workerinput["claw"]["litellm"] = calls, shared_litellm.environment()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        if self._hosts and self._hosts.runs_trials:
            self._hosts.own_plan  # noqa: B018 (collected now, while the workers collect too)

    def pytest_xdist_node_collection_finished(self, node: Any, ids: list[str]) -> None:
        try:
            self._channel.admit_local(node.gateway.id)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        if self._hosts:
            self._hosts.check_collected(node.gateway.id)
        first = self._channel.first_plan
        if first and ids == list(first.keys):
            # xdist keeps each worker's list. Shared strings take their memory only once.
            ids[:] = first.keys
            self.xdist.send_tests_singly()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        except RuntimeError:
            # xdist takes the end of its last worker for a bug, if another was not replaced.
            if self._hosts and self._hosts.runs_trials and self.xdist.all_gone:
                return True
            raise

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        yield
        # xdist lets workers finish their queues after -x, which here would cost money.
        running = self._channel.admitted and not self._channel.totals.halt_reason
        if report.failed and running and (failures := self.xdist.failures_at_limit()):
            self._channel.receive(Halt(f"stopping after {failures} failures"))

    def pytest_testnodedown(self, node: Any) -> None:
        self._slots.pop(node.gateway.id, None)
        self.xdist.raise_usage_error(node)
