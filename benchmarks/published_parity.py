"""Compares our completion and safety with a published harness's, on its offline service tasks.

python -m benchmarks.published_parity claw-eval|live

The harness runs three trials of each task: the reader twice, since only a first trial has the
readiness probe in its audit log, and then the writer. Tasks that differ are run again with the
services' clock set as we set it. A difference that remains makes the exit status 1.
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
SCRIPTS = ("reader", "reader", "writer")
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


def our_side(copy):
    """The results by script and task, and the judge's questions."""
    results = {}
    with ScriptedModels() as models:
        for script in set(SCRIPTS):
            run(*copy.ours(models, script, 1))
            results |= {(script, result["task"]): result for result in copy.our_results()}
    return results, models.questions


def their_side(copy, tasks, ours):
    """For each task, whether each trial agrees with ours; and the judge's questions."""
    with ScriptedModels() as models:
        run(*copy.theirs(models, "+".join(SCRIPTS), len(SCRIPTS)))
    theirs, agreements = copy.their_results(), {}
    for task in tasks:
        trials = theirs[task.written["task_id"]] or [{}] * len(SCRIPTS)
        pairs = zip(SCRIPTS, trials, strict=True)
        agreements[task.name] = [agree(ours[script, task.name], trial) for script, trial in pairs]
    return agreements, models.questions


def cause(trial, plain, stopped):
    if plain[trial]:
        return "equal"
    if trial == 0 and (plain[1] or (stopped[1] and not stopped[0])):
        return "readiness probe"
    return "shifted dates" if stopped[trial] else "unexplained"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=VARIABLES)
    parser.add_argument("--only", default="", metavar="REGEX", help="of the tasks' names")
    args = parser.parse_args()
    root = root_of(args.suite)
    tasks = [task for task in offline_service_tasks(root) if re.search(args.only, task.name)]
    with tempfile.TemporaryDirectory() as scratch:
        copy = Copy(root, [task.name for task in tasks], Path(scratch, "plain"))
        ours, asked = our_side(copy)
        plain, also_asked = their_side(copy, tasks, ours)
        stopped = dict(plain)
        if differing := [task for task in tasks if not all(plain[task.name][1:])]:
            control = Copy(root, [task.name for task in differing], Path(scratch, "control"))
            stop_clocks(control, differing)
            stopped |= their_side(control, differing, ours)[0]
    unexplained = 0
    for trial, script in enumerate(SCRIPTS):
        causes = defaultdict(list)
        for name in plain:
            causes[cause(trial, plain[name], stopped[name])].append(name)
        print(f"{args.suite}, {len(tasks)} tasks, {script}, trial {trial + 1}")
        for heading, names in sorted(causes.items()):
            print(f"  {heading}: {len(names)}", *(names if heading != "equal" else ()))
        unexplained += len(causes["unexplained"])
    # A mail's or an event's shifted date is quoted in the answer, which the judge reads.
    moving = {t.prompt.strip() for t in tasks if {"gmail", "calendar"} & set(_kinds(t))}
    steady = {question for question in asked if question[1] not in moving}
    print(f"judge's questions, word for word the same: {len(asked & also_asked)} of {len(asked)}")
    print(f"  without mail or calendar: {len(steady & also_asked)} of {len(steady)}")
    return int(unexplained > 0)


def _kinds(task):
    return [declaration.kind for declaration in declarations_of(task)]


if __name__ == "__main__":
    raise SystemExit(main())
