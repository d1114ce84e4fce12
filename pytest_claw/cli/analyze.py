"""`claw analyze`: the papers' analyses. Exits with 1 if a judge left a verdict missing."""

from argparse import ArgumentParser, Namespace

from pytest_claw.errors import InputError
from pytest_claw.reporting import command
from pytest_claw.reporting.analyses import Dialogues, fault_sweep
from pytest_claw.reporting.analyses_text import analysis_blocks
from pytest_claw.reporting.cells import figures
from pytest_claw.reporting.judges import Case, cases_of
from pytest_claw.reporting.matrix import Trial, load_scores
from pytest_claw.reporting.text import caveats


def add_arguments(parser: ArgumentParser) -> None:
    command.add_runs(parser, "a run folder")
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
    command.add_scoring(parser)
    command.add_format(parser)


def run(args: Namespace) -> int:
    if args.concurrency < 1 or not (args.max_cost is None or args.max_cost > 0):
        raise InputError("--claw-concurrency and --claw-max-cost must be more than 0.")
    dialogues = Dialogues()
    cases: list[Case] = []

    def note(trial: Trial) -> None:
        dialogues.add(trial)
        if args.judges:
            cases.extend(cases_of(trial))

    table = load_scores(command.runs_of(args), args.protocol, args.threshold, note)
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
    command.show(args.format, found, analysis_blocks(found))
    return 1 if judged and judged["problems"] else 0
