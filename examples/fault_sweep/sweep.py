"""Runs scripted agents on generated tasks at four error rates, and prints the fault sweep."""

import argparse
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
GOODS = ["flour", "sugar", "butter", "yeast", "cocoa", "salt"]
TASK = """\
prompt: Order whatever the stockroom is short of, exactly up to each item's minimum.
group: general
category: {category}
family: operations
services:
  stockroom: data/stockroom.json
"""


def write_project(project, tasks):
    shutil.copytree(HERE / "services", project / "services")
    shutil.copy(HERE / "agents.py", project)
    (project / "pytest.ini").write_text("[pytest]\n")
    rng = random.Random(0)
    for number in range(tasks):
        short = rng.sample(GOODS, number % 3 + 1)
        items = [
            {"sku": sku, "minimum": 20, "stock": rng.randint(0, 19) + 20 * (sku not in short)}
            for sku in GOODS
        ]
        folder = project / "tasks" / f"restock_{number + 1:02}"
        (folder / "data").mkdir(parents=True)
        (folder / "data/stockroom.json").write_text(json.dumps({"items": items, "orders": []}))
        category = ["easy", "medium", "hard"][len(short) - 1]
        (folder / "task.yaml").write_text(TASK.format(category=category))
        shutil.copy(HERE / "grader.py", folder)


def run_agent(project, agent):
    rates = [f"--claw-error-rate={rate}" for rate in (0, 0.2, 0.4, 0.6)]
    options = [f"--claw-agent=agents:{agent}", f"--claw-out=runs/{agent}", "--claw-concurrency=128"]
    command = [sys.executable, "-m", "pytest", "tasks", "--tb=no", *rates, *options]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
    # Failed trials are the point here, and make pytest exit with 1.
    if done.returncode > 1:
        sys.exit(done.stdout + done.stderr)
    return project / "runs" / agent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, for the tasks and the runs")
    parser.add_argument("--tasks", type=int, default=60)
    parser.add_argument("--agent", action="append", choices=["hasty", "steady", "patient"])
    args = parser.parse_args()
    if args.folder.exists():
        parser.error(f"{args.folder} exists. Name a new folder.")
    write_project(args.folder, args.tasks)
    print("These agents are scripted: the figures say nothing about any model.\n", flush=True)
    runs = [run_agent(args.folder, agent) for agent in args.agent or ["hasty", "steady", "patient"]]
    return subprocess.call([sys.executable, "-m", "pytest_claw.cli", "analyze", *runs])


if __name__ == "__main__":
    sys.exit(main())
