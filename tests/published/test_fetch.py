"""`claw fetch`, against a stand-in for the hub."""

import hashlib
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pytest_claw.cli import main
from tests.support import runs

README = "See [it](https://huggingface.co/datasets/acme/Suite), and `data/fixtures.tar.gz` there."
VIDEO = "M001/fixtures/video.mp4"
archive_of = partial(runs.archive_of, compression="gz")


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        found = {"/datasets/acme/Suite/resolve/main/data/fixtures.tar.gz": 302, "/blob": 200}
        self.send_response(found.get(self.path, 404))
        if self.path != "/blob":
            self.send_header("Location", "/blob")
            self.send_header("X-Linked-Etag", f'"{self.server.checksum}"')
        self.end_headers()
        self.wfile.write(self.server.content * (self.path == "/blob"))


@pytest.fixture
def fetch(tmp_path, monkeypatch, capsys):
    (tmp_path / "tasks/M001/fixtures").mkdir(parents=True)
    (tmp_path / "README.md").write_text(README)
    for name in ("task.yaml", "fixtures/kept.txt"):
        (tmp_path / "tasks/M001" / name).write_text("Mine.")

    def fetch(content, checksum=None):
        hub.content = content
        hub.checksum = hashlib.sha256(content).hexdigest() if checksum is None else checksum
        status = main(["fetch", str(tmp_path)])
        files = [file for file in tmp_path.rglob("*") if file.is_file()]
        new = {str(f.relative_to(tmp_path)): f.read_bytes() for f in files if f.name != "README.md"}
        added = {name: content for name, content in new.items() if content != b"Mine."}
        return status, added, "".join(capsys.readouterr())

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield fetch
        hub.shutdown()


def test_only_the_missing_fixtures_of_known_tasks_are_added(fetch):
    others = ("M001/fixtures/kept.txt", "M001/grader.py", "M999/fixtures/a.mp4")
    members = {VIDEO: b"Clip.", "./M001/fixtures/again.mp4": "video.mp4"}
    status, added, said = fetch(archive_of(members | dict.fromkeys(others, b"Theirs.")))
    assert added == {f"tasks/{VIDEO}": b"Clip.", "tasks/M001/fixtures/again.mp4": b"Clip."}
    assert (status, "Added 2 files to 1 task." in said) == (0, True)


@pytest.mark.parametrize(
    ("content", "checksum", "cause"),
    [
        (archive_of({VIDEO: b"Clip."}), "0" * 64, "does not match its checksum"),
        (archive_of({VIDEO: b"Clip."}), "", "no checksum"),
        (archive_of({VIDEO: b"Clip.", "M001/fixtures/../../../a": b"x"}), None, "unsafe path"),
        (archive_of({VIDEO: "../../../README.md"}), None, "cannot be unpacked"),
        (archive_of({VIDEO: bytes(range(256)) * 99})[:200], None, "cannot be unpacked"),
        (b"<html>", None, "cannot be unpacked"),
        (archive_of({"photos/a.jpg": b"x"}), None, "no folder of a task"),
    ],
    ids=["changed", "unchecked", "climbs out", "links out", "cut off", "no archive", "another"],
)
def test_a_doubtful_archive_adds_nothing(fetch, content, checksum, cause):
    status, added, said = fetch(content, checksum)
    assert (status, added) == (2, {})
    assert cause in said
