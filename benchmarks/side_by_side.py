"""Runs pytest-claw and Inspect in turn on the same work, and prints the table of docs/speed.md.

python -m benchmarks.side_by_side [ROW ...]
"""

import argparse
import math
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from tabulate import tabulate

from benchmarks import installs
from benchmarks.measuring import described, load, machine, median
from benchmarks.workload import Work, project, run_inspect, run_ours
from tests.support.docker_engine import find_engine

PLAIN, SHELL, COLD = Work(), Work(tasks=100, shell=True), Work(tasks=1)
SLOW = Work(concurrency=256, latency=1)
FLOOR = math.ceil(SLOW.trials / SLOW.concurrency) * (SLOW.steps + 2) * SLOW.latency


@dataclass(frozen=True)
class Target:
    text: str
    figure: Callable
    """Of our cost and the other side's."""
    unit: str
    least: float = -math.inf
    most: float = math.inf

    def verdict(self, ours, other):
        figure = self.figure(ours, other)
        met = "met" if self.least <= figure <= self.most else "**missed**"
        return f"{self.unit.format(figure)}: {met}" if self.text else self.unit.format(figure)


def _faster(times=None):
    text = f"{times}× as fast" if times else ""
    return Target(text, lambda ours, other: other.seconds / ours.seconds, "{:.1f}×", times or 0)


def _memory(text, most):
    return Target(text, lambda ours, other: ours.megabytes / other.megabytes, "{:.2f}×", most=most)


def _slower(text=""):
    return Target(text, lambda ours, other: ours.seconds / other.seconds - 1, "{:+.1%}", most=0.05)


@dataclass(frozen=True)
class Row:
    title: str
    ours: str
    other: str
    """These two are names in `sides`. Rows that share one share its runs."""
    targets: list[Target] = field(default_factory=list)


_GROWTH = [
    Target("11× the time", lambda ours, other: ours.seconds / other.seconds, "{:.1f}×", most=11),
    _memory("2× the memory", 2),
]
ROWS = {
    "plain": Row(
        "900 trials, `NAME@URL`, one process",
        "plain",
        "Inspect, plain",
        [_faster(4), _memory("half the memory", 0.5)],
    ),
    "litellm": Row("The same through litellm, `-n 2`", "litellm", "Inspect, plain", [_faster(2)]),
    "latency": Row(
        "900 trials, 1 s a call, 256 in flight",
        "latency",
        "Inspect, latency",
        [
            Target(
                f"within 15% of the {FLOOR} s floor",
                lambda ours, other: ours.seconds / FLOOR - 1,
                "{:+.1%}",
                most=0.15,
            ),
            _faster(2),
        ],
    ),
    "cold": Row("One task, three trials, cold start", "cold", "Inspect, cold", [_faster(4)]),
    "shell": Row("300 trials of six commands, bwrap", "bwrap", "Inspect, shell", [_faster(2)]),
    "docker": Row("The same in Docker", "docker", "Inspect, shell", [_faster()]),
    "more-trials": Row("9,000 trials of 300 tasks, against our 900", "30 each", "plain", _GROWTH),
    "more-tasks": Row("9,000 trials of 3,000 tasks, likewise", "3,000 tasks", "plain", _GROWTH),
    "unrelated": Row(
        "An unrelated test, against our dependencies alone",
        "with the plugin",
        "with its dependencies",
        [_slower("under 5% slower")],
    ),
    "unrelated-bare": Row(
        "The same, against pytest alone", "with the plugin", "pytest alone", [_slower()]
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
        targets = "; ".join(target.text for target in row.targets) or "none"
        verdicts = "; ".join(each.verdict(median(ours), median(other)) for each in row.targets)
        lines.append([row.title, described(ours), described(other), targets, verdicts])
    headers = ["Work", "pytest-claw", "Inspect, or as named", "Target", "Result"]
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
