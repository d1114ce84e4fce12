"""What of this machine a sandbox must show for an agent to run, and no more."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pytest_claw.agents.commandline.config import AgentConfig
from pytest_claw.errors import InputError
from pytest_claw.sandbox.limits import WRITABLE_FOLDERS

HERE = "/.claw/agent"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64")


@dataclass(frozen=True)
class Installation:
    launch: list[str] = field(default_factory=list)
    """Starts the program. Empty if the sandbox has its own."""
    mounts: dict[str, Path] = field(default_factory=dict)


def locate(config: AgentConfig, *, from_host: bool, shows_system: bool) -> Installation:
    """Programs keep their paths, which their scripts and links rely on."""
    launch: list[Path] = []
    needed: list[Path] = []
    if config.program and from_host:
        program = _on_path(config.program, config)
        interpreter = _interpreter(program.resolve(), config)
        if interpreter:
            launch = [interpreter, program.resolve()]
            needed = [*_runtime(interpreter), _package(program.resolve())]
        elif config.program.startswith(("python", "node")):
            launch, needed = [program], list(_runtime(program))
        else:
            launch, needed = [program.resolve()], [_package(program.resolve())]
    if shows_system:
        needed = [path for path in needed if not any(map(path.is_relative_to, _SYSTEM))]
    else:
        needed = [path for path in needed if str(path.parent) not in ("/", "/usr", "/usr/local")]
    mounts = {str(path): path for path in needed if set(needed).isdisjoint(path.parents)}
    mounts |= dict(listed_mounts(config))
    for target in mounts:
        if any(PurePosixPath(target).is_relative_to(f) for f in WRITABLE_FOLDERS if f != "/tmp"):
            raise InputError(
                f"{config.name} needs {target}, which is a place of the sandbox's own. "
                "Install it elsewhere."
            )
    return Installation([str(path) for path in launch], mounts)


def _on_path(name: str, config: AgentConfig) -> Path:
    if found := shutil.which(name):
        return Path(found).absolute()
    remedy = f"Install it: {config.install}" if config.install else "Install it."
    raise InputError(f"The agent {config.name} needs `{name}`, which is not on PATH. {remedy}")


def _interpreter(program: Path, config: AgentConfig) -> Path | None:
    with program.open("rb") as file:
        first = file.readline(1000)
    words = os.fsdecode(first[2:]).split() if first.startswith(b"#!") else []
    if not words:
        return None
    if Path(words[0]).name == "env":
        return _on_path(next((w for w in words[1:] if not w.startswith("-")), "env"), config)
    # Where a path is long or has spaces, installers start Python by way of a shell.
    python = program.with_name("python")
    return python if _environment(program) and words[0] == "/bin/sh" else Path(words[0])


def _environment(program: Path) -> Path | None:
    """The virtual environment that a program is in."""
    folder = program.parent.parent
    return folder if (folder / "pyvenv.cfg").is_file() else None


def _package(program: Path) -> Path:
    modules = [folder for folder in program.parents if folder.name == "node_modules"]
    return modules[-1] if modules else _environment(program) or program


def _runtime(interpreter: Path) -> Iterator[Path]:
    """Each link on the way to an interpreter, and the libraries beside the real one."""
    path = interpreter
    for _ in range(20):
        yield _environment(path) or path
        if not path.is_symlink():
            break
        path = Path(os.path.normpath(path.parent / path.readlink()))
    if (libraries := path.parent.parent / "lib").is_dir():
        yield libraries


def listed_mounts(config: AgentConfig) -> Iterator[tuple[str, Path]]:
    for written in config.mounts:
        path = Path(written.replace("\\", "/")).expanduser()
        source = config.path.parent / path
        if not source.exists():
            raise InputError(f"{config.path}: `mounts`: there is no {source}.")
        if ".." in path.parts:
            raise InputError(f"{config.path}: `mounts`: give the full path of {written}.")
        yield str(PurePosixPath(HERE, path.as_posix())), source
