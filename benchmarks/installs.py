"""The virtual environments that are measured, made with uv and kept between runs.

A developer's own has other pytest plugins and an editable install, which change the figures.
"""

import os
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path

from benchmarks.measuring import measure

PROJECT = Path(__file__).resolve().parent.parent
INSPECT = "inspect-ai==0.3.299"


def add_arguments(parser):
    kept = Path.home() / ".cache" / "pytest-claw-benchmarks"
    parser.add_argument("--venvs", type=Path, default=kept, metavar="DIR", help=f"default: {kept}")
    parser.add_argument(
        "--source", type=Path, default=PROJECT, metavar="DIR", help="the checkout to install"
    )


class Venv:
    def __init__(self, path):
        self.path = path
        if not path.exists():
            subprocess.run(["uv", "venv", "-q", f"--python={sys.executable}", path], check=True)

    def pip(self, *arguments):
        subprocess.run(["uv", "pip", *arguments, "-q", f"--python={self.path}"], check=True)
        return self

    def run(self, folder, program, *arguments, variables=None, expect=0, **options):
        """What one of its programs costs. If that fails, the benchmark ends with its output."""
        # Without the caller's keys, proxies and pytest options.
        environment = {name: os.environ[name] for name in ("PATH", "HOME")} | (variables or {})
        command = [self.path / "bin" / program, *arguments]
        with tempfile.TemporaryFile() as log:
            options |= {"stdout": log, "stderr": log, "stdin": subprocess.DEVNULL}
            try:
                return measure(command, expect=expect, cwd=folder, env=environment, **options)
            except subprocess.CalledProcessError as error:
                log.seek(0)
                sys.exit(f"{log.read()[-4000:].decode(errors='replace')}\n{error}")


class Installs:
    def __init__(self, args):
        self._folder, self.source = args.venvs.resolve(), args.source.resolve()

    @cached_property
    def ours(self):
        install = ["install", "--compile-bytecode", "--reinstall-package=pytest-claw"]
        return Venv(self._folder / "ours").pip(*install, self.source)

    @cached_property
    def inspect(self):
        install = ["install", "--compile-bytecode", INSPECT, "openai"]
        return Venv(self._folder / "inspect").pip(*install)

    @cached_property
    def our_dependencies(self):
        project = self.source / "pyproject.toml"
        return Venv(self._folder / "dependencies").pip("install", "-r", project)

    @cached_property
    def pytest_alone(self):
        return Venv(self._folder / "pytest").pip("install", "pytest")
