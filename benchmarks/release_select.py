"""How long `claw release select` takes, and how its subsets rank models outside the panel.

python benchmarks/release_select.py [live-scores.csv]
"""

import csv
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
from scipy.special import expit

from pytest_claw.release.selecting.agreement import kendall_tau, standings
from pytest_claw.release.selecting.objectives import OBJECTIVES
from pytest_claw.release.selecting.select import select
from pytest_claw.reporting.scores.cells import Cell
from pytest_claw.reporting.scores.table import Row, ScoreTable, TaskInfo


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


def published(path):
    """Draws the published matrix each time. The truth is the ranking on all its tasks."""
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    scores = np.array([row[3:] for row in rows], float)
    return lambda rng: (scores, [row[1] for row in rows], measures(scores))


def simulated(kind):
    """Draws 13 models of known ability, and 157 tasks that vary in difficulty and sharpness."""

    def draw(rng):
        ability = rng.normal(0, 0.5, 13)
        sharpness = rng.lognormal(0, 0.4, (157, 1))
        lead = sharpness * (ability - rng.normal(-0.3, 1.5, (157, 1)))
        luck = rng.normal(0, 0.7, lead.shape)
        if kind == "binary":
            scores = 1.0 * (rng.random(lead.shape) < expit(1.7 * lead))
        elif kind == "rubric":
            items = (lead + luck)[:, :, None] + rng.normal(1.8, 1, (157, 1, 7))
            scores = (rng.random(items.shape) < expit(1.7 * items)).mean(axis=2)
        else:
            scores = np.clip(0.8 + 0.12 * (lead + luck), 0, 1)
        return scores, [f"f{n % 22}" for n in range(157)], np.dstack([ability, ability])

    return draw


def measures(scores):
    return np.dstack([scores >= 0.8, scores])


def outside_the_panel(draw, size, panels=300, objectives=OBJECTIVES):
    """For each rule and panel of five, how well the chosen tasks rank the other eight models."""
    rng, taus = np.random.default_rng(1), defaultdict(list)
    for _ in range(panels):
        scores, families, truth = draw(rng)
        pilots, others = np.split(rng.permutation(scores.shape[1]), [5])
        table = ScoreTable()
        for n, family in enumerate(families):
            table.tasks[str(n)] = TaskInfo("live", 1, 0.8, family=family)
        for model in pilots:
            column = enumerate(scores[:, model].tolist())
            table.rows[Row(f"m{model}", 0)] = {str(n): Cell(1, [s], [s >= 0.8]) for n, s in column}
        subsets = {"random": [rng.choice(len(scores), size, replace=False) for _ in range(20)]}
        for name in objectives:
            subsets[name] = [list(map(int, select(table, size, objective=name)["tasks"]))]
        values, right = measures(scores[:, others]), standings(truth[:, others])
        for name, chosen in subsets.items():
            taus[name].append(mean(kendall_tau(standings(values[rows]), right) for rows in chosen))
    return taus


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for candidates, size in ((157, 105), (5_000, 500), (20_000, 2_000)):
            timing(candidates, size, Path(scratch))
    sources = {path: published(Path(path)) for path in sys.argv[1:]}
    sources |= {kind: simulated(kind) for kind in ("binary", "rubric", "continuous")}
    for source, draw in sources.items():
        for size in (25, 40, 60):
            taus = outside_the_panel(draw, size)
            lead = np.subtract(taus["information"], taus["random"])
            figures = ", ".join(f"{name} {mean(found):.3f}" for name, found in taus.items())
            error = 1.96 * lead.std() / len(lead) ** 0.5
            print(f"{source}, {size} tasks: {figures}; lead {lead.mean():.3f} +- {error:.3f}")
