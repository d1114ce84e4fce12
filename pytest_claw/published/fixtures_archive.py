"""Downloads the archive that has Claw-Eval's videos, and adds what a checkout lacks from it."""

import hashlib
import os
import re
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import requests

from pytest_claw.errors import InputError
from pytest_claw.files import COPY_BYTES, read_text, replacing

_HUB = "https://huggingface.co"
_DATASET = re.compile(r"huggingface\.co/(datasets/[\w.-]+/[\w.-]*\w)")
_ARCHIVE = re.compile(r"`([\w/-]+\.tar\.gz)`")
_SECONDS = 60


def address_in(readme: Path) -> str:
    text = read_text(readme)
    dataset, archive = _DATASET.search(text), _ARCHIVE.search(text)
    if not (dataset and archive):
        raise InputError(f"{readme} names no archive of fixtures on Hugging Face.")
    hub = os.environ.get("HF_ENDPOINT", _HUB).rstrip("/")
    return f"{hub}/{dataset[1]}/resolve/main/{archive[1]}"


def download(url: str, file: Path) -> None:
    """Checks the content against the SHA-256 that the hub gives with its redirect to the file."""
    digest = hashlib.sha256()
    try:
        with requests.get(url, stream=True, timeout=_SECONDS) as reply, file.open("wb") as saved:
            reply.raise_for_status()
            tags = [each.headers.get("X-Linked-Etag", "") for each in (*reply.history, reply)]
            if not (expected := re.search(r"[0-9a-f]{64}", " ".join(tags))):
                raise InputError(f"{url} comes with no checksum. Download it, and give --archive.")
            for chunk in reply.iter_content(COPY_BYTES):
                digest.update(chunk)
                saved.write(chunk)
    except OSError as error:
        raise InputError(f"{url} could not be downloaded: {error}") from None
    if digest.hexdigest() != expected[0]:
        raise InputError(f"{url} does not match its checksum, so nothing was unpacked. Try again.")


def add_missing(archive: Path, tasks: Path) -> list[Path]:
    """Writes only plain files, only into a task's `fixtures/`, and never over another file."""
    added = []
    try:
        with tarfile.open(archive) as tar:
            wanted = list(_missing(tar, tasks))
            folders = {part for member in tar for part in PurePosixPath(member.name).parts[:1]}
            if folders.isdisjoint(task.name for task in tasks.iterdir()):
                raise InputError(f"The archive {archive} has no folder of a task in {tasks}.")
            needed = sum(member.size for member, _ in wanted)
            if needed > shutil.disk_usage(tasks).free:
                raise InputError(f"{tasks} has no room for {needed / 1e9:,.1f} GB of fixtures.")
            for member, target in wanted:
                # A link is read from the archive, and never from this machine.
                if source := tar.extractfile(member):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with replacing(target) as partial, partial.open("wb") as file:
                        shutil.copyfileobj(source, file, COPY_BYTES)
                    added.append(target)
    except (OSError, EOFError, KeyError, RecursionError, tarfile.TarError, zlib.error) as error:
        raise InputError(f"The archive {archive} cannot be unpacked: {error}") from None
    return added


def _missing(tar: tarfile.TarFile, tasks: Path) -> Iterator[tuple[tarfile.TarInfo, Path]]:
    for member in tar:
        path = PurePosixPath(member.name)
        if path.is_absolute() or ".." in path.parts or "\\" in member.name:
            raise InputError(f"The archive has the unsafe path {member.name!r}. Nothing was added.")
        if member.isdir() or path.parts[1:2] != ("fixtures",) or len(path.parts) < 3:
            continue
        task, target = tasks / path.parts[0], tasks / path
        inside = target.resolve().is_relative_to(task.resolve())
        if (task / "task.yaml").is_file() and inside and not os.path.lexists(target):
            yield member, target
