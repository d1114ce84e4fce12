"""Runs pytest-claw and Inspect in turn on the same work, and prints the table of docs/speed.md.

python -m benchmarks.side_by_side [ROW ...]
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tabulate import tabulate

from benchmarks import installs
from benchmarks.measuring import described, load, machine, median
from benchmarks.workload import Work, project, run_inspect, run_ours
from tests.support.docker_engine import find_engine

PLAIN, SHELL, COLD = Work(), Work(tasks=100, shell=True), Work(tasks=1)
SLOW = Work(concurrency=256, latency=1)
DEFAULTS = Work(tasks=60, concurrency=None, latency=1)
HOSTED = Work(tasks=100)
LONG = Work(tasks=4, steps=79, result_bytes=10_000)
SHORT = Work(tasks=100, concurrency=64)


def _faster(ours, other):
    return (
        f"{other.seconds / ours.seconds:.1f}× as fast, {other.cpu / ours.cpu:.1f}× by CPU, "
        f"in {ours.megabytes / other.megabytes:.2f}× the memory"
    )


def _growth(ours, other):
    time, memory = ours.seconds / other.seconds, ours.megabytes / other.megabytes
    return f"{time:.1f}× the time, {memory:.2f}× the memory"


def _slower(ours, other):
    return f"{ours.seconds / other.seconds - 1:+.1%} in time"


@dataclass(frozen=True)
class Row:
    title: str
    ours: str
    other: str
    """These two are names in `sides`. Rows that share one share its runs."""
    difference: Callable = _faster


ROWS = {
    "defaults": Row(
        "180 trials, 1 s a call, both at their defaults", "defaults", "Inspect, defaults"
    ),
    "hosted": Row("300 trials through litellm, one process", "hosted", "Inspect, hosted"),
    "translated": Row("The same without the shortcut", "translated", "Inspect, hosted"),
    "long": Row("12 trials of 80 turns with 10 kB results", "long", "Inspect, long"),
    "short": Row("300 trials, 64 in flight", "short", "Inspect, short"),
    "plain": Row("900 trials, `NAME@URL`, one process", "plain", "Inspect, plain"),
    "litellm": Row("The same through litellm, `-n 2`", "litellm", "Inspect, plain"),
    "latency": Row("900 trials, 1 s a call, 256 in flight", "latency", "Inspect, latency"),
    "cold": Row("One task, three trials, cold start", "cold", "Inspect, cold"),
    "shell": Row("300 trials of six commands, bwrap", "bwrap", "Inspect, shell"),
    "docker": Row("The same in Docker", "docker", "Inspect, shell"),
    "more-trials": Row("9,000 trials of 300 tasks, against our 900", "30 each", "plain", _growth),
    "more-tasks": Row("9,000 trials of 3,000 tasks, likewise", "3,000 tasks", "plain", _growth),
    "unrelated": Row(
        "An unrelated test, against our dependencies alone",
        "with the plugin",
        "with its dependencies",
        _slower,
    ),
    "unrelated-bare": Row(
        "The same, against pytest alone", "with the plugin", "pytest alone", _slower
    ),
}


def sides(venvs, args):
    """How to run each side once, and how many times to."""

    def ours(work, *options, **more):
        return lambda: run_ours(venvs.ours, work, *options, **more)

    def inspect(work):
        return lambda: run_inspect(venvs.inspect, work)

    def unrelated(name):
        return partial(_unrelated, venvs, name), 20 * args.repeats

    return {
        "defaults": (ours(DEFAULTS), args.repeats),
        "Inspect, defaults": (inspect(DEFAULTS), args.long_repeats),
        "hosted": (ours(HOSTED, litellm=True), args.repeats),
        # A setting that only litellm reads leaves every call to it.
        "translated": (ours(HOSTED, litellm=True, variables={"SSL_VERIFY": "True"}), args.repeats),
        "Inspect, hosted": (inspect(HOSTED), args.long_repeats),
        "long": (ours(LONG), args.repeats),
        "Inspect, long": (inspect(LONG), args.long_repeats),
        "short": (ours(SHORT), args.repeats),
        "Inspect, short": (inspect(SHORT), args.long_repeats),
        "plain": (ours(PLAIN), args.repeats),
        "litellm": (ours(PLAIN, "-n2", litellm=True), args.repeats),
        "Inspect, plain": (inspect(PLAIN), args.long_repeats),
        "latency": (ours(SLOW), args.long_repeats),
        "Inspect, latency": (inspect(SLOW), args.long_repeats),
        "cold": (ours(COLD), 3 * args.repeats),
        "Inspect, cold": (inspect(COLD), 3 * args.repeats),
        "bwrap": (ours(SHELL, "--claw-sandbox=bwrap"), args.repeats),
        "docker": (partial(_in_docker, venvs), 1),
        "Inspect, shell": (inspect(SHELL), args.long_repeats),
        "30 each": (ours(Work(trials_per_task=30)), args.long_repeats),
        "3,000 tasks": (ours(Work(tasks=3000)), args.long_repeats),
        "with the plugin": unrelated("ours"),
        "with its dependencies": unrelated("our_dependencies"),
        "pytest alone": unrelated("pytest_alone"),
    }


def _in_docker(venvs):
    variables = find_engine().environment
    return run_ours(venvs.ours, SHELL, "--claw-sandbox=docker", variables=variables)


def _unrelated(venvs, name):
    with project({"pytest.ini": "[pytest]", "test_sum.py": "def test_sum(): assert 1 + 1"}) as at:
        return getattr(venvs, name).run(at, "pytest", sample_memory=False)


def measure_all(rows, venvs, args):
    """Each side's costs. The sides take turns, so that a change of load meets them alike."""
    wanted = {name for row in rows for name in (row.ours, row.other)}
    known = sides(venvs, args)
    chosen = {name: side for name, side in known.items() if name in wanted}
    # So that nobody is timed while pytest compiles its plugins, or the disk cache fills.
    for name in ("cold", "Inspect, cold")[: 1 + any("Inspect" in name for name in wanted)]:
        known[name][0]()
    costs = defaultdict(list)
    for round_number in range(max(repeats for _, repeats in chosen.values())):
        for name, (run, repeats) in chosen.items():
            if round_number < repeats:
                costs[name].append(run())
                print(f"{name}: {described(costs[name][-1:])}, load {load()}", file=sys.stderr)
    return costs


def table(rows, costs):
    lines = []
    for row in rows:
        ours, other = costs[row.ours], costs[row.other]
        difference = row.difference(median(ours), median(other))
        lines.append([row.title, described(ours), described(other), difference])
    headers = ["Work", "pytest-claw", "Inspect, or as named", "Difference"]
    return tabulate(lines, headers, "github")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--repeats", type=int, default=3, help="more for rows under a second")
    parser.add_argument("--long-repeats", type=int, default=2, help="for runs of 30 s or more")
    installs.add_arguments(parser)
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}. Choose from {', '.join(ROWS)}.")
    rows = [ROWS[name] for name in args.rows or ROWS]
    if ROWS["docker"] in rows and isinstance(reason := find_engine(), str):
        print(f"The Docker row is left out: {reason}.", file=sys.stderr)
        rows.remove(ROWS["docker"])
    if rows:
        before = load()
        costs = measure_all(rows, installs.Installs(args), args)
        print(f"{table(rows, costs)}\n\n{machine()}. Load: {before} before, {load()} after.")


if __name__ == "__main__":
    main()
