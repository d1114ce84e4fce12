"""`claw doctor`: reports what works on this machine, and how to install the rest."""

import json
import platform
import uuid
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from textwrap import indent

from pytest_claw.cli.model_checks import Check, check_model
from pytest_claw.errors import ClawError
from pytest_claw.extras import install_commands
from pytest_claw.media.programs import CHINESE_FONT, CHROMIUM, describe_missing
from pytest_claw.models.config import load_config
from pytest_claw.published.harness_config import resolve_model
from pytest_claw.sandbox.protocol import Backend, SandboxSpec
from pytest_claw.sandbox.select import choose_backend

_PROGRAMS = ("python3", "git", "ffmpeg", "pdftoppm", CHROMIUM)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--claw-sandbox", default="auto", metavar="NAME", help="auto (the default), bwrap or docker"
    )
    parser.add_argument(
        "--claw-model",
        action="append",
        default=[],
        metavar="MODEL",
        help="also try this model's key, tools, context and vision, for a few cents",
    )
    parser.add_argument("--json", action="store_true", help="print the checks as JSON")


def run(args: Namespace) -> int:
    names = ("pytest-claw", "pytest", "pytest-xdist", "litellm")
    versions = [f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in names)]
    checks = [
        Check("ok", "versions", ", ".join(versions)),
        *_sandbox(args.claw_sandbox),
        *_models(args.claw_model),
        *_extras(),
    ]
    if args.json:
        print(json.dumps([check._asdict() for check in checks], indent=2))
    else:
        width = max(len(check.subject) for check in checks) + 2
        for status, subject, detail in checks:
            print(f"{status:7}{subject:{width}}{indent(detail, ' ' * (7 + width)).lstrip()}")
    return int(any(check.status == "FAIL" for check in checks))


def _sandbox(name: str) -> Iterator[Check]:
    try:
        backend = choose_backend(name)
        # This gets Docker's image ready, and looks for all of them in one sandbox.
        backend.missing_programs(_PROGRAMS, None)
        with closing(backend.start(SandboxSpec(uuid.uuid4().hex))) as sandbox:
            result = sandbox.run("touch file")
        if result.exit_code:
            raise ClawError(f"{backend.name} cannot write to its workspace: {result.stderr}")
        yield Check("ok", "sandbox", f"{backend.name} starts and runs commands")
        yield from _programs(backend)
    except ClawError as error:
        yield Check("FAIL", "sandbox", str(error))


def _programs(backend: Backend) -> Iterator[Check]:
    for program in (*_PROGRAMS, CHINESE_FONT):
        lacking = describe_missing(backend, None, (program,))
        yield Check("absent" if lacking else "ok", program, lacking or "in the sandbox")


def _models(names: list[str]) -> Iterator[Check]:
    file = Path("claw.yaml")
    try:
        config = load_config(file)
        specs = [resolve_model(config, name, "agent") for name in names]
    except ClawError as error:
        yield Check("FAIL", "models", str(error))
        return
    if file.exists():
        yield Check("ok", "claw.yaml", "is valid")
    for spec in specs:
        yield from check_model(spec)


def _extras() -> Iterator[Check]:
    for extra, command in install_commands().items():
        yield Check("absent" if command else "ok", f"extra {extra}", command or "installed")
