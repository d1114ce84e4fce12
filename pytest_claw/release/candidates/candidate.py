"""A generated task. Until it is accepted it is one YAML file, which pytest never imports."""

import re
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Required

from pytest_claw.errors import InputError
from pytest_claw.files import read_data
from pytest_claw.release.editable import write_yaml
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.schemas import Closed, conform
from pytest_claw.task.contents import fingerprint
from pytest_claw.task.definition import MAX_DEFINITION_BYTES, Task, parse_task

MAX_FILES = 200
MAX_BYTES = 2 * 2**20
MAX_TURNS = 50
MAX_SECONDS = 600

_REQUIRED = ("task.yaml", "grader.py", "solution.py")
_PART = r"(?!\.+(?:/|$)|\.git(?:/|$)|__pycache__)[\w.][\w .()+,@=-]{0,60}"
_PATH = re.compile(rf"generate\.py|(?:workspace|data|hidden)(?:/{_PART}){{1,8}}")
# Each of these makes Python run other code than a reader sees.
_DISGUISE = re.compile(r"[\u202a-\u202e\u2066-\u2069]|^\s*#.*coding[:=](?!\s*utf-?8\b)", re.M)
_HEADER = """\
A model wrote this task from untrusted text. Read its Python files before you run
`claw release accept`: after that, pytest imports them with all your rights."""


class _CandidateFile(Closed, total=False):
    pattern: str
    written_by: str
    attempts: int
    files: Required[dict[str, str]]


@dataclass
class Candidate:
    name: str
    pattern: str = ""
    written_by: str = ""
    attempts: int = 0
    files: dict[str, str] = field(default_factory=dict)

    @property
    def hash(self) -> str:
        return fingerprint([self.name, sorted(self.files.items())], {})

    def save(self, snapshot: SignalsFolder) -> None:
        snapshot.candidates_folder.mkdir(exist_ok=True)
        content = {key: value for key, value in asdict(self).items() if key != "name"}
        write_yaml(candidate_file(snapshot, self.name), content, _HEADER)

    def definition(self) -> Any:
        """The content of task.yaml. Raises InputError if it cannot be read."""
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "task.yaml")
            file.write_bytes(self.files.get(file.name, "").encode())
            try:
                return read_data(file, MAX_DEFINITION_BYTES)
            except InputError as error:
                raise InputError(str(error).replace(str(file), file.name)) from None

    def task(self) -> Task:
        """Parses and checks the task without running its code. Raises InputError if invalid."""
        _check_files(self.files)
        task = parse_task(Path(self.name), self.definition())
        uses = task.services.values()
        if task.network or task.image or task.requires or any(use.options for use in uses):
            raise InputError("task.yaml: remove `network`, `image`, `requires` and `live`.")
        absent = [use.data for use in uses if use.data and use.data not in self.files]
        if absent and not ("generate.py" in self.files and all(map(_PATH.fullmatch, absent))):
            raise InputError("task.yaml: `services` names a data file that the task lacks.")
        if task.limits.turns > MAX_TURNS or task.limits.seconds > MAX_SECONDS:
            raise InputError(f"task.yaml: keep within {MAX_TURNS} turns and {MAX_SECONDS} seconds.")
        return task


def _check_files(files: dict[str, str]) -> None:
    if lacking := [name for name in _REQUIRED if name not in files]:
        raise InputError(f"The task has no {' and no '.join(lacking)}.")
    if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
        raise InputError(f"The task exceeds {MAX_FILES} files or {MAX_BYTES // 2**20} MiB.")
    for name, content in files.items():
        if name not in _REQUIRED and not _PATH.fullmatch(name):
            raise InputError(f"{name[:80]!r} is not a plain path in workspace/, data/ or hidden/.")
        if any(other.startswith(f"{name}/") for other in files):
            raise InputError(f"{name} is both a file and a folder.")
        if name.endswith(".py") and _DISGUISE.search(content):
            raise InputError(f"{name}: remove its coding line and any text direction marks.")
    for agent in ("solve", "wrong_"):
        if not re.search(rf"^(async )?def {agent}", files["solution.py"], re.M):
            raise InputError("solution.py needs `solve`, and at least one `wrong_*` agent.")


def candidate_file(snapshot: SignalsFolder, name: str) -> Path:
    return snapshot.candidates_folder / f"{name}.yaml"


def read_candidate(path: Path) -> Candidate:
    if not re.fullmatch(r"\w[\w.-]*", path.stem):
        raise InputError(f"{path}: rename it, using letters, digits, dashes and underscores.")
    data = conform(read_data(path), _CandidateFile, path)
    return Candidate(path.stem, **data)


def read_candidates(snapshot: SignalsFolder) -> dict[str, Candidate]:
    files = sorted(snapshot.candidates_folder.glob("[!.]*.yaml"))
    if not files:
        raise InputError(f"{snapshot.folder} has no candidates. `claw release expand` writes them.")
    return {file.stem: read_candidate(file) for file in files}
