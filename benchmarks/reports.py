"""Checks the reports' statistics by simulation, and times the reports on large runs.

From the project's root:  python -m benchmarks.reports [statistics|speed]
"""

import argparse
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from tabulate import tabulate

from tests.support.runs import task_entry, worked_trial, write_run, write_work
from tests.support.simulation import AGENTS, alarms, comparisons, coverage


def check_statistics(repeats):
    rows = [
        [name, tasks, *coverage(agent, tasks, repeats, seed).values()]
        for seed, (name, agent) in enumerate(AGENTS.items())
        for tasks in (10, 30, 60, 300)
    ]
    print(f"Coverage of the 95% intervals, in {repeats} simulations each")
    print(tabulate(rows, ["Agent", "Tasks", "Score", "Pass@3", "Pass^3"], floatfmt=".1%"))
    agent, rows = AGENTS["middling"], []
    for tasks in (10, 60, 300):
        for metric in ("score", "pass_hat_k"):
            equal = list(comparisons(agent, tasks, repeats, metric))
            different = fmean(change.verdict != "inconclusive" for change in equal)
            claimed = fmean(change.detectable for change in equal)
            handicap = _handicap(agent.truth()[metric], metric, claimed)
            worse = comparisons(agent, tasks, repeats // 4, metric, handicap, seed=1)
            found = fmean(change.verdict == "worse" for change in worse) if handicap < 1 else None
            rows.append([tasks, metric, different, claimed, found])
    print("\nComparisons: equal agents called different; a change of the stated size found")
    print(
        tabulate(rows, ["Tasks", "Metric", "False alarms", "Detectable", "Found"], floatfmt=".1%")
    )
    rows = [
        [tasks, metric, alarms(agent, tasks, repeats, metric)]
        + [alarms(AGENTS[name], tasks, repeats // 4, metric, 5) for name in ("strong", "middling")]
        for tasks in (5, 32, 100)
        for metric in ("score", "pass_hat_k")
    ]
    print("\nOn these tasks: an equal agent called worse; five broken tasks found")
    print(tabulate(rows, ["Tasks", "Metric", "Equal", "Strong", "Middling"], floatfmt=".1%"))


def _handicap(level, metric, fall):
    """The cut in the chance of a pass that lowers `metric` by `fall`."""
    if metric == "score":
        return fall / (level - 0.375)
    return 1 - max(1 - fall / level, 0) ** (1 / 3)


def write_large_run(path, trials):
    rng, tasks = random.Random(0), trials // 12 + 1
    keys = [
        (f"task_{t}", n, f"model-{m}") for t in range(tasks) for m in range(4) for n in (1, 2, 3)
    ]
    results = [worked_trial(task, n, rng.random() ** 0.3, model=model) for task, n, model in keys]
    entries = {
        f"task_{t}": task_entry(category=f"category-{t % 6}", family=f"family-{t % 10}")
        for t in range(tasks)
    }
    run = write_run(path, results, entries)
    for result in results:
        write_work(run, result)
    return len(results)


def timed(*arguments):
    """Wall and CPU seconds, the least of three runs."""
    times = []
    for _ in range(3):
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        command = [sys.executable, "-m", "pytest_claw.cli", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
        times.append((time.perf_counter() - started, cpu))
    return "{:.1f} s ({:.1f} s CPU)".format(*map(min, zip(*times, strict=True)))


def page_times(file):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        steps = {
            "page: open": (lambda: page.goto(file.as_uri()), ".estimate"),
            "page: heat map": (lambda: page.keyboard.press("2"), "a.cell"),
            "page: a trial": (
                lambda: page.locator("a.cell").first.dispatch_event("click"),
                ".item",
            ),
            "page: list of trials": (lambda: page.keyboard.press("4"), ".gist"),
            "page: search": (lambda: page.fill("input", "task_77 model-3"), "text=task_77"),
        }
        for name, (act, shown) in steps.items():
            started = time.perf_counter()
            act()
            page.wait_for_selector(shown)
            yield name, f"{time.perf_counter() - started:.2f} s"


def check_speed():
    columns = {}
    for size in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            run = Path(folder, "run")
            trials = write_large_run(run, size)
            times = {f"claw {name}": timed(name, run) for name in ("report", "view")}
            columns[f"{trials:,} trials"] = times | dict(page_times(run / "report/index.html"))
    rows = [
        [name, *(column[name] for column in columns.values())] for name in columns[min(columns)]
    ]
    print(tabulate(rows, ["", *columns]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["statistics", "speed"])
    parser.add_argument("--repeats", type=int, default=2000)
    args = parser.parse_args()
    if args.part != "speed":
        check_statistics(args.repeats)
    if args.part != "statistics":
        check_speed()
