"""Times all else that users call, at one size and at ten times that size.

python -m benchmarks.commands [CASE ...]
"""

import argparse
import json
import os
import sys
from collections import defaultdict

from tabulate import tabulate

from benchmarks import installs
from benchmarks.fast_model import serving
from benchmarks.measuring import described, load, machine
from benchmarks.workload import Work, check_scores, project, run_ours
from tests.support.fake_model import FakeModel, say

_NOTE_TASK = {
    "task.yaml": "prompt: Leave a note.",
    "grader.py": (
        "from pytest_claw import rubric\n"
        "@rubric\n"
        "def leaves_a_note(sandbox):\n"
        "    assert sandbox.run('grep done note').exit_code == 0\n"
    ),
    "solution.py": (
        "def solve(env): env.call('Bash', command='echo done > note')\n"
        "def wrong_note(env): env.call('Bash', command='echo no > note')\n"
    ),
}


_SCOPED = """
from pytest_claw import rubric
from pytest_claw.kit import may_change

@rubric
def calls(audit): assert audit.calls()

@may_change
def scope(allow): pass
"""
_ANSWERS = "from pytest_claw import rubric\n@rubric\ndef answers(trace): assert trace.answer"
_ADDS_AND_DELETES = """
def solve(env):
    for _ in range({}):
        id_ = env.call("todo_create_task", title="Draft")["id"]
        env.call("todo_update_task", task_id=id_, title="Better")
        env.call("todo_delete_task", task_id=id_)
"""
_READS = """
def solve(env):
    for _ in range({}):
        env.call("todo_get_task", task_id="T-0")
"""
_EDITS = """
async def edits(world):
    while await world.after():
        world.update("todo", "tasks", "T-0", title=str(world.random.random()))
"""


def _note_tasks(count):
    return {f"tasks/t{n}/{name}": text for n in range(count) for name, text in _NOTE_TASK.items()}


def start(venv, scale):
    if scale > 1:
        return
    with project({}) as folder:
        yield "`claw --help`", venv.run(folder, "claw", "--help")
        shipped = ["pytest", "--claw-suite=bundled"]
        yield "Listing the shipped tasks", venv.run(folder, *shipped, "--collect-only")
        first = ["--claw-agent=idle", "--claw-concurrency=1", "-x"]
        yield "Checking them all, and one idle trial", venv.run(folder, *shipped, *first, expect=1)


def collect(venv, scale):
    with project(Work(tasks=300 * scale).our_files()) as folder, serving(trials=3) as url:
        pytest = ["pytest", f"--claw-model=fake@{url}", f"--claw-judge=fake@{url}"]
        yield "Collecting 300 tasks", venv.run(folder, *pytest, "--collect-only", "-q")
        yield "Running one of 300 with `-k`", venv.run(folder, *pytest, "-k", "task_0007")


def turns(venv, scale):
    yield "A trial of 20 turns", run_ours(venv, Work(1, trials_per_task=1, steps=20 * scale - 1))


def workspace(venv, scale):
    with project(_note_tasks(1)) as folder:
        (files := folder / "tasks/t0/workspace").mkdir()
        for number in range(100 * scale):
            (files / f"{number}.bin").write_bytes(os.urandom(10**6))
        yield "A trial with a 100 MB workspace", venv.run(folder, "pytest", "--claw-trials=1")


def _todo_task(solution, records=1, **definition):
    todos = [{"id": f"T-{number}", "title": "Mend it"} for number in range(records)]
    definition |= {"prompt": "Tidy up.", "services": {"todo": "data/todo.json"}}
    return {
        "tasks/t/task.yaml": json.dumps(definition),
        "tasks/t/data/todo.json": json.dumps({"tasks": todos}),
        "tasks/t/grader.py": _SCOPED,
        "tasks/t/solution.py": solution,
    }


def calls(venv, scale):
    world = {"tasks/t/world.py": _EDITS}
    works = {
        "`may_change` after 600 calls": _todo_task(_ADDS_AND_DELETES.format(200 * scale)),
        "A `world.py` that edits after 500 calls": _todo_task(_READS.format(500 * scale)) | world,
        "Its 100 edits among 2,000 records": _todo_task(_READS.format(100), 2000 * scale) | world,
    }
    for title, files in works.items():
        with project(files) as folder:
            yield title, venv.run(folder, "pytest", "--claw-trials=1")


def dialogue(venv, scale):
    said = [{"role": role, "content": "Go on. " * 30} for role in ("user", "assistant")]
    works = {
        "50 later turns": {"then": ["Go on."] * 50 * scale, "limits": {"turns": 1000}},
        "A `history` of 1,000 messages": {"history": "data/said.json"},
    }
    for title, definition in works.items():
        files = _todo_task("", **definition) | {"tasks/t/grader.py": _ANSWERS}
        files["tasks/t/data/said.json"] = json.dumps(said * 500 * scale)
        with project(files) as folder, FakeModel(lambda _: say("Done.")) as server:
            yield title, venv.run(folder, "pytest", f"--claw-model=m@{server.url}")


def media(venv, scale):
    with project({}) as folder:
        solved = [
            "pytest",
            "--claw-suite=bundled",
            f"--claw-trials={scale}",
            "--claw-judge=fixed:1",
        ]
        for kind, task in ("video", "red_light_camera"), ("web page", "pricing_page_mockup"):
            cost = venv.run(folder, *solved, "-k", task, f"--claw-out={task}")
            check_scores(folder / task, scale)
            yield f"A trial of a {kind} task", cost


def check(venv, scale):
    with project(_note_tasks(10 * scale)) as folder:
        yield "`claw check` of 10 tasks", venv.run(folder, "claw", "check")


def finished(venv, scale):
    work = Work(tasks=100 * scale)
    with project(work.our_files()) as folder, work.serving() as url:
        roles = (f"--claw-model=fake@{url}", f"--claw-judge=fake@{url}")
        venv.run(folder, "pytest", *roles, "--claw-out=run")
        yield "Resuming 300 finished trials", venv.run(folder, "pytest", "--claw-resume=run")
        yield "Regrading them", venv.run(folder, "pytest", "--claw-regrade=run")
        check_scores(folder / "run", work.trials)
        for command in "report", "view":
            yield f"`claw {command}` of them", venv.run(folder, "claw", command, "run")


CASES = {
    case.__name__: case
    for case in (start, collect, turns, calls, dialogue, workspace, media, check, finished)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--repeats", type=int, default=1)
    installs.add_arguments(parser)
    args = parser.parse_args()
    if unknown := [name for name in args.cases if name not in CASES]:
        parser.error(f"there is no case {unknown[0]!r}. Choose from {', '.join(CASES)}.")
    venv, before = installs.Installs(args).ours, load()
    run_ours(venv, Work(tasks=1))  # Pytest compiles its plugins once.
    costs = defaultdict(lambda: defaultdict(list))
    for name in args.cases or CASES:
        for scale in [1, 10] * args.repeats:
            for title, cost in CASES[name](venv, scale):
                costs[title][scale].append(cost)
                print(f"{title}, ×{scale}: {described([cost])}, load {load()}", file=sys.stderr)
    rows = [[title, *map(described, sizes.values())] for title, sizes in costs.items()]
    print(tabulate(rows, ["Work", "As named", "Ten times the size"], "github"))
    print(f"\n{machine()}. Load: {before} before, {load()} after.")


if __name__ == "__main__":
    main()
