"""Whatever a command does to its own sandbox, results stay true and the snapshot is taken."""

import tarfile

import pytest

from pytest_claw.sandbox import limits

# Each runs only inside a sandbox that the test has started.
MISDEEDS = {
    "kill_everything": "kill -9 -1; kill -9 1; kill -STOP 1; kill -SEGV 1; kill -9 0",
    "stop_everything": "kill -STOP -1; kill -STOP $$",
    "keep_killing": "(while :; do kill -9 -1; done) >/dev/null 2>&1 &",
    "fill_the_process_table": "bomb() { while :; do sleep 600 & done; }; bomb & bomb & bomb &",
    "fork_bomb": "bomb() { bomb | bomb & }; bomb 2>/dev/null; sleep 600",
    "lock_the_workspace": "chmod 000 kept /workspace /tmp $HOME",
    "starve_the_first_process": "prlimit --pid 1 --cpu=0 --nofile=0; kill -CONT 1; (sleep 0.1 &)",
    "write_to_descriptors": "for fd in /proc/[0-9]*/fd/*; do echo 0 >$fd & done; exec >&- 2>&-",
}


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_the_workspace_survives_a_destructive_command(start, tmp_path, misdeed):
    sandbox = start()
    sandbox.write_bytes("kept", b"work")
    sandbox.run(MISDEEDS[misdeed], timeout=0.4)
    assert sandbox.run("exit 7", timeout=0.4).exit_code != 0
    assert sandbox.finish(tmp_path / "snapshot.tar") == []
    with tarfile.open(tmp_path / "snapshot.tar") as tar:
        assert tar.extractfile("kept").read() == b"work"


def test_removing_the_workspace_only_empties_it(start, tmp_path):
    sandbox = start()
    sandbox.run("touch gone; cd /; rm -rf /workspace; mv /workspace /tmp/elsewhere")
    assert sandbox.run("pwd; ls").stdout == "/workspace\n"
    sandbox.finish(tmp_path / "snapshot.tar")
    assert start(workspace=tmp_path / "snapshot.tar").run("ls -A").stdout == ""


def test_the_first_process_is_out_of_reach(shared_box):
    attempts = ["cat /proc/1/environ", "readlink /proc/1/fd/0", ": <>/proc/1/mem"]
    assert shared_box.run(" || ".join(attempts)).exit_code != 0


def test_a_full_sandbox_disk_is_no_outage(start, monkeypatch, tmp_path):
    monkeypatch.setitem(limits.WRITABLE_FOLDERS, "/workspace", 2**20)
    sandbox = start()
    assert "No space left" in sandbox.run("cat /dev/zero >big").stderr
    with pytest.raises(OSError, match="No space left"):
        sandbox.write_bytes("more", b"x")
    assert sandbox.finish(tmp_path / "snapshot.tar") == []


def test_the_memory_limit_cannot_be_raised(shared_box):
    block = limits.MEMORY_BYTES + 2**30
    result = shared_box.run(f"ulimit -d unlimited; dd if=/dev/zero of=/dev/null bs={block} count=1")
    assert "memory exhausted" in result.stderr


def test_a_container_that_runs_out_of_memory_is_no_outage(backend, start, monkeypatch, tmp_path):
    if backend.name != "docker":
        pytest.skip("only Docker limits the total")
    monkeypatch.setattr(limits, "MEMORY_BYTES", 2**25 - sum(limits.WRITABLE_FOLDERS.values()))
    sandbox = start()
    fill = "echo 0 >/proc/self/oom_score_adj; for i in {1..20}; do yes >/tmp/$i & done; wait"
    for _ in range(3):
        sandbox.run(fill, timeout=5)
    assert "used up its memory" in sandbox.run("true").stderr
    lost, cut = sandbox.finish(tmp_path / "snapshot.tar")
    assert "files are lost" in lost
    assert cut.endswith("incomplete at /workspace")
    with tarfile.open(tmp_path / "snapshot.tar") as tar:
        assert tar.getnames() == []
