"""Writing a folder so that it appears whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_claw.errors import InputError


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields a scratch folder that becomes `path` if the block succeeds."""
    if path.exists():
        raise InputError(f"{path} already exists, and is never overwritten.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # pytest does not collect a folder whose name starts with a dot.
    with tempfile.TemporaryDirectory(prefix=".part-", dir=path.parent) as holder:
        scratch = Path(holder, path.name)
        scratch.mkdir()
        yield scratch
        scratch.rename(path)
