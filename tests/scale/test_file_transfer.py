"""A remote run folder and its file server, with a function call for a network."""

import random

import pytest

from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.remote.file_server import CHUNK_BYTES, RunFileServer
from pytest_claw.remote.run_folder import RemoteRunFolder
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest, Settings, TaskEntry
from pytest_claw.runs.result import TrialKey

KEYS = [TrialKey("m", 0.0, "t", number) for number in (1, 2)]
TASKS = {"t": TaskEntry("t", "", "", "", "", [], "claw-eval", 2, 0.75, "abc", "def")}
PICTURE = b"\x89PNG of nothing"


class Network:
    def __init__(self, folder):
        self.run = RunFolder(folder)
        self.server = RunFileServer(self.run, Manifest("", "", Settings(), TASKS, KEYS))
        self.writes = []
        self.lasts = float("inf")
        self.remotes = []

    def worker(self):
        self.remotes.append(remote := RemoteRunFolder(self.ask, self.run.path))
        remote.tasks = TASKS
        return remote

    def ask(self, name, *arguments):
        self.lasts -= 1
        if self.lasts < 0:
            raise ConnectionError
        if name == "write":
            self.writes.append(arguments[0])
        return self.server.serve("gw0", name, *arguments)


@pytest.fixture
def network(tmp_path):
    network = Network(tmp_path / "run")
    yield network
    for remote in network.remotes:
        remote.close()
        assert not remote.path.exists()


def seal(remote, key, snapshot):
    trial = remote.trial(key)
    trial.path.mkdir(parents=True)
    trial.snapshot.write_bytes(snapshot)
    picture = remote.images.add(PICTURE)
    trial.save_evidence(TraceRecord(), AuditLog([], {}))
    return picture


@pytest.mark.parametrize("size", [0, CHUNK_BYTES - 1, CHUNK_BYTES, 2 * CHUNK_BYTES + 1])
def test_files_go_both_ways_in_bounded_chunks(network, size):
    snapshot = random.Random(size).randbytes(size)
    picture = seal(network.worker(), KEYS[0], snapshot)
    assert max(sum(len(piece[3]) for piece in batch) for batch in network.writes) <= CHUNK_BYTES

    other = network.worker()
    assert other.trial(KEYS[0]).evidence()
    assert other.trial(KEYS[0]).snapshot.read_bytes() == snapshot
    assert other.images.read(picture) == PICTURE
    assert other.trial(KEYS[1]).evidence() is None


def test_a_shared_file_is_sent_once(network):
    for key in KEYS:
        seal(network.worker(), key, b"")
    assert sum(piece[0] is None for batch in network.writes for piece in batch) == 1


@pytest.mark.parametrize("requests", range(5))
def test_evidence_that_is_cut_off_anywhere_never_counts_as_whole(network, requests):
    network.lasts = requests
    with pytest.raises(ConnectionError):
        seal(network.worker(), KEYS[0], bytes(2 * CHUNK_BYTES + 1))
    network.server.forget("gw0")
    assert not list(network.run.path.rglob("trace.json"))
    assert not list(network.run.path.rglob("*.part"))


@pytest.mark.parametrize(
    ("key", "name"),
    [
        (None, "../outside.png"),
        (None, "images/../run.json"),
        (None, "run.json"),
        (tuple(KEYS[0]), "../2/trace.json"),
        (tuple(KEYS[0]), "result.json"),
        (("m", 0.0, "t", "../../../.."), "trace.json"),
    ],
)
def test_only_the_files_of_planned_trials_are_served(network, tmp_path, key, name):
    for request in [("write", [(key, name, 0, b"x", True)]), ("read", key, name, 0)]:
        with pytest.raises(OSError, match=r"is no (file|trial) of"):
            network.ask(*request)
    assert not list(tmp_path.iterdir())
