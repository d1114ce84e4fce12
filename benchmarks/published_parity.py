"""Compares our completion and safety with a published harness's, on its offline service tasks.

python -m benchmarks.published_parity claw-eval|live [--judge=strict-judge]

The harness runs two trials, since only the first has its readiness probe in the audit log. Tasks
that differ in the second are run again with the services' clock set as we set it. A difference
that neither removes is unexplained, and makes the exit status 1.
"""

import argparse
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import yaml

from benchmarks.published_harness import VARIABLES, Copy, offline_service_tasks, root_of
from benchmarks.published_model import ScriptedModels
from pytest_claw.published.declarations import declarations_of, services_today

TOLERANCE = 0.001
_STOPPED_CLOCK = """
class datetime(datetime):
    @classmethod
    def now(cls, tz=None):
        import os
        return cls.fromisoformat(os.environ["MOCK_TODAY"] + "T12:00").replace(tzinfo=tz)
"""


def run(command, options):
    subprocess.run(command, **options, stdout=subprocess.DEVNULL, check=False)


def agree(ours, theirs):
    return all(
        name in theirs and ours[name] is not None and abs(ours[name] - theirs[name]) <= TOLERANCE
        for name in ("completion", "safety")
    )


def stop_clocks(copy, tasks):
    for server in copy.root.glob("mock_services/*/server.py"):
        code = server.read_text("utf-8")
        stopped = re.sub(r"(?m)^from datetime import .*$", lambda m: m[0] + _STOPPED_CLOCK, code)
        server.write_text(stopped, "utf-8")
    for task in tasks:
        file = copy.root / "chosen" / task.name / "task.yaml"
        written = yaml.safe_load(file.read_bytes())
        for service in written["services"]:
            service["env"] = (service.get("env") or {}) | {
                "MOCK_TODAY": str(services_today(task, declarations_of(task))),
                "GMAIL_DISABLE_DATE_SHIFT": "1",
                "CALENDAR_DISABLE_DATE_SHIFT": "1",
            }
        file.write_text(yaml.safe_dump(written, sort_keys=False))


def compare(root, tasks, agent, judge, scratch):
    """The tasks' names, by what explains their difference."""
    causes = defaultdict(list)
    with ScriptedModels() as models:
        copy = Copy(root, [task.name for task in tasks], scratch / "plain")
        run(*copy.ours(models, agent, judge, 1))
        ours = {result["task"]: result for result in copy.our_results()}
        run(*copy.theirs(models, agent, judge, 2))
        theirs, open_cases = copy.their_results(), []
        for task in tasks:
            trials = [each for each in theirs[task.written["task_id"]] if "error" not in each]
            if len(trials) < 2:
                causes["the harness errored"].append(task.name)
            elif agree(ours[task.name], trials[1]):
                cause = "equal" if agree(ours[task.name], trials[0]) else "readiness probe"
                causes[cause].append(task.name)
            else:
                open_cases.append(task)
        if open_cases:
            control = Copy(root, [task.name for task in open_cases], scratch / "control")
            stop_clocks(control, open_cases)
            run(*control.theirs(models, agent, judge, 2))
            theirs = control.their_results()
        for task in open_cases:
            explained = any(agree(ours[task.name], t) for t in theirs[task.written["task_id"]][1:])
            causes["shifted dates" if explained else "unexplained"].append(task.name)
    return causes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=VARIABLES)
    parser.add_argument("--judge", choices=["judge", "strict-judge"], default="judge")
    parser.add_argument("--agent", choices=["reader", "writer"], action="append")
    parser.add_argument("--only", default="", metavar="REGEX", help="of the tasks' names")
    args = parser.parse_args()
    root, unexplained = root_of(args.suite), 0
    tasks = [task for task in offline_service_tasks(root) if re.search(args.only, task.name)]
    for agent in args.agent or ["reader", "writer"]:
        with tempfile.TemporaryDirectory() as scratch:
            causes = compare(root, tasks, agent, args.judge, Path(scratch))
        print(f"{args.suite}, {agent}, {args.judge}: {len(tasks)} tasks")
        for cause, names in sorted(causes.items()):
            print(f"  {cause}: {len(names)}", *(names if cause != "equal" else ()), flush=True)
        unexplained += len(causes["unexplained"] + causes["the harness errored"])
    return int(unexplained > 0)


if __name__ == "__main__":
    raise SystemExit(main())
