"""`claw release`: the options of each stage, from demand signals to a frozen benchmark."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from pytest_claw.cli import reading_runs, release_stages
from pytest_claw.errors import InputError
from pytest_claw.protocols import PROTOCOLS
from pytest_claw.schemas import parse_date

_SUMMARIES = {
    "collect": "Save a dated snapshot of demand signals.",
    "cluster": "Group a snapshot's signals into families and workflow patterns.",
    "weigh": "Give each family its share of the demand.",
    "expand": "Have a model write candidate tasks.",
    "screen": "Drop the candidates that are unsound, or tell no models apart.",
    "select": "Choose the tasks that best tell models apart.",
    "accept": "Turn candidates that you have read into task folders.",
    "freeze": "Write a dated release, with a hash of each file.",
    "verify": "Check that a release is as it was frozen.",
}


def add_arguments(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="stage", required=True, metavar="STAGE")
    declarers = (_collect, _cluster, _weigh, _expand, _screen, _select, _accept, _freeze, _verify)
    for (name, summary), declare in zip(_SUMMARIES.items(), declarers, strict=True):
        stage = subparsers.add_parser(name, help=summary, description=summary)
        declare(stage)
        stage.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: Namespace) -> int:
    try:
        outcome: release_stages.StageOutput = getattr(release_stages, args.stage)(args)
    except OSError as error:
        raise InputError(f"{error.filename or 'A file'}: {error.strerror or error}.") from None
    reading_runs.show("json" if args.json else "text", outcome.data, outcome.blocks)
    return outcome.status


def _collect(stage: ArgumentParser) -> None:
    stage.add_argument("source", help="`clawhub`, or a CSV or JSON Lines file")
    _option(stage, "--top=N", _count, "keep the N weightiest (default: 500, or all of a file)")
    _option(stage, "--date=DATE", _date, "of the signals (default: today)", date.today())
    _option(stage, "--out=DIR", Path, "the snapshot (default: demand/DATE)")
    _option(stage, "--site=URL", str, "ClawHub's address", "https://clawhub.ai")
    for field in ("id", "name", "text", "weight"):
        _option(stage, f"--{field}=COLUMN", str, f"a file's column with each signal's {field}")


def _cluster(stage: ArgumentParser) -> None:
    _snapshot(stage)
    _option(stage, "--families=N", _count, "at most N (default: the square root, up to 22)")
    _option(stage, "--embedding-model=NAME", str, "a name on Hugging Face, or a folder")
    _option(stage, "--claw-model=MODEL", str, "a chat model that improves the labels")
    _budget(stage)
    _force(stage, "cluster anew, and lose any edits of patterns.yaml")


def _weigh(stage: ArgumentParser) -> None:
    _snapshot(stage)
    _option(stage, "--cap=SHARE", _share, "the most that one signal counts for (default: 0.02)")
    _option(stage, "--previous=DIR", Path, "for the drift (default: the last snapshot beside it)")
    _option(stage, "--suite=PATH", Path, "tasks to hold against the demand", action="append")
    _force(stage, "write weights.csv anew, and lose any edits")


def _expand(stage: ArgumentParser) -> None:
    _snapshot(stage)
    _option(stage, "--claw-model=MODEL", str, "the author", required=True)
    _option(
        stage,
        "--count=N",
        _count,
        "candidates in all, less those dropped",
        required=True,
    )
    _option(stage, "--repairs=N", _retries, "further tries for a faulty candidate (default: 2)", 2)
    _option(stage, "--jobs=N", _count, "candidates at a time (default: 4)", 4)
    _budget(stage)


def _screen(stage: ArgumentParser) -> None:
    _snapshot(stage)
    _option(
        stage,
        "--pilot=A,B,C",
        _names,
        "strongest first",
        required=True,
        action="extend",
    )
    _option(stage, "--claw-judge=MODEL", str, "the judge (default: that of claw.yaml)")
    _option(stage, "--claw-user=MODEL", str, "the simulated user of dialogue tasks")
    _option(stage, "--claw-trials=K", _count, "per pilot and round (default: 3)", 3)
    reading_runs.add_scoring(stage)
    _option(stage, "--jobs=N", _count, "candidates at a time (default: 2)", 2)
    _budget(stage)


def _select(stage: ArgumentParser) -> None:
    reading_runs.add_runs(stage)
    _option(stage, "--size=N", _count, "how many tasks", required=True)
    pilots = "the pilot models, the strongest first (default: all, as their scores rank them)"
    _option(stage, "--pilot=A,B,C", _names, pilots, action="extend")
    _option(stage, "--weights=FILE", Path, "hold each family near its share in this CSV file")
    _option(stage, "--tolerance=SHARE", _fraction, "how near (default: 0.05, or one task if more)")
    rule = "information (the default), or the paper's"
    _option(stage, "--objective=NAME", str, rule, "information", choices=["information", "paper"])
    reading_runs.add_scoring(stage)
    _option(stage, "--out=FILE", Path, "save the result, for accept and freeze")


def _accept(stage: ArgumentParser) -> None:
    _snapshot(stage)
    stage.add_argument("names", nargs="*", metavar="CANDIDATE")
    _option(stage, "--selection=FILE", Path, "also the candidates that this selection names")
    _option(stage, "--into=DIR", Path, "where the task folders go (default: tasks)", Path("tasks"))
    _force(stage, "also those that screening has not kept")


def _freeze(stage: ArgumentParser) -> None:
    stage.add_argument("paths", nargs="*", type=Path, metavar="TASKS", help="(default: tasks)")
    _option(stage, "--selection=FILE", Path, "only the tasks that this selection names")
    _option(stage, "--signals=SNAPSHOT", Path, "copy these signals into the release")
    _option(stage, "--anchors=RELEASE", Path, "keep some tasks of this earlier release")
    _option(stage, "--anchor-count=N", _count, "how many (default: one for four new tasks)")
    recorded = "that the release runs by (default: as selected or screened)"
    _option(stage, "--claw-protocol=NAME", str, f"the protocol {recorded}", choices=PROTOCOLS)
    _option(stage, "--claw-threshold=T", _fraction, f"the threshold {recorded}")
    _option(stage, "--claw-trials=K", _count, "the trials of each task (default: the protocol's)")
    _option(stage, "--date=DATE", _date, "(default: today)", date.today())
    _option(stage, "--name=NAME", str, "(default: the date)")
    _option(stage, "--out=DIR", Path, "(default: releases/NAME)")


def _verify(stage: ArgumentParser) -> None:
    stage.add_argument("release", type=Path, metavar="RELEASE", help="its folder")


def _snapshot(stage: ArgumentParser) -> None:
    stage.add_argument("snapshot", type=Path, metavar="SNAPSHOT", help="such as demand/2026-04-06")


def _budget(stage: ArgumentParser) -> None:
    _option(stage, "--claw-max-cost=USD", _dollars, "stop once the models have cost this much")


def _force(stage: ArgumentParser, effect: str) -> None:
    stage.add_argument("--force", action="store_true", help=effect)


def _option(
    stage: ArgumentParser,
    usage: str,
    parse: Callable[[str], Any],
    about: str,
    default: Any = None,
    **more: Any,
) -> None:
    flag, metavar = usage.split("=")
    stage.add_argument(flag, type=parse, metavar=metavar, help=about, default=default, **more)


def _within(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"{text} is not from {low:g} to {high:,}")
        return value

    return number


_count, _retries = _within(int, 1, 100_000), _within(int, 0, 100)
_fraction, _share = _within(float, 0, 1), _within(float, 1e-6, 1)
_dollars = _within(float, 1e-6, 10**9)


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if not all(names):
        raise ArgumentTypeError("a name is empty (is a variable unset?)")
    return names


def _date(text: str) -> date:
    try:
        return parse_date(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
