"""How long `claw release select` takes, and how its subsets rank models outside the panel.

python benchmarks/release_select.py [live-scores.csv]
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

from pytest_claw.release.selecting.select import select
from pytest_claw.reporting.scores.loading import load_scores


def timing(candidates, size, folder):
    """22 families with shares, 5 pilots and 8 other models."""
    rng = random.Random(candidates)
    models = [f"m{index}" for index in range(13)]
    rows = [["task", "family", *models]]
    for task in range(candidates):
        ease = rng.uniform(0.5, 1.1)
        scores = [min(1, max(0, rng.gauss(ease - 0.015 * m, 0.15))) for m in range(len(models))]
        rows.append([f"t{task}", f"f{task % 22}", *(f"{score:.2f}" for score in scores)])
    matrix, weights = folder / "scores.csv", folder / "weights.csv"
    matrix.write_text("\n".join(",".join(row) for row in rows))
    weights.write_text("family,share\n" + "".join(f"f{n},{n % 3 + 2}\n" for n in range(22)))
    options = [f"--size={size}", "--pilot=m0,m3,m6,m9,m12", f"--weights={weights}"]
    command = [sys.executable, "-m", "pytest_claw.cli", "release", "select", matrix, *options]
    started, before = time.perf_counter(), _children_cpu()
    subprocess.run([*command, "--claw-protocol=live"], check=True, stdout=subprocess.DEVNULL)
    wall, cpu = time.perf_counter() - started, _children_cpu() - before
    print(f"{size:,} of {candidates:,} candidates: {wall:.1f} s, {cpu:.1f} s of CPU")


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def outside_the_panel(matrix, panels=200, size=40):
    table, rng = load_scores([matrix], "live"), random.Random(0)
    ranking = select(table, size)["pilot"]
    drawn = [sorted(rng.sample(ranking, 5), key=ranking.index) for _ in range(panels)]
    found = [select(table, size, panel)["agreement"] for panel in drawn]
    print(
        f"{panels} panels of five, {size} tasks: mean tau "
        f"{mean(each['kendall_tau'] for each in found):.2f}, "
        f"random subsets {mean(each['random']['mean'] for each in found):.2f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for candidates, size in ((157, 105), (5_000, 500), (20_000, 2_000)):
            timing(candidates, size, Path(scratch))
    for path in sys.argv[1:]:
        outside_the_panel(Path(path))
