"""Pictures are stored once per run, named by their content."""

import hashlib
from pathlib import Path

from pytest_claw.files import write_bytes


class ImageStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, image: bytes) -> str:
        """Stores a PNG or a JPEG, and returns its name."""
        suffix = ".png" if image.startswith(b"\x89PNG") else ".jpg"
        name = hashlib.sha256(image).hexdigest()[:32] + suffix
        if not (self.folder / name).exists():
            self.folder.mkdir(exist_ok=True)
            write_bytes(self.folder / name, image)
        return name

    def read(self, name: str) -> bytes:
        return (self.folder / Path(name).name).read_bytes()
