"""The `claw` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from pytest_claw.errors import ClawError

COMMANDS = {
    "init": "Write a starter project into the current folder.",
    "new": "Scaffold a task, or a service from an OpenAPI file.",
    "doctor": "Check that this machine can run trials.",
    "check": "Test the tasks' graders, with no model.",
    "play": "Act as the agent yourself, then have the attempt graded.",
    "report": "Print leaderboards and breakdowns of runs.",
    "show": "Print one trial: its conversation and its rubric.",
    "view": "Write a run's HTML report.",
    "compare": "Tell whether one run is better or worse than another.",
    "analyze": "Run the papers' analyses on runs.",
    "export": "Write trajectories as ATIF, or results as flat rows.",
    "merge": "Join the shards of a run.",
    "fetch": "Add the videos and other fixtures that a checkout of Claw-Eval lacks.",
    "release": "Build, freeze and verify a benchmark release.",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="claw", description="Everything around a run. To run trials, use pytest."
    )
    if "--version" in words:  # Looking it up is slow.
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=version("pytest-claw"))
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported, which keeps the others' libraries out.
        if words[:1] == [name]:
            import_module(f"{__name__}.{name}").add_arguments(subparser)
    args = parser.parse_args(words)
    try:
        status: int = import_module(f"{__name__}.{args.command}").run(args)
    except ClawError as error:
        print(f"claw {args.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status
