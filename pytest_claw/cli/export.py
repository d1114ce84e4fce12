"""`claw export`: trajectories as ATIF, and a flat row per trial and per rubric item."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_claw.cli import reading_runs
from pytest_claw.cli.output_folder import default_folder, writing_folder
from pytest_claw.errors import InputError
from pytest_claw.reporting.export.rows import export
from pytest_claw.reporting.scores.loading import run_path


def add_arguments(parser: ArgumentParser) -> None:
    reading_runs.add_runs(parser, "a run folder")
    parser.add_argument(
        "--format",
        action="append",
        choices=["atif", "csv", "jsonl"],
        help="repeatable (default: atif and csv)",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="(default: RUN/export, or .claw/export for several)"
    )


def run(args: Namespace) -> int:
    runs = reading_runs.runs_of(args)
    for path in map(run_path, runs):
        if not path.is_dir():
            raise InputError(f"{path} is not a run folder, and only those hold trials.")
    folder = args.out or default_folder(runs, "export")
    with writing_folder(folder) as scratch:
        written = export(runs, args.format or ["atif", "csv"], scratch)
        if not written:
            raise InputError("There is nothing to export: no trial has a result or a trace yet.")
    lines = [f"{folder / name}: {count:,}" for name, count in sorted(written.items())]
    reading_runs.say(*lines)
    return 0
