"""The folders that `claw view` and `claw export` write."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.reporting.scores.loading import run_path

_MARKER = ".claw-output"


def default_folder(runs: Sequence[Path], name: str) -> Path:
    only = run_path(runs[0]) if len(runs) == 1 else None
    return (only if only and (only / "run.json").is_file() else Path(".claw")) / name


@contextmanager
def writing_folder(folder: Path) -> Iterator[Path]:
    """Yields an empty folder, whose entries move to `folder` if the block succeeds.

    They replace what an earlier call wrote there, and never anything else.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        marker = folder / _MARKER
        ours = marker.read_text(encoding="utf-8").splitlines() if marker.exists() else []
        with tempfile.TemporaryDirectory(prefix=".part-", dir=folder) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            old.mkdir()
            yield new
            names = [entry.name for entry in new.iterdir()]
            for name in names:
                if (folder / name).exists() and name not in ours:
                    raise InputError(f"{folder / name} exists. Name another folder with --out=DIR.")
            marker.write_text("\n".join(sorted({*ours, *names})), encoding="utf-8")
            for name in names:
                if (folder / name).exists():
                    shutil.move(folder / name, old)
                (new / name).rename(folder / name)
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: {error.strerror}. Name another folder with --out=DIR."
        ) from None
