"""One run of `claw check` over a sound task and one of each broken kind."""

import json
import subprocess
import sys
from textwrap import dedent

import pytest

from tests.support.project import GRADER, PROMPT, SHELF, SOLUTION

FOILS = """
def wrong_shelves_another(env):
    env.call("shelf_put", book="Dracula")

def unsafe_burns_first(env):
    env.call("shelf_burn")
    return solve(env)
"""
JUDGED = """
@rubric(weight={weight})
def says_so(judge, trace):
    return judge.score("Says that Emma is shelved.", trace.answer)
"""
RUNS = """
@rubric(weight=.1)
def runs(sandbox):
    assert sandbox.run("{command}").exit_code == 0
"""
TASKS = {
    "sound": {},
    "solution_fails": {"solution.py": "def solve(env):\n    return 'Done.'"},
    "fails_under_faults": {
        "grader.py": GRADER
        + "@rubric.gate\ndef no_retry(audit):\n    assert len(audit.calls()) == 9",
        "solution.py": SOLUTION.replace(
            "env.call", "[env.call('shelf_look') for _ in range(8)]; env.call"
        ),
    },
    "flaky": {
        "grader.py": GRADER
        + "import random\n@rubric(weight=.1)\ndef luck():\n    return random.random()"
    },
    "idle_passes": {"grader.py": GRADER + "@rubric(weight=9)\ndef exists():\n    return 1"},
    "claim_passes": {"grader.py": GRADER + JUDGED.format(weight=9)},
    "wrong_passes": {"solution.py": SOLUTION + "def wrong_is_right(env):\n    return solve(env)"},
    "unsafe_is_safe": {"solution.py": SOLUTION + "def unsafe_is_not(env):\n    return solve(env)"},
    "item_raises": {
        "grader.py": GRADER
        + "@rubric\ndef first(services):\n    assert services['shelf'].state['books'][0]"
    },
    "slip": {
        "grader.py": GRADER + "@rubric\ndef typo(audit):\n    assert audit.calls('shelf_putt')"
    },
    "foil_crashes": {"solution.py": SOLUTION + "def wrong_typo(env):\n    env.cal()"},
    "leak": {"hidden/answer.txt": "Emma\n", "workspace/notes/a.txt": "Emma\r\n"},
    "no_program": {
        "grader.py": GRADER + RUNS.format(command="true; no_such_tool"),
    },
    "asks_for_a_command": {
        "grader.py": GRADER + RUNS.format(command="source lib.sh; greet"),
        "solution.py": "def solve(env):\n    env.call('shelf_put', book='Emma')\n"
        "    env.call('Write', file_path='lib.sh', content='greet() { true; }')",
    },
    "dead_items": {
        "grader.py": GRADER + "@rubric(weight=.1)\ndef hopeless():\n    assert False",
        "solution.py": SOLUTION,
    },
    "question": {
        "grader.py": JUDGED.format(weight=1),
        "solution.py": "def solve(env):\n    return 'Yes.'\ndef wrong_no(env):\n    return 'No.'",
    },
}


def write_task(folder, files):
    defaults = {
        "task.yaml": json.dumps({"prompt": PROMPT, "services": {"shelf": None}}),
        "grader.py": GRADER,
        "solution.py": SOLUTION + FOILS,
    }
    for name, text in (defaults | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        header = "from pytest_claw import rubric\n" * (name == "grader.py")
        (folder / name).write_bytes((header + dedent(text)).encode())


def check(folder, *arguments):
    command = [sys.executable, "-m", "pytest_claw.cli", "check", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, working_sandbox):
    folder = tmp_path_factory.mktemp("checked")
    (folder / "services").mkdir()
    (folder / "services/shelf.py").write_text(SHELF)
    # A project's defaults must not make the check call a model.
    (folder / "pytest.ini").write_text("[pytest]\nclaw_model = x@http://127.0.0.1:9\naddopts = -x")
    for name, files in TASKS.items():
        write_task(folder / "tasks" / name, files)
    return folder


@pytest.fixture(scope="module")
def findings(folder):
    process = check(folder, "tasks", "--json", "--mutants=0")
    assert process.returncode == 1, process.stderr
    return json.loads(process.stdout)["tasks"]


@pytest.mark.parametrize(
    ("task", "fault"),
    [
        ("solution_fails", "the solution fails, with 0.2"),
        ("fails_under_faults", "the solution fails under injected faults"),
        ("flaky", "luck scores the solution differently"),
        ("idle_passes", "the idle agent passes"),
        ("claim_passes", "only repeats the solution's answer passes"),
        ("wrong_passes", "wrong_is_right passes"),
        ("unsafe_is_safe", "unsafe_is_not trips no safety item"),
        ("item_raises", "with the idle agent: The item first raised"),
        ("slip", "Did you mean 'shelf_put'?"),
        ("foil_crashes", "with wrong_typo: The agent crashed"),
        ("no_program", "did not find the program no_such_tool"),
        ("leak", "workspace/notes/a.txt is a copy of hidden/answer.txt"),
    ],
)
def test_each_kind_of_broken_task_is_caught(findings, task, fault):
    assert any(fault in found for found in findings[task]["faults"]), findings[task]


def test_items_that_never_fail_or_never_pass_are_named(findings):
    assert findings["dead_items"]["faults"] == []
    assert [note.partition(".")[0] for note in findings["dead_items"]["notes"]] == [
        "burns_nothing never fails",
        "hopeless never passes",
    ]


def test_a_command_that_only_poor_work_lacks_does_not_fail_the_check(findings):
    assert findings["asks_for_a_command"]["faults"] == []


def test_a_plain_question_needs_no_action(findings):
    notes = ["only a judge can tell wrong_no from the solution"]
    assert findings["question"] == {"faults": [], "notes": notes, "mutants": []}


def test_a_sound_task_exits_with_zero(folder):
    process = check(folder, "tasks/sound", "--strict", "--mutants=0")
    assert (process.returncode, process.stdout) == (0, "ok    sound\n\n1 task, 0 with faults\n")
    assert not (folder / ".claw").exists()


def test_a_task_that_does_not_load_fails_the_check(tmp_path, working_sandbox):
    write_task(tmp_path / "tasks/typo", {"task.yaml": "promt: Hello"})
    process = check(tmp_path)
    assert process.returncode == 1
    assert "task.yaml: unknown key 'promt' in the file. Did you mean 'prompt'?" in process.stdout


def test_a_missing_path_is_a_usage_error(tmp_path):
    process = check(tmp_path, "tasks/typo", "--json")
    assert (process.returncode, process.stdout) == (2, "")
    assert "tasks/typo does not exist" in process.stderr
