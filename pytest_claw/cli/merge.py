"""`claw merge`: the shards of a run, joined into one run folder."""

import json
import shlex
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_claw.cli import reading_runs
from pytest_claw.errors import InputError
from pytest_claw.reporting.figures.gate import check_can_gate, objections
from pytest_claw.reporting.figures.summary import summarise
from pytest_claw.reporting.tables.summary import summary_text
from pytest_claw.reporting.text import counted
from pytest_claw.runs.merging import holding, joined, merging


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "shards", nargs="+", type=Path, metavar="SHARD", help="a run made with --claw-shard"
    )
    parser.add_argument(
        "--claw-out", "--out", dest="out", required=True, type=Path, metavar="DIR",
        help="the new run folder",
    )  # fmt: skip
    parser.add_argument(
        "--claw-fail-under", "--fail-under", dest="minimum", type=float, metavar="P",
        help="gate the whole run on Pass^k (0 to 1), as pytest's option does",
    )  # fmt: skip
    parser.add_argument("--json", action="store_true", help="print summary.json")


def run(args: Namespace) -> int:
    """Exits with 1 if the merged run is incomplete, or fails the gate."""
    gated = args.minimum is not None
    if gated and not 0 <= args.minimum <= 1:
        raise InputError(f"--claw-fail-under: {args.minimum:g} is not a number from 0 to 1.")
    with holding(args.shards) as shards:
        manifest = joined(shards)
        if gated:
            check_can_gate(manifest)
        with merging(shards, args.out) as merged:
            summary = summarise(manifest, merged.results(manifest))
            merged.save_summary(summary)
            # The manifest goes last, so that a killed merge does not look like a run.
            merged.save_manifest(manifest)
    against = objections(summary, args.minimum) if gated else []
    folder = shlex.quote(str(args.out))
    lines = [
        f"Merged {counted(len(shards), 'shard')}: {counted(len(manifest.tasks), 'task')}, "
        f"{counted(len(manifest.plan), 'trial')}.\n",
        summary_text(summary, shutil.get_terminal_size().columns) + "\n",
        *[f"Gate failed: {'; '.join(against)}." if against else "Gate passed."] * gated,
        *[f"Finish the run:  pytest --claw-resume={folder}"] * (not summary["complete"]),
        f"Open the report: claw view {folder}",
    ]
    text = json.dumps(summary, indent=2) if args.json else "\n".join(lines)
    reading_runs.say(*text.splitlines())
    return int(bool(against) or not summary["complete"])
