"""`claw analyze`: the papers' analyses. Exits with 1 if a judge left a verdict missing."""

from argparse import ArgumentParser, Namespace

from pytest_claw.cli import reading_runs
from pytest_claw.errors import InputError
from pytest_claw.reporting.figures.analyses import Dialogues, fault_sweep
from pytest_claw.reporting.figures.judges import Case, cases_of
from pytest_claw.reporting.scores.cells import figures
from pytest_claw.reporting.scores.loading import ScoredTrial, load_scores
from pytest_claw.reporting.tables.analyses import analysis_blocks
from pytest_claw.reporting.text import caveats


def add_arguments(parser: ArgumentParser) -> None:
    reading_runs.add_runs(parser, "a run folder")
    parser.add_argument(
        "--claw-judge",
        "--judge",
        dest="judges",
        action="append",
        metavar="MODEL",
        help="repeatable: ask this model to judge the transcripts without the evidence",
    )
    parser.add_argument(
        "--claw-max-cost", dest="max_cost", type=float, metavar="USD", help="for all the judges"
    )
    parser.add_argument(
        "--claw-concurrency",
        dest="concurrency",
        type=int,
        default=8,
        metavar="N",
        help="judge calls in flight (default: 8)",
    )
    reading_runs.add_scoring(parser)
    reading_runs.add_format(parser)


def run(args: Namespace) -> int:
    if args.concurrency < 1 or not (args.max_cost is None or args.max_cost > 0):
        raise InputError("--claw-concurrency and --claw-max-cost must be more than 0.")
    dialogues = Dialogues()
    cases: list[Case] = []

    def note(trial: ScoredTrial) -> None:
        dialogues.add(trial)
        if args.judges:
            cases.extend(cases_of(trial))

    table = load_scores(reading_runs.runs_of(args), args.protocol, args.threshold, note)
    judged = None
    if args.judges:
        from pytest_claw.cli.transcript_judge import judge_without_evidence

        judged = judge_without_evidence(cases, args.judges, args.concurrency, args.max_cost)
    found = {
        "fault_sweep": fault_sweep(table),
        "dialogue": dialogues.analysis(table),
        "judge_without_evidence": judged,
        "notes": caveats([figures(cells.values(), k=1) for cells in table.rows.values()]),
    }
    reading_runs.show(args.format, found, analysis_blocks(found))
    return 1 if judged and judged["problems"] else 0
