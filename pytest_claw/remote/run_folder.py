"""A remote worker's run folder: a temporary one, whose files go to the controller."""

import json
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.images import ImageStore
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.files import encode_json, link_or_copy, replacing
from pytest_claw.folder_removal import remove_at_exit
from pytest_claw.remote.file_server import CHUNK_BYTES, Key, Piece, is_same_file
from pytest_claw.runs.folder import RunFolder, TrialFolder
from pytest_claw.runs.journal import RECORDING, Journal
from pytest_claw.runs.manifest import TaskEntry
from pytest_claw.runs.result import TrialKey, TrialResult


class RemoteRunFolder(RunFolder):
    def __init__(self, ask: Callable[..., Any], home: Path) -> None:
        """`home` is the real run folder, as the controller's user would write it."""
        super().__init__(Path(tempfile.mkdtemp(prefix="claw-worker-")))
        self._removal = remove_at_exit(self.path)
        self.ask = ask
        self.home = home
        self.tasks: Mapping[str, TaskEntry] = {}
        self.images: _Images = _Images(self)
        self._shared: set[str] = set()
        self._sharing = threading.Lock()
        self._fetching = threading.Lock()

    def trial(self, key: TrialKey) -> "_RemoteTrialFolder":
        return _RemoteTrialFolder(super().trial(key).path, key, self)

    def release(self, key: TrialKey) -> None:
        shutil.rmtree(self.trial(key).path, ignore_errors=True)

    def close(self) -> None:
        self._removal.communicate()

    def share(self, *names: str) -> None:
        """Sends these and all new pictures, unless the controller has them."""
        # Held until they have arrived, since another trial may refer to the same files.
        with self._sharing:
            pictures = set(self.images.unsent)
            new = sorted(n for n in {*names, *pictures} - self._shared if (self.path / n).exists())
            if new:
                self.send(None, self.path, self.ask("lacks", new))
            self._shared.update(new)
            self.images.unsent -= pictures

    def send(self, key: Key | None, folder: Path, names: Iterable[str]) -> None:
        """Sends files in order. Small ones travel together, and each chunk awaits the last."""
        batch: list[Piece] = []
        size = 0
        for piece in (each for name in names for each in _pieces(key, folder, name)):
            if size + len(piece[3]) > CHUNK_BYTES:
                self.ask("write", batch)
                batch, size = [], 0
            batch.append(piece)
            size += len(piece[3])
        if batch:
            self.ask("write", batch)

    def fetch(self, key: Key | None, folder: Path, name: str) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as scratch, scratch.open("wb") as file:
            while file.write(self.ask("read", key, name, file.tell())) == CHUNK_BYTES:
                pass

    def fetch_shared(self, name: str) -> Path:
        with self._fetching:
            if not (self.path / name).exists():
                self.fetch(None, self.path, name)
        return self.path / name


def _pieces(key: Key | None, folder: Path, name: str) -> Iterator[Piece]:
    with (folder / name).open("rb") as file:
        last = False
        while not last:
            offset, content = file.tell(), file.read(CHUNK_BYTES)
            last = len(content) < CHUNK_BYTES
            yield key, name, offset, content, last


class _Images(ImageStore):
    def __init__(self, run: RemoteRunFolder) -> None:
        super().__init__(run.path / "images")
        self.unsent: set[str] = set()
        self._run = run

    def add(self, image: bytes) -> str:
        # Sent later, so that the network's time is not taken from the agent's.
        name = super().add(image)
        self.unsent.add(f"images/{name}")
        return name

    def read(self, name: str) -> bytes:
        return self._run.fetch_shared(f"images/{Path(name).name}").read_bytes()


class _RemoteTrialFolder(TrialFolder):
    """Each save returns once the controller has written it."""

    def __init__(self, path: Path, key: TrialKey, run: RemoteRunFolder) -> None:
        super().__init__(path)
        self._key = (*key,)
        self._task = key.task
        self._run = run

    @property
    def location(self) -> str:
        return str(self._run.home / self.path.relative_to(self._run.path))

    def save_evidence(self, trace: TraceRecord, audit: AuditLog) -> None:
        super().save_evidence(trace, audit)
        self._share()
        if (self.path / RECORDING).exists():
            self._send(RECORDING)
        if is_same_file(self.snapshot, self._run.path / self._workspace):
            self._run.ask("keep_untouched", self._key)
            self._send("audit.json", "trace.json")
        else:
            self._send("snapshot.tar", "audit.json", "trace.json")

    def open_journal(self) -> Journal:
        self.path.mkdir(parents=True, exist_ok=True)
        return Journal(self.path, partial(self._run.ask, "append_to_journal", self._key))

    def discard_evidence(self) -> None:
        with suppress(OSError):
            self._run.ask("discard_evidence", self._key)

    def evidence(self) -> tuple[TraceRecord, AuditLog] | None:
        # Also in a new run, where a lost worker may have begun the trial.
        if not self.path.exists():
            self.path.mkdir(parents=True)
            for name, untouched in self._run.ask("files", self._key).items():
                if untouched:
                    link_or_copy(self._run.fetch_shared(self._workspace), self.snapshot)
                else:
                    self._run.fetch(self._key, self.path, name)
        return super().evidence()

    def save_unfinished(self, trace: TraceRecord) -> None:
        super().save_unfinished(trace)
        self._share()
        self._send("unfinished.json")

    def save_result(self, result: TrialResult) -> None:
        self._share()
        for file in filter(Path.exists, (self.judge_log, self.own_state)):
            self._send(file.name)
        self._run.ask("save_result", encode_json(result.to_json()))

    def result(self) -> TrialResult | None:
        saved = self._run.ask("result", self._key)
        return TrialResult.from_json(json.loads(saved)) if saved else None

    @property
    def _workspace(self) -> str:
        return self._run.tasks[self._task].workspace_file

    def _share(self) -> None:
        self._run.share(self._workspace, self._run.tasks[self._task].grader_file)

    def _send(self, *names: str) -> None:
        self._run.send(self._key, self.path, names)
