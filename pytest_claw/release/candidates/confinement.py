"""Runs a candidate's code, which nobody has read yet, where it can reach nothing.

The whole of pytest runs in an outer sandbox, and the trials' own sandboxes start inside that.
Each candidate gets a new one, so it cannot touch another's results either.
"""

import json
import os
import shlex
import site
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.files import read_data, write_json
from pytest_claw.locations import BUNDLED, PACKAGE
from pytest_claw.release.candidates import leak_run
from pytest_claw.release.candidates.candidate import Candidate
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.sandbox.protocol import CommandResult, SandboxSpec
from pytest_claw.sandbox.select import choose_backend
from pytest_claw.task.contents import fingerprint
from pytest_claw.user_code import helpers_of

CHECK_SECONDS = 900
_CHECK = ("pytest_claw.cli", "check", "--strict", "--json")
_WORKSPACE = ("workspace/", "generate.py")
_MAX_OUTPUT = 4 * 2**20
_ONLY_OUR_PLUGIN = ("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", "PYTEST_PLUGINS=pytest_claw.plugin")
_SOUND_TASK = {
    "probe/task.yaml": b"prompt: Nothing.",
    "probe/solution.py": b"def solve(env): return ''",
    "probe/grader.py": b"from pytest_claw import rubric\n@rubric\n"
    b"def runs(sandbox): assert sandbox.run(':').exit_code == 0",
}


class NoResult(Exception):
    """The candidate hung, or left no readable result."""


class Confinement:
    def __init__(self, signals: SignalsFolder) -> None:
        try:
            self._backend = choose_backend("bwrap")
        except InputError as error:
            raise InputError(f"Generated code runs only under bubblewrap. {error}") from None
        self._signals = signals
        self._python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
        user_site = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
        self._libraries = [Path(folder) for folder in (*user_site, *site.getsitepackages())]
        self._services = {
            f"services/{name}": file
            for service in own_services()
            for name, file in ({service.name: service} | helpers_of(service)).items()
        }
        self._try_a_sound_task()

    def _try_a_sound_task(self) -> None:
        """Raises InputError if it fails, so that no candidate is blamed for this machine."""
        probe = self._run(["-m", "pytest", "-q", "--claw-trials=1"], _SOUND_TASK, {}, CHECK_SECONDS)
        if probe.exit_code != 0:
            raise InputError(
                "A sound task fails inside the sandbox for generated code. Python and its packages "
                "must be readable by all users. The run ended with:\n"
                + (probe.stdout + probe.stderr).strip()[-1000:]
            )

    def key(self, candidate: Candidate, *more: Any) -> str:
        """A cache key, which changes with anything that can change the candidate's results."""
        bundled = {file.name: file for file in (BUNDLED / "services").glob("*.py")}
        return fingerprint(
            [candidate.hash, version("pytest-claw"), *more], bundled | self._services
        )

    def problems(self, candidate: Candidate) -> list[str]:
        """What `claw check --strict` finds, or else any leak of the answer. It is cached."""
        saved = self._signals.cache(f"{self.key(candidate, _CHECK)}.json")
        try:
            candidate.task()
            if not saved.exists():
                found = _problems_in(self.run(candidate, _CHECK, CHECK_SECONDS), candidate.name)
                if not found and any(name.startswith(_WORKSPACE) for name in candidate.files):
                    report = self.run(candidate, [leak_run.__name__], CHECK_SECONDS)
                    found = _problems_in(report, candidate.name)
                write_json(saved, found)
        except (InputError, NoResult) as error:
            return [str(error)]
        return list(read_data(saved))

    def run(
        self,
        candidate: Candidate,
        module: Sequence[str],
        seconds: float,
        files: Mapping[str, bytes] | None = None,
        mounts: Mapping[str, Path] | None = None,
    ) -> Any:
        """The JSON that `python -m` prints, in a project whose only task is the candidate."""
        project = {f"tasks/{candidate.name}/{n}": t.encode() for n, t in candidate.files.items()}
        project |= {name: file.read_bytes() for name, file in self._services.items()}
        result = self._run(["-m", *module], {**project, **(files or {})}, mounts or {}, seconds)
        if result.timed_out:
            raise NoResult(f"It did not end within {seconds:g} seconds.")
        try:
            # The candidate's own printing may come first, and ours starts on a line of its own.
            return json.loads(result.stdout[result.stdout.rfind("\n{") + 1 :])
        except (ValueError, RecursionError):
            raise NoResult(f"It gave no result: {result.stderr.strip()[-2000:]}") from None

    def _run(
        self,
        arguments: Sequence[str],
        files: Mapping[str, bytes],
        mounts: Mapping[str, Path],
        seconds: float,
    ) -> CommandResult:
        # A checkout holds more than the package, so only these two parts of it are shown.
        shown = [self._python, *Path(sys.base_prefix).resolve().glob("lib*"), *self._libraries]
        shown += [PACKAGE, BUNDLED / "services"]
        spec = SandboxSpec(
            run_id="release",
            mounts={str(path): path for path in _outermost(shown)} | dict(mounts),
            private=[Path.cwd(), self._signals.folder, BUNDLED / "tasks"],
            nested=True,
        )
        path = os.pathsep.join(map(str, [*self._libraries, PACKAGE.parent]))
        command = shlex.join(
            ["env", f"PYTHONPATH={path}", *_ONLY_OUR_PLUGIN, str(self._python), *arguments]
        )
        with closing(self._backend.start(spec)) as sandbox:
            for name, content in files.items():
                sandbox.write_bytes(f"/workspace/{name}", content)
            return sandbox.run(command, timeout=seconds, max_output=_MAX_OUTPUT)


def _problems_in(report: Any, name: str) -> list[str]:
    match report:
        case {"error": str(message)}:
            return [message]
        case {"tasks": dict(tasks)}:
            match tasks.get(name):
                case {"faults": list(problems)}:
                    return [str(problem) for problem in problems]
    raise NoResult("`claw check` gave no verdict.")


def own_services() -> list[Path]:
    """The project's own services, which candidates may use beside the bundled ones."""
    return sorted(Path("services").resolve().glob("[a-zA-Z]*.py"))


def _outermost(paths: Sequence[Path]) -> list[Path]:
    """The paths that exist, and are not inside /usr or inside another of them."""
    holders = {Path("/usr"), *paths}
    return [path for path in paths if path.exists() and holders.isdisjoint(path.parents)]
