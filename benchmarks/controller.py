"""What the controller of remote workers costs, for docs/scaling.md.

python -m benchmarks.controller [cost] [plan] [whole] [spread]

The workers are local processes with a folder of their own, and so use the protocol of remote ones.
The cost of ssh itself is left out.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from tabulate import tabulate

from benchmarks.fast_model import serving
from benchmarks.measuring import load, machine, measure
from benchmarks.workload import Work, check_scores, project

ROOT = Path(__file__).parent.parent
PYTEST = [sys.executable, "-m", "pytest", "--claw-out=run", "-p", "no:cacheprovider"]


def controller(tasks, k, workers, stop_after=0):
    """A row of the table. With `stop_after`, only the start of a large plan is run."""
    variables = {"PYTHONPATH": str(ROOT), "STOP_AFTER": str(stop_after)}
    with project(Work(tasks).our_files()) as folder:
        # The model's check of its counts fails for a run that is stopped.
        with suppress(*[SystemExit] * bool(stop_after)), serving(tasks * k) as url:
            options = [f"--claw-model=fake@{url}", f"--claw-trials={k}", "--claw-concurrency=40"]
            options += ["-pbenchmarks.controller_probe", f"--tx={workers}*popen//chdir={folder}"]
            total = measure([*PYTEST, *options], cwd=folder, env=os.environ | variables)
        if not stop_after:
            check_scores(folder / "run", tasks * k)
        seen = json.loads((folder / "probe.json").read_text())
        disk = sum({s.st_ino: s.st_blocks for s in map(os.stat, folder.glob("run/**/*"))}.values())
    begun, ended, ran = seen["begun"], seen["ended"], seen["trials"]
    return {
        "Planned": tasks * k,
        "Run": ran,
        "Workers": workers,
        "Start, s": begun["cpu"],
        "Trial, ms": 1e3 * (ended["cpu"] - begun["cpu"]) / ran,
        "End, s": seen["closed"]["cpu"] - ended["cpu"],
        "Peak, MB": seen["megabytes"],
        "Start, MB in": begun["bytes"] / 1e6,
        "Trial, kB in": (ended["bytes"] - begun["bytes"]) / ran / 1e3,
        "Trial, kB on disk": None if stop_after else disk * 0.512 / ran,
        "Each worker, s": (total.cpu - seen["closed"]["cpu"]) / workers,
        "Each worker, MB": (total.megabytes - seen["megabytes"]) / workers,
    }


def cost():
    return [controller(300, 3, 2), controller(300, 3, 10), controller(300, 15, 10)]


def plan():
    return [controller(1000, 100, workers, stop_after=900) for workers in (1, 4)]


def whole():
    """About a quarter of an hour on two cores, and 3 GB of disk."""
    return [controller(1000, 100, 2)]


def spread():
    """Eight trials of 6 s stand together, before 120 of 0.25 s. Four workers fly two each."""
    files = {"pytest.ini": "[pytest]"}
    for number, seconds in enumerate([6] + [0.25] * 15):
        task = f"tasks/task_{number:02}"
        files[f"{task}/task.yaml"] = "prompt: Wait."
        files[f"{task}/grader.py"] = (
            "from pytest_claw import rubric\n@rubric\ndef waited(): return 1"
        )
        files[f"{task}/solution.py"] = f"import time\ndef solve(env): time.sleep({seconds})"
    rows = []
    for name, options in {"ours": [], "xdist's default": ["--maxschedchunk=128"]}.items():
        with project(files) as folder:
            command = [*PYTEST, "-n4", "--claw-trials=8", *options]
            seconds = measure(command, cwd=folder, expect=0, sample_memory=False).seconds
        rows.append({"Chunks": name, "Wall, s": seconds, "Floor, s": (8 * 6 + 120 * 0.25) / 8})
    return rows


if __name__ == "__main__":
    print(machine())
    parts = {part.__name__: part for part in (cost, plan, whole, spread)}
    for name in sys.argv[1:] or parts:
        table = tabulate(parts[name](), "keys", "github", floatfmt=".1f", intfmt=",")
        print(f"\n{table}\nLoad: {load()}", flush=True)
