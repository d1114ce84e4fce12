"""Records the shipped tasks with faults, a judge and a user model, and replays them offline.

    python -m benchmarks.replay [TASKS] [--agent=framework:agent]

A scripted model repeats what each task's solution did. A second replay changes every prompt.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from benchmarks.same_scores import outcome, replaying, replies_by_prompt
from tests.support.fake_model import FakeModel, say, verdict

CHANGES_THE_PROMPT = """
from pytest_claw.trial.model_calls import ModelCalls

complete = ModelCalls.complete

def changed(self, role, client, messages, **options):
    first = messages[0] | {"content": "Be brief. " + messages[0]["content"]}
    return complete(self, role, client, [first, *messages[1:]], **options)

ModelCalls.complete = changed
"""


def run(folder, *options):
    """Each trial's result, by task."""
    command = [sys.executable, "-m", "pytest", "-q", f"--claw-out={folder}", *options]
    paths = os.pathsep.join([str(folder.parent), "examples/framework_agent"])
    environment = os.environ | {"PYTHONPATH": paths}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    results = [json.loads(path.read_bytes()) for path in folder.glob("trials/**/result.json")]
    assert results, done.stdout + done.stderr
    return {each["task"]: each for each in results}


def judge(request):
    """The verdict depends on the question, so that a replay must find the right one."""
    return verdict(zlib.crc32(str(request["messages"]).encode()) % 5 / 4)


def user(request):
    return say("Go on, as you think best." if len(request["messages"]) < 8 else "[DONE]")


def compared(result):
    counts = [result[name] for name in ("turns", "tool_calls", "faults", "rounds")]
    return *outcome(result), counts


def record(scratch, args):
    fixed = ["--claw-trials=1", "--claw-judge=fixed:1", "--claw-user=scripted"]
    run(scratch / "solutions", *args.tasks, *fixed)
    agent = replaying(replies_by_prompt(scratch / "solutions"), 0)
    with FakeModel(agent) as model, FakeModel(judge) as judging, FakeModel(user) as asking:
        options = [f"--claw-model=m@{model.url}", f"--claw-judge=j@{judging.url}"]
        options += [f"--claw-user=u@{asking.url}", f"--claw-agent={args.agent}"]
        options += ["--claw-trials=1", "--claw-error-rate=0.2"]
        results = run(scratch / "recorded", *args.tasks, *options)
    calls = (len(each.requests) for each in (model, judging, asking))
    print("calls of the agent, the judge and the user: {}, {}, {}".format(*calls))
    return results


def check(scratch, args):
    recorded = record(scratch, args)
    scored = sum(each["score"] is not None for each in recorded.values())
    faults = sum(each["faults"] for each in recorded.values())
    print(f"recorded: {len(recorded)} trials, {scored} scored, {faults} faults")
    replay = [*args.tasks, f"--claw-replay={scratch / 'recorded'}"]
    replayed = run(scratch / "replayed", *replay)
    differing = [task for task in recorded if compared(replayed[task]) != compared(recorded[task])]
    print(f"replayed: {len(differing)} differ")
    for task in differing:
        print(f"  {task}: {replayed[task]['reason'] or compared(replayed[task])}")
    if args.agent != "builtin":
        return not differing and scored == len(recorded)
    (scratch / "changed_prompt.py").write_text(CHANGES_THE_PROMPT)
    changed = run(scratch / "changed", *replay, "-p", "changed_prompt")
    shown = sum(
        "now:      'system: Be brief." in (each["reason"] or "") for each in changed.values()
    )
    print(f"with a changed prompt: {shown} show the difference")
    return not differing and shown == scored == len(recorded)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("tasks", nargs="*", default=["tasks"])
    parser.add_argument("--agent", default="builtin")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if check(args.keep or Path(scratch), args) else 1


if __name__ == "__main__":
    sys.exit(main())
