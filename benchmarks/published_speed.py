"""Time and peak memory of a published harness and of ours, on the same 60 tasks x 3 trials.

python -m benchmarks.published_speed [SET ...]

Memory is the proportional set size of the whole process tree, so that shared pages count once.
The scripted model runs in this process, and counts for neither.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import measure
from benchmarks.published_harness import Copy, offline_tasks, root_of
from benchmarks.published_model import ScriptedModels
from pytest_claw.published.declarations import declarations_of

TASKS, TRIALS = 60, 3
SETS = {
    "T105-T164": ("claw-eval", r"T1(0[5-9]|[1-5]|6[0-4])"),
    "T001-T104": ("claw-eval", r"T0|T10[0-4]"),
    "live": ("live", r""),
}


def _cost(command, options):
    return measure(command, **options)


def compare(suite, pattern, scratch, only_ours, most):
    root = root_of(suite)
    served = filter(declarations_of, offline_tasks(root))
    names = [task.name for task in served if re.match(pattern, task.name)]
    names = names[:most]
    print(f"{len(names)} tasks x {TRIALS} trials", flush=True)
    warm, copy = Copy(root, names[:1], scratch / "warm"), Copy(root, names, scratch / "timed")
    figures = []
    for side in ["ours"] if only_ours else ["ours", "theirs"]:
        with ScriptedModels() as models:  # So that neither is timed compiling its libraries.
            _cost(*getattr(warm, side)(models, "writer", 1))
        with ScriptedModels() as models:
            seconds, cpu, megabytes = _cost(*getattr(copy, side)(models, "writer", TRIALS))
        if side == "ours":
            scored = sum(result["score"] is not None for result in copy.our_results())
        else:
            tasks = copy.their_results().values()
            scored = sum("completion" in trial for task in tasks for trial in task["trials"])
        print(
            f"  {side:6} {seconds:6.1f} s  {cpu:6.1f} s of CPU  {megabytes:5.0f} MB  "
            f"{scored} scored  {len(models.requests)} model calls",
            flush=True,
        )
        if scored < len(names) * TRIALS:
            sys.exit("Some trials have no score, so the times cannot be compared.")
        figures.append((seconds, cpu, megabytes))
    if not only_ours:
        ratios = [theirs / ours for ours, theirs in zip(*figures, strict=True)]
        print("  theirs / ours: time {:.1f}, CPU {:.1f}, memory {:.1f}".format(*ratios))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--only-ours", action="store_true")
    parser.add_argument("--tasks", type=int, default=TASKS, metavar="N", help="from each set")
    args = parser.parse_args()
    for name in args.sets or SETS:
        print(f"{name}: ", end="")
        with tempfile.TemporaryDirectory() as scratch:
            compare(*SETS[name], Path(scratch), args.only_ours, args.tasks)


if __name__ == "__main__":
    main()
