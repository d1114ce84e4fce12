"""Checks that load and a slow server move no score of the shipped tasks. Linux only.

A scripted model replays what each task's solution did, through the built-in loop.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from tests.support.fake_model import FakeModel, completion, say, turn

CALLS_A_TURN = 4


def run(folder, tasks, *options, cores=None):
    """Each trial's outcome, by task and trial."""
    command = [sys.executable, "-m", "pytest", *tasks, "-q", f"--claw-out={folder}", *options]
    command += ["--claw-judge=fixed:1", "--claw-user=scripted"]
    pinned = ["taskset", "-c", cores] if cores else []
    subprocess.run([*pinned, *command], stdout=subprocess.DEVNULL, check=False)
    results = [json.loads(path.read_bytes()) for path in folder.glob("trials/**/result.json")]
    return {(each["task"], each["trial"]): outcome(each) for each in results}


def outcome(result):
    items = [(item["name"], item["score"]) for item in result["items"]]
    return result["status"], result["score"], result["stop_reason"], result["doubts"], items


def replies_by_prompt(folder):
    replies = {}
    for path in folder.glob("trials/**/trace.json"):
        prompt, *messages = json.loads(path.read_bytes())["messages"]
        turns = replies[prompt["content"]] = []
        for message in (each for each in messages if each["role"] == "assistant"):
            earlier = turns[-1].get("tool_calls") if turns else None
            if earlier and message.get("tool_calls") and len(earlier) < CALLS_A_TURN:
                earlier += message["tool_calls"]
            else:
                turns.append(message)
    return replies


def replaying(replies, seconds):
    slot = threading.Lock()

    def script(request):
        with slot:
            time.sleep(seconds)
        opening = request["messages"][1]["content"]
        turns = replies[opening if isinstance(opening, str) else opening[0]["text"]]
        return completion(turns[turn(request)]) if turn(request) < len(turns) else say("Done.")

    return script


@contextmanager
def loading(core):
    with subprocess.Popen(["taskset", "-c", core, "sh", "-c", "while :; do :; done"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=["tasks"])
    parser.add_argument("--trials", default="3")
    parser.add_argument("--reply-seconds", type=float, default=2, help="Of the one-slot server.")
    args = parser.parse_args()
    core = str(min(os.sched_getaffinity(0)))
    settings = {
        "concurrency 1": (1, None, 0),
        "concurrency 128": (128, None, 0),
        "128 on one loaded core": (128, core, 0),
        "128 behind a one-slot server": (128, None, args.reply_seconds),
    }
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch, "solutions"), args.tasks, "--claw-trials=1")
        replies, expected, differing = replies_by_prompt(Path(scratch, "solutions")), None, 0
        for name, (concurrency, cores, seconds) in settings.items():
            began = time.monotonic()
            load = loading(cores) if cores else nullcontext()
            with FakeModel(replaying(replies, seconds)) as model, load:
                options = [f"--claw-model=m@{model.url}", f"--claw-concurrency={concurrency}"]
                options.append(f"--claw-trials={args.trials}")
                found = run(Path(scratch, name), args.tasks, *options, cores=cores)
            expected = expected or found
            differing += report(name, found, expected, time.monotonic() - began)
    return 1 if differing or not expected else 0


def report(name, found, expected, seconds):
    changed = sorted(key for key in expected if found.get(key) != expected[key])
    passed = sum(status == "passed" for status, *_ in found.values())
    print(f"{name}: {len(found)} trials, {passed} passed, {len(changed)} differ, {seconds:.0f} s")
    for key in changed:
        print(f"  {key}: {found.get(key)}, and not {expected[key]}")
    return len(changed)


if __name__ == "__main__":
    sys.exit(main())
