"""A dated folder of signals, in which each later stage leaves its files."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from typing_extensions import TypedDict

from pytest_claw.errors import InputError
from pytest_claw.files import encode_json, read_data, write_bytes, write_json
from pytest_claw.release.signals import Signal, read_signals
from pytest_claw.schemas import conform, parse_date


class _About(TypedDict):
    date: str


@dataclass(frozen=True)
class SignalsFolder:
    folder: Path

    @property
    def about_file(self) -> Path:
        return self.folder / "snapshot.json"

    @property
    def signals_file(self) -> Path:
        return self.folder / "signals.jsonl"

    @property
    def patterns_file(self) -> Path:
        return self.folder / "patterns.yaml"

    @property
    def weights_file(self) -> Path:
        return self.folder / "weights.csv"

    @property
    def candidates_folder(self) -> Path:
        return self.folder / "candidates"

    @property
    def screening_file(self) -> Path:
        return self.folder / "screening.json"

    @property
    def pilot_file(self) -> Path:
        return self.folder / "pilot.csv"

    def cache(self, name: str) -> Path:
        """A path in the cache folder, which is safe to delete and which Git ignores."""
        folder = self.folder / ".cache"
        folder.mkdir(parents=True, exist_ok=True)
        write_bytes(folder / ".gitignore", b"*\n")
        return folder / name

    def needs(self, file: Path, stage: str) -> Path:
        if not file.is_file():
            raise InputError(f"{file} does not exist. `claw release {stage}` writes it.")
        return file

    def signals(self) -> list[Signal]:
        return read_signals(self.needs(self.signals_file, "collect"))[0]

    def day(self) -> date:
        about = conform(read_data(self.needs(self.about_file, "collect")), _About, self.about_file)
        try:
            return parse_date(about["date"])
        except ValueError as error:
            raise InputError(f"{self.about_file}: {error}") from None

    def previous(self) -> "SignalsFolder | None":
        """The newest earlier snapshot in the folder that holds this one."""
        day = self.day()
        beside = self.folder.resolve().parent.glob(f"*/{self.signals_file.name}")
        others = [SignalsFolder(file.parent) for file in sorted(beside)]
        earlier = [other for other in others if other.about_file.is_file() and other.day() < day]
        return max(earlier, key=SignalsFolder.day, default=None)

    def refuse_overwrite(self) -> None:
        if self.signals_file.exists():
            raise InputError(f"{self.folder} already holds a snapshot. Choose another --out=DIR.")

    def save(self, signals: Sequence[Signal], source: str, day: date) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_json(self.about_file, {"date": day.isoformat(), "source": source}, indent=2)
        # Last, since its presence marks the snapshot as complete.
        write_bytes(self.signals_file, b"".join(encode_json(vars(s)) + b"\n" for s in signals))
