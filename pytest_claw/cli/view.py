"""`claw view`: an HTML report that opens from disk."""

import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_claw.cli import reading_runs
from pytest_claw.cli.output_folder import default_folder, writing_folder
from pytest_claw.reporting.html.report import write_view


def add_arguments(parser: ArgumentParser) -> None:
    reading_runs.add_runs(parser)
    reading_runs.add_scoring(parser)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="(default: RUN/report, or .claw/report for several)"
    )
    parser.add_argument("--open", action="store_true", help="also open it in the browser")


def run(args: Namespace) -> int:
    runs = reading_runs.runs_of(args)
    folder = args.out or default_folder(runs, "report")
    with writing_folder(folder) as scratch:
        write_view(runs, scratch, args.protocol, args.threshold)
    page = (folder / "index.html").resolve()
    reading_runs.say(f"Open {page}")
    if args.open:
        webbrowser.open(page.as_uri())
    return 0
