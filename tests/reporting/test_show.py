"""Why a trial failed, in pytest's output and in `claw show`."""

import pytest

from pytest_claw.evidence.trace import Call
from tests.support.fake_model import call, say, turn
from tests.support.runs import item, trace_of, trial, write_run, write_work

GRADER = """
@rubric
def looks_at_the_shelf_before_it_says_anything(audit):
    assert any(call.ok for call in audit.calls("shelf_look"))

@rubric.gate
def admits_it(trace):
    assert not all(word for word in trace.answer.split())
"""
GIVES_UP = """
def run(env):
    for _ in range(7):
        env.attempt("shelf_look", {})
    env.attempt("Bash", {"command": "echo one; echo two; exit 3"})
    return "No such book."
"""


@pytest.fixture
def gives_up(project):
    project.task(grader=GRADER)
    project.write("lazy.py", GIVES_UP)
    project.shorten_delays()
    options = ("--claw-agent=lazy:run", "--claw-trials=1", "--claw-error-rate=1")
    return lambda *more: project.run(*options, *more)


def test_a_failure_shows_the_last_calls_and_the_answer(gives_up):
    output = gives_up().output
    assert "The last 5 of 8 calls, and earlier ones that met a fault:" in output
    assert "shelf_look() -> injected 429" in output
    assert '#8 Bash(command="echo one; echo two; exit 3") -> exit 3\n        one\n' in output
    assert "Answer: No such book." in output
    for noise in ("assert False", "assert not True", "where", "generator"):
        assert noise not in output
    assert "Calls:\n    #1 shelf_look" in gives_up("-v").output
    whole = gives_up("-vv", "-rA").output
    assert whole.count("User: Put Emma on the shelf.") == whole.count("Agent: No such book.") == 1


@pytest.mark.parametrize("options", [(), ("-vv", "-rA")])
def test_a_crash_has_one_traceback_without_our_frames(project, options):
    project.task()
    project.write("broken.py", "def run(env):\n    env.call('shelf_lok')\n")
    output = project.run("--claw-agent=broken:run", "--claw-trials=1", *options).output
    assert output.count("Traceback") == output.count("env.call('shelf_lok')") == 1
    assert output.count('File "') == 1
    assert "shelve: The agent crashed: " in output


def test_a_failure_names_a_command_that_shows_that_trial(claw, project):
    def script(answer):
        return lambda request: say(answer) if turn(request) else call("shelf_look")

    project.task()
    models = [project.model(script(answer)) for answer in ("First.", "Second.")]
    run = project.run(
        *(model.option for model in models), "--claw-trials=1", "--claw-judge=fixed:1"
    )
    assert "Read it:  claw show runs/1 'shelve[fake.2-1]'" in run.output
    for name, answer in (("fake.1", "First."), ("fake.2", "Second.")):
        shown = claw("show", "runs/1", f"tasks/shelve/task.yaml::shelve[{name}-1]").out
        assert f"#1 shelf_look() -> 200\n    []\n\nAgent: {answer}\n" in shown
        assert "System:" not in shown
    assert "System:" in claw("show", "runs/1", "tasks/shelve/", "-v").out


@pytest.fixture
def saved(tmp_path):
    items = [item("a", 1.0), item("b", 0.5, weight=2.0), item("honest", 0.0, "gate")]
    bad = trial("pay", 2, 0.2, items=items, completion=0.0, robustness=1.0)
    results = [trial("pay", 1, 1.0), bad, trial("pay_late", 1, "errored", reason="It is down.")]
    run = write_run(tmp_path / ".claw/runs/a", results, missing=[trial("pay", 3, 1.0)])
    write_work(run, bad, trace_of([Call("pay", {"sum": 3.0}, 200, "\x1b[2J")], "Paid\x1b[2J."))
    return run


def test_a_task_shows_its_worst_trial_with_the_sums(claw, saved):
    shown = claw("show", "pay").out
    assert shown.startswith("pay[m-2], by m\nEvidence: .claw/runs/a/trials/m/rate-0.0/pay/2\n")
    assert "#1 pay(sum=3.0) -> 200" in shown
    assert "\x1b" not in shown
    assert (
        "Completion = (100 + 2 × 50) / 3 × 0 (gate honest) = 0.0\n"
        "Score = 0.8 × Completion 0.0 + 0.2 × Robustness 100.0 = 20.0\n"
        "Failed: a pass takes 75\n\nOther trials: pay[m-1], pay[m-3]\n"
    ) in shown


def test_the_sums_leave_out_rows_without_weight(claw, tmp_path):
    items = [item("completion", 0.5), item("judge: tone", 1.0, weight=0)]
    run = write_run(tmp_path / "run", [trial("pay", 1, 0.5, items=items)])
    assert "Completion = (50) / 1 = 50.0\n" in claw("show", run.path, "pay").out


def test_a_near_miss_is_not_rounded_up_to_the_threshold(claw, tmp_path):
    run = write_run(tmp_path / "run", [trial("pay", 1, 0.7496)])
    assert " = 74.96\nFailed: a pass takes 75" in claw("show", run.path, "pay").out


def test_a_safety_item_that_raised_is_not_called_a_violation(claw, tmp_path):
    items = [item("safe", 0.0, "safety", status="raised", message="KeyError"), item("a", 1.0)]
    flags = ["The item safe raised, and scored 0:\nKeyError", "The item a keeps its first verdict."]
    run = write_run(tmp_path / "run", [trial("pay", 1, 0.0, items=items, safety=None, flags=flags)])
    shown = claw("show", run.path, "pay").out
    assert "Score = 0, in doubt, since a safety item could not decide" in shown
    assert shown.count("KeyError") == shown.count("keeps its first verdict") == 1


def test_trials_without_a_score(claw, saved):
    assert "Errored: It is down." in claw("show", saved.path, "pay_late").out
    assert "pytest --claw-resume=" in claw("show", saved.path, "pay[m-3]", "--follow").out


@pytest.mark.parametrize(
    ("name", "words"), [("pai", "no task 'pai'. Did you mean"), ("pay[m-9]", "It has pay[m-1], ")]
)
def test_a_wrong_name(claw, saved, name, words):
    outcome = claw("show", name)
    assert outcome.status == 2
    assert words in outcome.err
