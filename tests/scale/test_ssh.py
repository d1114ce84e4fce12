"""Two hosts over real sshd, against the same run on one machine."""

import threading
from contextlib import ExitStack

import pytest

from pytest_claw.cli import main
from tests.scale.hosts import KEY, Host
from tests.scale.suite import assert_same, script, write_suite
from tests.support.project import wait_until

OPTIONS = ["tasks", "--claw-trials=4", "--claw-error-rate=0.3", "--claw-concurrency=4"]


@pytest.fixture
def model(project):
    write_suite(project)
    project.shorten_delays()
    return project.model(script)


@pytest.fixture
def hosts(project, model, tmp_path_factory):
    with ExitStack() as cleanup:
        yield [Host(n, project, model, tmp_path_factory.mktemp("host"), cleanup) for n in (1, 2)]


def test_two_hosts_equal_the_local_run_and_so_do_their_shards(project, model, hosts, monkeypatch):
    local = project.run(model.option, *OPTIONS)
    assert hosts[0].run(f"ls -A {project.path}") == ""
    model.headers.clear()
    monkeypatch.setenv("CLAW_API_KEY", "the-controller's-key")
    remote = project.run(model.option, *OPTIONS, "-v", *(host.option for host in hosts))
    assert remote.row["scored"] == 16, remote.output
    assert "[gw0] [" in remote.output
    assert "[gw1] [" in remote.output
    assert_same(remote.folder, local.folder)
    assert {headers["Authorization"] for headers in model.headers} == {f"Bearer {KEY}"}
    assert not [left for host in hosts for left in host.worker_tmp.glob("claw-*")]

    shards = [
        project.run(model.option, *OPTIONS, f"--claw-shard={number}/2", host.option)
        for number, host in enumerate(hosts, 1)
    ]
    assert main(["merge", *(str(shard.folder) for shard in shards), "--claw-out=merged"]) == 0
    assert_same(project.path / "merged", local.folder)


def test_a_run_that_loses_a_host_equals_the_local_run_once_resumed(project, model, hosts):
    local = project.run(model.option, *OPTIONS)
    held, unplugged = [], threading.Event()

    def pausing(request):
        if len(model.requests) > 12:
            held.append(request)
            unplugged.wait(60)
        return script(request)

    model.requests.clear()
    model.script = pausing
    workers = [host.option for host in hosts]
    running = project.start(model.option, *OPTIONS, "--claw-host-timeout=3", *workers)
    try:
        wait_until(lambda: len(held) >= 4)
        hosts[1].unplug()
        unplugged.set()
        run = running.wait()
    finally:
        running.send(9)
    assert (run.exit_code, run.row["errored"]) == (1, 2), run.output
    assert run.row["missing"] <= 1, run.output  # The one that it had taken to start next.
    assert f"Worker gw1 on {hosts[1].name} is not replaced" in run.output
    wait_until(lambda: not list(hosts[1].worker_tmp.glob("claw-worker-*")))

    resumed = project.run(run.resume, hosts[0].option)
    assert_same(resumed.folder, local.folder)
