"""`claw report`: leaderboards and breakdowns."""

import sys
from argparse import ArgumentParser, Namespace

from pytest_claw.errors import InputError
from pytest_claw.reporting import command
from pytest_claw.reporting.report import build_report
from pytest_claw.reporting.report_csv import section_csv
from pytest_claw.reporting.sections import blocks
from pytest_claw.reporting.text import printable

USUAL = ["leaderboard", "efficiency", "breakdowns", "discrimination", "missed"]


def add_arguments(parser: ArgumentParser) -> None:
    command.add_runs(parser)
    command.add_scoring(parser)
    command.add_format(parser, "csv")
    parser.add_argument(
        "--section",
        action="append",
        choices=[*USUAL, "matrix"],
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
    report = build_report(command.runs_of(args), args.protocol, args.threshold)
    if args.format == "csv":
        command.emit(section_csv(report, (args.section or USUAL)[0]))
        for note in report["notes"]:
            print(printable(note), file=sys.stderr)
    else:
        command.show(args.format, report, blocks(report, args.section or USUAL, args.top))
    return 0
