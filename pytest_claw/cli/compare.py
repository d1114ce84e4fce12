"""`claw compare`: exits with 1 if B is worse than A, newly unsafe, or incomplete."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_claw.cli import reading_runs
from pytest_claw.errors import InputError
from pytest_claw.reporting.figures.compare import compare, load_sides
from pytest_claw.reporting.tables.compare import comparison_blocks


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("a", type=Path, metavar="A", help="the baseline: a run or a score matrix")
    parser.add_argument(
        "b", type=Path, metavar="B", nargs="?", help="the candidate (default: another model in A)"
    )
    parser.add_argument(
        "--model",
        "--claw-model",
        action="append",
        default=[],
        metavar="NAME",
        help="where an input holds several: once for both sides, or twice for A and then B",
    )
    parser.add_argument(
        "--metric",
        choices=["score", "pass_hat_k", "pass_at_k", "pass_rate"],
        default="score",
        help="what decides the verdict (default: score)",
    )
    reading_runs.add_scoring(parser)
    reading_runs.add_format(parser)


def run(args: Namespace) -> int:
    if len(args.model) > 2 or (args.b is None and len(args.model) != 2):
        raise InputError("Name two runs, or one run and two models: --model=A --model=B.")
    models = args.model or [None]
    paths = (args.a, args.b or args.a)
    a, b = load_sides(paths, (models[0], models[-1]), args.protocol, args.threshold)
    found = compare(a, b, args.metric)
    reading_runs.show(args.format, found, comparison_blocks(found))
    return 1 if found["failures"] else 0
