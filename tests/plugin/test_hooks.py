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
