"""A real server's process: its command, its environment, and an end that leaves nothing behind."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.gateway.real.service import Place
from pytest_claw.models.keys import redact
from pytest_claw.task.placeholders import without_variables

_INHERITED = ("HOME", "LANG", "LC_ALL", "LOGNAME", "SHELL", "TMPDIR", "TZ", "USER")
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".php", ".jar")
_PLACEHOLDER = re.compile(r"\$\{(\w+|\$)\}")
_OF_AN_INSTANCE = ("dir", "data", "today", "port")
_LOG_BYTES, _LOG_CHARACTERS = 20_000, 3000
_PADDING = re.compile(r"^ {20,}| +$", re.MULTILINE)
"""The Python SDKs log in columns, whose spaces would crowd out the cause of a crash."""
_GRACE_SECONDS = 2
# A watcher waits on a pipe that only we hold open, and then kills the server's process group.
# So the server and its children end even if we are killed.
_WATCHED = 'exec 3<"$0"; (trap "" TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'


class Command:
    """A command with its scripts found, since it runs in a private folder and not the project's."""

    def __init__(
        self, written: str | Sequence[str], env: Mapping[str, object], folders: Sequence[Path]
    ) -> None:
        """`folders` are the task's and those above it."""
        self._folders = folders
        self.code: list[Path] = []
        programs = [Path(sys.executable).parent, *(f / "node_modules/.bin" for f in folders)]
        path = [*(str(each) for each in programs if each.is_dir()), *os.get_exec_path()]
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.env["PATH"] = os.pathsep.join(path)
        self.env |= {name: with_variables(_text(v), folders[0]) for name, v in env.items()}
        try:
            words = shlex.split(written) if isinstance(written, str) else written
        except ValueError as error:
            raise InputError(f"the command {written!r} cannot be read: {error}.") from None
        program, *arguments = (with_variables(word, folders[0]) for word in words)
        self.words = [self._program(program), *map(self._script, arguments)]
        if arguments[:1] == ["-m"] and arguments[1:]:
            self.find_module(arguments[1])

    @property
    def import_roots(self) -> list[Path]:
        return [Path(each) for each in self.env.get("PYTHONPATH", "").split(os.pathsep) if each]

    def find_module(self, name: str) -> None:
        """Lets Python import a module of the project's that is not installed."""
        stem = name.replace(".", "/")
        for root in (each for folder in self._folders for each in (folder, folder / "src")):
            files = (root / f"{stem}{end}" for end in (".py", "/__main__.py", "/__init__.py"))
            if file := next(filter(Path.is_file, files), None):
                self.env.setdefault("PYTHONPATH", str(root))
                self.code.append(file)
                return

    def _program(self, word: str) -> str:
        if "/" in (word := with_values(word, {})):
            word = self._nearest(word)
        if not (found := shutil.which(word, path=self.env["PATH"])):
            raise InputError(f"there is no program {word!r} to run. Install it.")
        return str(Path(found).absolute())

    def _script(self, word: str) -> str:
        """Only code is looked up. A database of the project's must never stand in for the copy."""
        plain = with_values(word, {})
        found = self._nearest(plain) if word.endswith(_SCRIPTS) else plain
        return word if found == plain else without_variables(found)

    def _nearest(self, word: str) -> str:
        file = next(filter(Path.is_file, (folder / word for folder in self._folders)), None)
        if file and word.endswith(_SCRIPTS):
            self.code.append(file.resolve())
        return str(file or word)


class ServerProcess:
    """One instance of a command. Whoever starts `arguments` must give them a new session."""

    def __init__(self, command: Command, place: Place, resources: ExitStack) -> None:
        self._resources = resources
        self.folder, self.port = place.folder, _free_port()
        self._values = {**place.values, "port": str(self.port)}
        self.log = resources.enter_context((place.scratch / "log").open("w"))
        os.mkfifo(pipe := place.scratch / "pipe")
        resources.callback(os.close, os.open(pipe, os.O_RDWR))
        self.arguments = ["/bin/sh", "-c", _WATCHED, str(pipe), *map(self.fill, command.words)]
        self.env = {name: self.fill(value) for name, value in command.env.items()}

    def fill(self, text: str) -> str:
        return with_values(text, self._values)

    def listen(self, seconds: float) -> None:
        """Starts a server that takes `${port}`, and waits until it listens there."""
        process = subprocess.Popen(
            self.arguments,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            start_new_session=True,
        )
        self._resources.callback(_stop, process)
        deadline = time.monotonic() + seconds
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("localhost", self.port), seconds):
                return
            if time.monotonic() > deadline:
                raise TimeoutError(f"it did not listen on ${{port}} within {seconds:g} s")
            time.sleep(0.05)
        raise ConnectionError(f"it exited with {process.returncode}")

    def log_size(self) -> int:
        return Path(self.log.name).stat().st_size

    def last_output(self, start: int = 0) -> str:
        """The end of the server's log, to follow an error's message."""
        with suppress(OSError), Path(self.log.name).open("rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - _LOG_BYTES, start))
            if text := _PADDING.sub("", redact(log.read().decode(errors="replace"))).strip():
                return f" Its last output:\n{text[-_LOG_CHARACTERS:]}"
        return ""


def with_variables(text: str, here: Path) -> str:
    """Fills in `${here}` and environment variables. An instance's own placeholders stay."""

    def value(found: re.Match[str]) -> str:
        if found[1] in (*_OF_AN_INSTANCE, "$"):
            return found[0]
        if found[1] != "here" and found[1] not in os.environ:
            known = ", ".join(f"${{{name}}}" for name in (*_OF_AN_INSTANCE, "here"))
            raise InputError(f"{found[0]} is neither a variable that is set nor one of {known}.")
        return without_variables(str(here) if found[1] == "here" else os.environ[found[1]])

    return _PLACEHOLDER.sub(value, text)


def with_values(text: str, values: Mapping[str, str]) -> str:
    """The last step, after `with_variables`: fills in an instance's placeholders and `${$}`."""
    known = {**values, "$": "$"}
    return _PLACEHOLDER.sub(lambda found: known.get(found[1], found[0]), text)


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _free_port() -> int:
    """A port that stays ours until the server takes it, so that two trials never share one.

    A connection that we close first keeps the port in TIME_WAIT. The system then gives it to no
    one else, but a server can bind it, since servers set SO_REUSEADDR.
    """
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(server.getsockname()):
            server.accept()[0].close()
        return int(server.getsockname()[1])


def _stop(process: subprocess.Popen[bytes]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(OSError, subprocess.TimeoutExpired):
            if process.poll() is None:
                os.killpg(process.pid, number)
            process.wait(_GRACE_SECONDS)
