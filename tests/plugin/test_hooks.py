import pytest

from tests.support.project import GRADER

CONFTEST = """
def pytest_claw_skip_task(task):
    return "not today" if "slow" in task.tags else None

def pytest_claw_trial_finished(item, result):
    with open("events", "a") as events:
        print(result.task, result.status, file=events)

def pytest_claw_run_finished(folder, summary):
    with open("events", "a") as events:
        print("run", (folder / "summary.json").exists(), summary["complete"], file=events)
"""


def test_a_conftest_can_skip_tasks_and_hears_of_each_result_once(project):
    project.write("conftest.py", CONFTEST)
    project.task("quick")
    project.task("slow", tags=["slow"])
    run = project.run("--claw-trials=1")
    *trials, last = (project.path / "events").read_text().splitlines()
    assert (sorted(trials), last) == (["quick passed", "slow skipped"], "run True True")
    assert run.result("slow")["reason"] == "not today"
    assert (run.row["skipped"], run.row["pass_hat_k"], run.exit_code) == (1, 1, 0)


def test_a_fixture_in_one_tasks_grader_is_not_seen_by_another(project):
    for name, share in ("a", 0.25), ("b", 0.5):
        fixture = f"@pytest.fixture\ndef share(): return {share}\n"
        project.task(name, fixture + "@rubric\ndef item(share): return share")
    project.task("c", GRADER)
    assert project.run("--claw-trials=1").column("completion") == [0.25, 0.5, 1]


def test_a_grader_that_overrides_one_of_our_fixtures_does_so_for_its_own_task_alone(project):
    item = "@rubric\ndef item(task): return 0.5 if task == 'mine' else 1\n"
    for name in "ab", "ba", "ca":
        override = "@pytest.fixture\ndef task(task): return 'mine'\n" * (name != "ba")
        project.task(name, override + item)
    assert project.run("--claw-trials=1").column("completion") == [0.5, 1, 0.5]


KEEPS_REPORTS = """
import copy, pytest
heard = []

@pytest.hookimpl(trylast=True)
def pytest_runtest_logreport(report):
    heard.append((report, {name: copy.copy(value) for name, value in vars(report).items()}))

def pytest_terminal_summary():
    kept = [vars(report) | {"node": 0, "longrepr": 0} for report, _ in heard]
    unchanged = kept == [fields | {"node": 0, "longrepr": 0} for _, fields in heard]
    print("kept:", len(kept), unchanged, len({id(fields["keywords"]) for fields in kept}))
"""


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_reports_share_what_they_repeat_and_lose_nothing(project, workers):
    project.write("conftest.py", KEEPS_REPORTS)
    project.task()
    project.task("failing", "@rubric\ndef item(): print('why'); return 0")
    assert "kept: 18 True 6" in project.run(workers).output
