"""The inputs, options and output that the commands which read runs share."""

import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.files import encode_json
from pytest_claw.protocols import PROTOCOLS
from pytest_claw.reporting.tables.document import Block, as_latex, as_markdown, for_terminal
from pytest_claw.reporting.text import printable

RUNS = Path(".claw/runs")


def add_runs(parser: ArgumentParser, what: str = "a run folder or a score matrix") -> None:
    parser.add_argument(
        "runs", nargs="*", type=Path, metavar="RUN", help=f"{what} (default: the newest run)"
    )


def add_scoring(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--claw-protocol",
        "--protocol",
        dest="protocol",
        choices=PROTOCOLS,
        help="score under this protocol (default: the run's own; claw-eval for a matrix)",
    )
    parser.add_argument(
        "--claw-threshold",
        "--threshold",
        dest="threshold",
        type=float,
        metavar="T",
        help="the score from 0 to 1 at which a trial passes",
    )


def add_format(parser: ArgumentParser, *more: str) -> None:
    formats = ["text", "markdown", "latex", *more, "json"]
    parser.add_argument("--format", choices=formats, default="text", help="(default: text)")
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="--format=json"
    )


def runs_of(args: Namespace) -> list[Path]:
    if args.runs:
        return list(args.runs)
    # pytest keeps runs in its root folder, which may be above this one.
    for folder in (Path(), *Path.cwd().parents):
        if manifests := list((folder / RUNS).glob("*/run.json")):
            return [max(manifests, key=lambda file: (file.stat().st_mtime, file)).parent]
    raise InputError(f"There is no run under {RUNS}. Run pytest first, or name a run folder.")


def show(style: str, data: Any, blocks: Iterable[Block]) -> None:
    if style == "json":
        emit(encode_json(data, indent=2).decode() + "\n")
    elif style == "text":
        say(*for_terminal(blocks, shutil.get_terminal_size((120, 24)).columns).split("\n"))
    else:
        emit({"markdown": as_markdown, "latex": as_latex}[style](blocks) + "\n")


def say(*lines: str) -> None:
    emit("".join(f"{printable(line)}\n" for line in lines), sys.stdout.encoding)


def emit(content: str, encoding: str = "utf-8") -> None:
    """Writes to standard output, by default in UTF-8 whatever the locale, as files need."""
    try:
        sys.stdout.buffer.write(content.encode(encoding, "backslashreplace"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader, such as `head`, closed the pipe. Python would flush again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
