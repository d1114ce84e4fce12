"""`claw play`: lets the user act as the agent."""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_claw.agents.registry import PLAYER, PLAYER_VARIABLE
from pytest_claw.cli import player
from pytest_claw.errors import InputError, suggest
from pytest_claw.formats import read_tasks
from pytest_claw.launcher import pytest_command, pytest_environment
from pytest_claw.locations import BUNDLED
from pytest_claw.runs.folder import RunFolder

_PASSED_ON = ("judge", "user", "variant", "error-rate", "sandbox")
_TIME_SCALE = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "task", metavar="TASK", help="a task's folder, or its name, as FOLDER.ID for a case"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object per line")
    parser.add_argument("--claw-out", type=Path, metavar="DIR", help="the run folder")
    for name in _PASSED_ON:
        parser.add_argument(f"--claw-{name}", dest=name, metavar="VALUE", help="as for pytest")


def run(args: Namespace) -> int:
    task = _pytest_argument(args.task)
    out = args.claw_out or Path(f".claw/runs/{time.strftime('%Y%m%d-%H%M%S')}-play-{os.getpid()}")
    arguments = [
        *(task, "-qs", "--no-header", f"--claw-out={out}"),
        *(f"--claw-agent={PLAYER}", "--claw-trials=1"),
        f"--claw-time-scale={_TIME_SCALE}",
        *(f"--claw-{name}={vars(args)[name]}" for name in _PASSED_ON if vars(args)[name]),
    ]
    # The player writes to our standard output even when pytest's own is kept off it.
    output = os.dup(sys.stdout.fileno())
    variables = {PLAYER_VARIABLE: str(output), player.JSON_VARIABLE: "1" * args.json}
    status = subprocess.call(
        pytest_command(arguments),
        env=pytest_environment(variables),
        stdout=sys.stderr if args.json else None,
        pass_fds=[output],
    )
    os.close(output)
    if args.json and status in (0, 1):
        folder = RunFolder(out)
        for result in folder.results(folder.manifest()):
            print(json.dumps({"result": result.to_json()}))
    return status


def _pytest_argument(wanted: str) -> str:
    """Selects one task: a folder, or one of its cases."""
    path = Path(wanted)
    stems = (path.with_name(path.name[:n]) for n, c in enumerate(path.name) if n and c == ".")
    places = (
        Path(root, each) for each in (path, *stems) for root in (".", "tasks", BUNDLED / "tasks")
    )
    folder = next((place for place in places if (place / "task.yaml").is_file()), None)
    if folder is None:
        raise InputError(f"{wanted} is not a task: it has no task.yaml.")
    tasks = read_tasks(folder.absolute())
    if not tasks[0].case and folder.name == path.name:
        return str(folder)
    if path.name not in (names := [task.name for task in tasks]):
        problem = "has cases, so name one" if folder.name == path.name else "is not a task"
        raise InputError(f"{wanted} {problem}. {suggest(path.name, names[:20])}")
    return f"{folder / 'task.yaml'}::{path.name}"
