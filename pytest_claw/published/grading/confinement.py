"""Moves the programs that a grader starts, such as ffmpeg on the agent's video, into a sandbox."""

import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pytest_claw.grading.views import GraderSandbox

MAX_VIDEO_SECONDS = 600
"""Graders sample four frames per second of whatever length the agent's file claims to have."""

_current: ContextVar["_Confinement"] = ContextVar("confinement")


class _Confinement:
    def __init__(self, sandbox: GraderSandbox, resources: ExitStack) -> None:
        self._sandbox = sandbox
        self._resources = resources
        self._sent: set[Path] = set()

    @cached_property
    def folder(self) -> Path:
        """The folder for the grader's temporary files. Only these are copied in and out."""
        return Path(self._resources.enter_context(tempfile.TemporaryDirectory(prefix="claw-")))

    def run(self, arguments: Sequence[Any], text: bool) -> subprocess.CompletedProcess[Any]:
        words = [str(argument) for argument in arguments]
        inside = {word: f"/tmp/{Path(word).name}" for word in words if self._is_temporary(word)}
        outputs = [word for word in inside if not Path(word).stat().st_size]
        for word in inside.keys() - outputs:
            if Path(word) not in self._sent:
                self._sandbox.write_bytes(inside[word], Path(word).read_bytes())
                self._sent.add(Path(word))
        result = self._sandbox.run(shlex.join(inside.get(word, word) for word in words))
        for word in outputs:
            with suppress(OSError):
                Path(word).write_bytes(self._sandbox.read_bytes(inside[word]))
        if "format=duration" in words and _seconds(result.stdout) > MAX_VIDEO_SECONDS:
            raise ValueError(f"The video is longer than the limit of {MAX_VIDEO_SECONDS} seconds")
        streams = [each if text else each.encode() for each in (result.stdout, result.stderr)]
        return subprocess.CompletedProcess(words, result.exit_code, *streams)

    def _is_temporary(self, word: str) -> bool:
        return Path(word).parent == self.folder and Path(word).is_file()


def _seconds(output: str) -> float:
    try:
        return float(output)
    except ValueError:
        return 0


def _run(
    arguments: Sequence[Any], *, text: bool = False, check: bool = False, **ignored: Any
) -> subprocess.CompletedProcess[Any]:
    words = ["bash", "-c", arguments] if isinstance(arguments, str) else arguments
    completed = _current.get().run(words, text)
    if check:
        completed.check_returncode()
    return completed


def _temporary_file(*arguments: Any, **options: Any) -> Any:
    options["dir"] = _current.get().folder
    return tempfile.NamedTemporaryFile(*arguments, **options)


def confine(namespace: dict[str, Any]) -> None:
    """Replaces `subprocess` and `tempfile` in a grader's globals with sandboxed versions."""
    if namespace.get("subprocess") is not subprocess:
        return
    harmless = ("PIPE", "STDOUT", "DEVNULL", "CalledProcessError", "TimeoutExpired")
    kept = {name: getattr(subprocess, name) for name in harmless}
    namespace["subprocess"] = SimpleNamespace(run=_run, **kept)
    if "tempfile" in namespace:
        namespace["tempfile"] = SimpleNamespace(NamedTemporaryFile=_temporary_file)


@contextmanager
def running_programs_in(sandbox: GraderSandbox) -> Iterator[None]:
    with ExitStack() as resources:
        resources.callback(_current.reset, _current.set(_Confinement(sandbox, resources)))
        yield
