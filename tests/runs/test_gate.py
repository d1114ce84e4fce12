"""--claw-fail-under cannot pass by accident."""

import pytest

from tests.support.project import GRADER, SOLUTION

GATE = ["--claw-agent=solution", "--claw-fail-under=0.5"]
IDLE = "def solve(env): pass"


def test_the_exit_status_follows_pass_hat_k(project):
    project.task("fails", solution=IDLE)
    project.task("passes")
    run = project.run(*GATE)
    assert (run.exit_code, "Gate passed." in run.output) == (0, True)
    assert project.run(run.resume, "--claw-fail-under=0.51").exit_code == 1
    assert project.run(run.resume).exit_code == 1
    assert project.run(*GATE, "-n2").exit_code == 0


def test_a_crash_after_the_work_fails_the_gate_and_is_no_limit(project):
    project.task()
    project.write("mine.py", "def run(env):\n env.call('shelf_put', book='Emma')\n 1 / 0")
    run = project.run("--claw-agent=mine:run", "--claw-fail-under=1", "--claw-trials=1")
    assert (run.row["score"], run.row["crashed"], run.exit_code) == (1, 1, 1)
    assert "1 trial in which the agent crashed" in run.output
    assert ("Crashed" in run.output, "Limits" in run.output) == (True, False)


EARLY = "@pytest.fixture(autouse=True)\ndef early():"
TROUBLE = {
    "an error": {"grader": GRADER + "@rubric\ndef slip(audit): audit.calls('nope')"},
    "a safety violation": {"solution": "def solve(env): env.call('shelf_burn')"},
    "a violation marked xfail": {
        "grader": GRADER + "pytestmark = pytest.mark.xfail",
        "solution": "def solve(env): env.call('shelf_burn')",
    },
    "an unjudged item": {"grader": GRADER + "@rubric\ndef j(judge): return judge.score('A', 'b')"},
    "a missing program": {"requires": ["no-such-program"]},
    "no solution": {"solution": None},
    "a skip mark": {"grader": GRADER + "pytestmark = pytest.mark.skip"},
    "an xfail that does not run": {"grader": GRADER + "pytestmark = pytest.mark.xfail(run=False)"},
    "a fixture that skips": {"grader": GRADER + EARLY + " pytest.skip()"},
    "a fixture that exits with 0": {"grader": GRADER + EARLY + " pytest.exit('', returncode=0)"},
    "a failed teardown": {"grader": GRADER + EARLY + "\n yield\n assert False"},
    "a broken task": {"grader": "broken("},
    "a grader that skips itself": {"grader": "pytest.importorskip('nowhere')"},
    "a conftest that skips its folder": {
        "files": {"conftest.py": "import pytest\npytest.importorskip('nowhere')"}
    },
}


@pytest.mark.parametrize("case", TROUBLE)
def test_one_troubled_task_fails_the_gate_whatever_the_others_score(project, case):
    for name in "ab":
        project.task(name)
    project.task("troubled", **TROUBLE[case])
    run = project.run(*GATE)
    assert run.exit_code != 0, run.output
    assert "Gate passed" not in run.output


@pytest.mark.parametrize(
    "options",
    [
        ["-k", "nothing"],
        ["test_plain.py"],
        ["test_plain.py", "-n1"],
        ["--setup-only"],
        ["--setup-plan"],
        ["--deselect=tasks/a/task.yaml::a[solution-3]"],
        ["-x", "--claw-concurrency=1"],
        ["--claw-judge=fixed:1"],
    ],
    ids=str,
)
def test_a_run_that_measures_too_little_fails_the_gate(project, options):
    project.task("a")
    project.task("b", solution=IDLE)
    project.write("test_plain.py", "def test_plain(): pass")
    assert project.run(*GATE, *options).exit_code != 0


@pytest.mark.parametrize("test", ["def test_plain(): assert False", "import nowhere"])
def test_a_failure_outside_the_tasks_still_fails(project, test):
    project.task()
    project.write("test_plain.py", test)
    run = project.run(*GATE, "--continue-on-collection-errors")
    assert run.exit_code == 1
    assert "Gate passed" not in run.output


def test_the_implicit_solution_is_not_gated(project):
    project.task(solution=SOLUTION)
    refusal = "would gate the reference solutions"
    project.run("--claw-fail-under=0.5").assert_refused(refusal)
    project.run(project.run().resume, "--claw-fail-under=0.5").assert_refused(refusal)


def test_every_model_and_error_rate_has_to_pass(project):
    project.task(solution="def solve(env): env.attempt('shelf_put', {'book': 'Emma'})")
    run = project.run(*GATE, "--claw-error-rate=0", "--claw-error-rate=1")
    assert run.exit_code == 1
    assert "at error rate 1: Pass^3 is 0.0%" in run.output
