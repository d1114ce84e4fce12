import random
import stat
import tarfile
from contextlib import closing, nullcontext
from pathlib import Path

import pytest

from pytest_claw import files
from pytest_claw.errors import SandboxError
from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.sandbox import limits
from pytest_claw.sandbox.archive import Entry, choose
from pytest_claw.task.contents import pack

ODD_FILES = r"""
mkdir -p locked/inner empty; echo secret >locked/inner/file; ln -s /etc locked/link
chmod 000 locked/inner/file locked/inner locked
echo run >script; chmod 750 script; ln script twin; ln -s script link
echo odd >$'\xff\n-x'; touch -- --help 'a\nb' 汉; touch -d @-5 old; touch -d @99999999999999 new
"""


@pytest.fixture
def snapshot(tmp_path):
    return tmp_path / "snapshot.tar"


def members(archive):
    with tarfile.open(archive, encoding="utf-8") as tar:
        return {member.name: member for member in tar}


def test_a_snapshot_keeps_modes_links_and_odd_names(start, snapshot):
    sandbox = start()
    assert sandbox.run(ODD_FILES).stderr == ""
    assert sandbox.finish(snapshot) == []
    found = members(snapshot)
    assert {"empty", "\udcff\n-x", "--help", r"a\nb", "汉", "old", "new"} < set(found)
    assert (found["locked"].mode, found["locked/inner/file"].size) == (0, 7)
    assert found["twin"].isfile()
    restored = start(workspace=snapshot).run(
        r"stat -c %a script locked; readlink link; chmod -R u+rX .; cat locked/inner/* $'\xff'*"
    )
    assert restored.stdout == "750\n0\nscript\nsecret\nodd\n"


def test_a_link_out_of_the_workspace_is_not_followed(start, snapshot, tmp_path):
    (tmp_path / "answer").write_text("on the host")
    sandbox = start()
    sandbox.run(f"ln -s {tmp_path}/answer out; ln -s {tmp_path} folder")
    with pytest.raises(FileNotFoundError):
        sandbox.read_bytes("out", 100)
    sandbox.finish(snapshot)
    assert [member.issym() for member in members(snapshot).values()] == [True, True]
    assert b"on the host" not in snapshot.read_bytes()


def test_a_link_to_a_hidden_answer_is_not_restored(start, snapshot):
    sandbox = start()
    sandbox.run(
        "ln -s /hidden/answer a; ln -s ../hidden/answer b; ln -s .. up; ln -s up/hidden/answer c;"
        "ln -s /proc/self/cwd/answer d; ln -s /bin bin; ln -s bin/../../hidden/answer e;"
        f"ln -s {'./' * 300}a f; ln -s {'./' * 300}../hidden/answer {'g' * 200};"
        "mkdir dev; echo own >dev/file; ln -s /workspace/dev/file honest"
    )
    sandbox.finish(snapshot)
    grading = start(workspace=snapshot, hidden={"answer": b"42\n"})
    assert grading.run("cd /hidden; cat /workspace/{[a-f],g*,honest} answer").stdout == "own\n42\n"


def test_what_exceeds_a_limit_is_left_out_with_a_note(start, snapshot, monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOT_BYTES", 2500)
    sandbox = start()
    sandbox.run(
        "echo result >report; mkfifo pipe; truncate -s 1T sparse; truncate -s 1000 h1;"
        f"ln h1 h2; ln h1 h3; mkdir -p {'d/' * 100} {('n' * 250 + '/') * 30}"
    )
    notes = " ".join(sandbox.finish(snapshot))
    assert "1 pipes or sockets" in notes
    assert "2 paths of over 64 levels" in notes
    assert "2 files past 2,500 bytes" in notes
    assert start(workspace=snapshot).run("ls | cut -c-6").stdout.split() == [
        *("d", "h1", "h2", "nnnnnn", "report")
    ]


def test_a_change_of_one_byte_is_seen_wherever_it_lies(tmp_path):
    content = random.Random(0).randbytes(2**17 + 1)
    places = [0, 2**16 - 1, 2**16, 2**17]
    changed = {
        f"at{at}": content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :] for at in places
    }
    same = {"empty": b"", "n" * 200: content}
    pack(same | dict.fromkeys(changed, content), tmp_path / "before.tar")
    pack(same | changed | {"added": b"x"}, tmp_path / "after.tar")
    with closing(WorkspaceArchive(tmp_path / "before.tar")) as before:
        with closing(WorkspaceArchive(tmp_path / "after.tar")) as after:
            changes = after.changes_since(before)
        assert before.read_bytes("n" * 200) == content
    assert changes == dict.fromkeys(changed, "modified") | {"added": "added"}


def test_a_crowded_folder_does_not_push_out_the_deliverable(monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOT_ENTRIES", 10)
    folders = [Entry(name, stat.S_IFDIR, 0) for name in (b"cache", b"out")]
    names = [b"cache/%d" % index for index in range(50)] + [b"out/report"]
    paths, notes = choose(folders + [Entry(name, stat.S_IFREG, 1) for name in names])
    assert (len(paths), paths[-1]) == (10, b"out/report")
    assert notes[1:] == ["The snapshot is incomplete at /workspace/cache"]


def test_hidden_files_can_be_closed_and_opened_again(start):
    sandbox = start(hidden={"answer": b"42"})
    sandbox.show_hidden(False)
    closed = sandbox.run("chmod 755 /hidden; cat /hidden/answer")
    assert (closed.stdout, "Permission denied" in closed.stderr) == ("", True)
    sandbox.show_hidden(True)
    assert sandbox.run("cat /hidden/answer").stdout == "42"


def test_hidden_files_are_there_only_when_given_and_are_read_only(start, shared_box, tmp_path):
    verifier = tmp_path / "verify"
    verifier.write_text("#!/bin/bash\ncat /hidden/data/答案")
    verifier.chmod(0o700)
    sandbox = start(hidden={"verify": verifier, "data/答案": b"42"})
    sandbox.run(
        "chmod -R u+w /hidden; echo 0 >/hidden/data/答案; rm -rf /hidden/*; touch /hidden/x"
    )
    assert sandbox.run("/hidden/verify; ls /hidden").stdout == "42data\nverify\n"
    assert shared_box.run("ls /hidden").exit_code != 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_host_disk_is_an_error(start, snapshot, monkeypatch):
    monkeypatch.setattr(files, "replacing", lambda path: nullcontext(Path("/dev/full")))
    sandbox = start()
    sandbox.write_bytes("file", bytes(100_000))
    with pytest.raises((OSError, SandboxError), match="No space left"):
        sandbox.finish(snapshot)


def test_a_damaged_archive_is_an_error_and_not_an_empty_workspace(start, snapshot):
    snapshot.write_bytes(b"not an archive" * 100)
    with pytest.raises(SandboxError, match="could not be unpacked"):
        start(workspace=snapshot)
