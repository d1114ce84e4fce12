"""The CPU time of a run with its journal, and with `Journal.append` doing nothing.

    python -m benchmarks.journal_cost [--trials=100] [--turns=30] [--repeats=3]

The model answers at once and the tool is a cheap one, so the journal's share is at its largest.
"""

import argparse
import re
import resource
from statistics import median

from benchmarks.spending import Provider, project

WITHOUT_JOURNAL = """
from pytest_claw.runs.journal import Journal

Journal.append = lambda self, events: None
"""
TIMED = """
import time
from pytest_claw.runs.journal import Journal

spent = []

def timed(method):
    def call(*arguments):
        began = time.thread_time()
        method(*arguments)
        spent.append(time.thread_time() - began)
    return call

Journal.append, Journal.save_recording = timed(Journal.append), timed(Journal.save_recording)

def pytest_terminal_summary():
    print(f"inside the journal: {sum(spent):.2f} s of {time.process_time():.2f} s")
"""
"""Two runs differ by more than the journal costs on a busy machine, so this times it directly."""


def cpu_seconds(options, conftest):
    def of_children():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with project(Provider(options), conftest) as run:
        before = of_children()
        row, _, output = run("--claw-model=m", "--claw-out=run", f"--claw-trials={options.trials}")
        assert row["passed"] == options.trials
        print(*re.findall("inside the journal.*\n", output), end="")
        return of_children() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--turns", type=int, default=30)
    parser.add_argument("--repeats", type=int, default=3)
    parser.set_defaults(latency=0, backoff=1, workers=0)
    options = parser.parse_args()
    pairs = []
    for _ in range(options.repeats):
        pairs.append((cpu_seconds(options, TIMED), cpu_seconds(options, WITHOUT_JOURNAL)))
        print("{:.2f} s with the journal, {:.2f} s without".format(*pairs[-1]))
    print(f"median share of throughput lost: {median(1 - off / on for on, off in pairs):.1%}")


if __name__ == "__main__":
    main()
