"""`claw report`: leaderboards and breakdowns."""

import sys
from argparse import ArgumentParser, Namespace

from pytest_claw.cli import reading_runs
from pytest_claw.errors import InputError
from pytest_claw.reporting.figures.report import build_report
from pytest_claw.reporting.tables.report import SECTIONS, blocks
from pytest_claw.reporting.tables.report_csv import section_csv
from pytest_claw.reporting.text import printable

DEFAULT_SECTIONS = [name for name in SECTIONS if name != "matrix"]


def add_arguments(parser: ArgumentParser) -> None:
    reading_runs.add_runs(parser)
    reading_runs.add_scoring(parser)
    reading_runs.add_format(parser, "csv")
    parser.add_argument(
        "--section",
        action="append",
        choices=SECTIONS,
        help="repeatable (default: all but the matrix; for CSV, the leaderboard)",
    )
    parser.add_argument(
        "--top", type=int, default=10, metavar="N", help="tasks and items to list (default: 10)"
    )


def run(args: Namespace) -> int:
    if args.format == "csv" and len(args.section or ()) > 1:
        raise InputError("A CSV file holds one table. Give one --section.")
    if args.top < 1:
        raise InputError("--top must be 1 or more.")
    sections = args.section or DEFAULT_SECTIONS
    report = build_report(reading_runs.runs_of(args), args.protocol, args.threshold)
    if args.format == "csv":
        reading_runs.emit(section_csv(report, sections[0]))
        for note in report["notes"]:
            print(printable(note), file=sys.stderr)
    else:
        reading_runs.show(args.format, report, blocks(report, sections, args.top))
    return 0
