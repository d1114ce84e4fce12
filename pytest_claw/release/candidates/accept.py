"""Turning candidates that a person has read into task folders."""

from collections.abc import Sequence
from pathlib import Path

from pytest_claw.errors import InputError, suggest
from pytest_claw.release.candidates.candidate import Candidate, candidate_file, read_candidates
from pytest_claw.release.candidates.screening_record import STAYING, screening_records
from pytest_claw.release.folders import new_folder
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.task.contents import list_files


def accept(snapshot: SignalsFolder, names: Sequence[str], into: Path, *, force: bool) -> list[Path]:
    """Writes candidates as task folders, after checking all. An identical folder is kept."""
    candidates = read_candidates(snapshot)
    for name in names:
        if name not in candidates:
            raise InputError(f"There is no candidate {name!r}. {suggest(name, candidates)}")
        try:
            candidates[name].task()
        except InputError as error:
            raise InputError(f"{candidate_file(snapshot, name)}: {error}") from None
        if not force and (objection := _objection(snapshot, candidates[name])):
            raise InputError(f"{name} {objection}. Screen it again, or accept it with --force.")
        if (into / name).exists() and not _holds(into / name, candidates[name]):
            raise InputError(f"{into / name} holds another task. Move it, or use --into=DIR.")
    for name in (name for name in names if not (into / name).exists()):
        with new_folder(into / name) as folder:
            for path, content in candidates[name].files.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content.encode())
    return [into / name for name in names]


def _objection(snapshot: SignalsFolder, candidate: Candidate) -> str | None:
    if (record := screening_records(snapshot).get(candidate.name)) is None:
        return "has not been screened"
    if record.get("hash") != candidate.hash:
        return "has changed since it was screened"
    return None if record.get("verdict") in STAYING else f"was dropped as {record.get('verdict')}"


def _holds(folder: Path, candidate: Candidate) -> bool:
    paths = {name: folder / name for name in list_files(folder)}
    found = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
    return found == {name: content.encode() for name, content in candidate.files.items()}
