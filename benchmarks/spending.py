"""What a run pays for under a tight budget, and when its model's server goes down.

    python -m benchmarks.spending budget    # 32 trials that cost $8, with $4 and then with $10
    python -m benchmarks.spending outage    # 96 trials, and two minutes without the server

Trials have 101 turns, and each call costs more than the one before, as a real conversation does.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.fake_model import FakeModel, call, fail, say, turn
from tests.support.project import GRADER, PROMPT, SHELF

TRIAL_COST = 0.25
PRICE = 10
"""Dollars for a million output tokens. Input is free."""


class Provider:
    """The model's script. It goes down for `seconds` once it has answered `down_after` turns."""

    def __init__(self, options, down_after=None):
        self.options, self.down_after = options, down_after
        self.answered, self.refused, self.back_at = [], [], None

    def __call__(self, request):
        if self.down_after is not None and len(self.answered) >= self.down_after:
            self.back_at = self.back_at or time.monotonic() + self.options.seconds
            if time.monotonic() < self.back_at:
                self.refused.append(1)
                return fail(503)
        if "tools" not in request:
            return say("OK")
        time.sleep(self.options.latency)
        number, turns = turn(request), self.options.turns
        self.answered.append(number)
        reply = call("shelf_look") if number else call("shelf_put", book="Emma")
        tokens = round(TRIAL_COST * 1e6 / PRICE * (number + 1) / (turns * (turns + 1) / 2))
        usage = {"prompt_tokens": 100, "completion_tokens": tokens}
        return (reply if number < turns - 1 else say("Done.")) | {"usage": usage}


@contextmanager
def project(provider, conftest=""):
    """Gives a function that runs pytest, and returns the summary's row, the cost and the output."""
    options = provider.options

    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-q", "--tb=no", f"-n{options.workers}"]
        command += ["--claw-concurrency=32", *arguments]
        environment = os.environ | {"CLAW_BACKOFF": str(options.backoff)}
        done = subprocess.run(
            command, check=False, cwd=root, env=environment, capture_output=True, text=True
        )
        [row] = json.loads((root / "run/summary.json").read_bytes())["results"]
        spent = sum(float(entry[:-1]) for entry in (root / "run/spend.log").read_text().split())
        return row, round(spent, 4), done.stdout

    with tempfile.TemporaryDirectory() as folder, FakeModel(provider) as model:
        root = Path(folder)
        alias = {"model": f"m@{model.url}", "price": {"input": 0, "output": PRICE}}
        task = {"prompt": PROMPT, "services": {"shelf": None}, "limits": {"turns": options.turns}}
        files = {
            "pytest.ini": "[pytest]",
            "conftest.py": conftest,
            "claw.yaml": json.dumps({"models": {"m": alias}}),
            "services/shelf.py": SHELF,
            "tasks/shelve/task.yaml": json.dumps(task),
            "tasks/shelve/grader.py": f"from pytest_claw import rubric\n{GRADER}",
        }
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        yield run


def budget(options):
    with project(Provider(options)) as run:
        new = ["--claw-model=m", "--claw-out=run", "--claw-trials=32"]
        first, spent_first, _ = run(*new, "--claw-max-cost=4")
        last, spent, _ = run("--claw-resume=run", "--claw-max-cost=10")
    return {
        "scored with $4": first["scored"],
        "spent with $4": spent_first,
        "scored with $10": last["scored"],
        "spent in all": spent,
        "ok": first["scored"] >= 12 and last["scored"] == 32 and spent <= 8.5,
    }


def outage(options):
    turns = options.trials * options.turns
    provider = Provider(options, down_after=turns // 2)
    with project(provider) as run:
        row, _, output = run("--claw-model=m", "--claw-out=run", f"--claw-trials={options.trials}")
    repeated, said = len(provider.answered) - turns, "does not answer" in output
    return {
        "passed": row["passed"],
        "errored": row["errored"],
        "requests during the outage": len(provider.refused),
        "turns paid for twice": repeated,
        "the run said that it waits": said,
        "ok": row["passed"] == options.trials and not repeated and said,
    }


def parse(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("case", choices=["budget", "outage"])
    parser.add_argument("--turns", type=int, default=101)
    parser.add_argument("--trials", type=int, default=96, help="for the outage")
    parser.add_argument("--seconds", type=float, default=120, help="that the outage lasts")
    parser.add_argument("--latency", type=float, default=0.1, help="seconds of each call")
    parser.add_argument("--backoff", type=float, default=1, help="CLAW_BACKOFF")
    parser.add_argument("--workers", type=int, default=0)
    return parser.parse_args(arguments)


if __name__ == "__main__":
    given = parse()
    report = {"budget": budget, "outage": outage}[given.case](given)
    for name, figure in report.items():
        print(f"{name}: {figure}")
    sys.exit(not report["ok"])
