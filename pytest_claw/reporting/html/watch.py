"""`claw view --watch`: serves the report of a run in progress, to this machine only."""

import secrets
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import flask
from werkzeug.serving import WSGIRequestHandler, make_server

from pytest_claw.files import write_bytes
from pytest_claw.reporting.html.listing import Entry
from pytest_claw.reporting.html.report import ReportWriter, literal, page
from pytest_claw.reporting.scores.loading import ScoredTrial, run_path
from pytest_claw.runs.ownership import is_in_use

_PAUSE_SECONDS = 1.0
_PAUSE_PER_SECOND_OF_WORK = 4
"""Leaves most of the processor to the run, however large it is."""


class WatchedReport(ReportWriter):
    """A report that is written again and again while it is served."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._listed: dict[tuple[Path, object], tuple[int, Entry]] = {}

    def write(self) -> None:
        data = self.page_data() | {"watched": True}
        self.save(self.folder / "index.html", page(data).encode())
        self.save(self.folder / "data.json", literal(data).encode())

    def add(self, trial: ScoredTrial, status: str) -> Entry:
        """A trial that has ended is written again only if its result changes."""
        key, stamp = (trial.run.path, trial.result.key), hash(repr(trial.result) + status)
        if status == "running" or key not in self._listed or self._listed[key][0] != stamp:
            self._listed[key] = stamp, super().add(trial, status)
        return self._listed[key][1]

    def save(self, file: Path, content: bytes) -> None:
        """The page takes a new modification time for news, and must never read half a file."""
        if not file.exists() or file.read_bytes() != content:
            write_bytes(file, content)


def watch(
    runs: Sequence[Path],
    protocol: str | None,
    threshold: float | None,
    announce: Callable[[str], object],
) -> None:
    """Gives `announce` the page's address, and keeps the page current until interrupted."""
    with TemporaryDirectory(prefix="claw-view-") as folder:
        report, state = WatchedReport(runs, Path(folder), protocol, threshold), _state(runs)
        report.write()
        # Other users of this machine, and pages of other sites, can reach loopback too.
        secret = secrets.token_urlsafe(16)
        app = flask.Flask(__name__, static_folder=folder, static_url_path=f"/{secret}")
        server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Quiet)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            announce(f"http://127.0.0.1:{server.server_port}/{secret}/index.html")
            _keep_current(report, state)
        finally:
            server.shutdown()


def _keep_current(report: ReportWriter, state: list[int | None]) -> None:
    took = 0.0
    while True:
        time.sleep(max(_PAUSE_SECONDS, took * _PAUSE_PER_SECOND_OF_WORK))
        earlier, state, started = state, _state(report.runs), time.monotonic()
        if None in state or state != earlier:
            report.write()
        took = time.monotonic() - started


def _state(runs: Sequence[Path]) -> list[int | None]:
    """None for a run that is going on, and otherwise when its folder last changed."""
    present = [path for path in map(run_path, runs) if path.exists()]
    return [None if is_in_use(path) else path.stat().st_mtime_ns for path in present]


class _Quiet(WSGIRequestHandler):
    def log_request(self, *_: object) -> None:
        """The page asks every second, which would fill the terminal."""
