"""`claw view`: an HTML report that opens from disk, or that follows a run as it goes."""

import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_claw.cli import reading_runs
from pytest_claw.cli.output_folder import default_folder, writing_folder
from pytest_claw.reporting.html.report import ReportWriter


def add_arguments(parser: ArgumentParser) -> None:
    reading_runs.add_runs(parser)
    reading_runs.add_scoring(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--out", type=Path, metavar="DIR", help="(default: RUN/report, or .claw/report for several)"
    )
    where.add_argument(
        "--watch", action="store_true", help="serve it on this machine, and follow the run"
    )
    parser.add_argument("--open", action="store_true", help="also open it in the browser")


def run(args: Namespace) -> int:
    runs = reading_runs.runs_of(args)

    def announce(message: str, address: str) -> None:
        reading_runs.say(message)
        if args.open:
            webbrowser.open(address)

    if args.watch:
        from pytest_claw.reporting.html.watch import watch  # It imports Flask.

        scoring = args.protocol, args.threshold
        watch(runs, *scoring, lambda url: announce(f"Open {url} (Ctrl-C stops watching)", url))
        return 0
    folder = args.out or default_folder(runs, "report")
    with writing_folder(folder) as scratch:
        ReportWriter(runs, scratch, args.protocol, args.threshold).write()
    page = (folder / "index.html").resolve()
    announce(f"Open {page}", page.as_uri())
    return 0
