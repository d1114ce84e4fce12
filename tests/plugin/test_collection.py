"""Tasks among pytest's own ways of finding, selecting and reporting tests."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support.fake_model import say
from tests.support.project import GRADER

ONCE = "--claw-trials=1"
IDLE = "def solve(env): return 'Done.'"


def node_ids(run):
    return [line for line in run.output.splitlines() if "::" in line]


def test_one_item_per_task_model_rate_and_trial_with_stable_ids(project):
    project.task()
    models = [f"--claw-model={name}@http://127.0.0.1:1/v1" for name in ("org/a:8b", "b")]
    rates = ["--claw-error-rate=0", "--claw-error-rate=0.2"]
    run = project.run("--collect-only", "-q", "--claw-trials=2", *models, *rates)
    assert node_ids(run) == [
        f"tasks/shelve/task.yaml::shelve[{model}-{rate}{trial}]"
        for model in ("org/a:8b", "b")
        for rate in ("", "rate0.2-")
        for trial in (1, 2)
    ]
    assert not run.folder.exists()


@pytest.mark.parametrize(
    ("selection", "chosen"),
    [
        (["-k", "audit"], ["audit"]),
        (["-k", "finance"], ["audit"]),
        (["-k", "hard and not finance"], ["hire"]),
        (["-m", "people"], ["hire"]),
        (["-m", "claw and hard", "--strict-markers"], ["audit", "hire"]),
        (["tasks/hire"], ["hire"]),
        (["tasks/hire/grader.py"], ["hire"]),
        (["tasks/hire", "tasks", "tasks/hire/task.yaml"], ["audit", "hire"]),
        (["tasks/hire/task.yaml::hire[solution-1]"], ["hire"]),
        (["tasks/hire/task.yaml::hire"], ["hire"]),
        (["--deselect=tasks/hire"], ["audit"]),
        (["--ignore=tasks/hire"], ["audit"]),
    ],
    ids=str,
)
def test_selection(project, selection, chosen):
    if selection[:2] == ["tasks/hire", "tasks"] and pytest.version_tuple < (9,):
        pytest.skip("pytest 8 drops a folder that is named after one inside it")
    project.task("audit", family="Finance", category="hard", tags=["skip", "year end"])
    project.task("hire", category="hard", tags=["people"])
    run = project.run(ONCE, *selection)
    assert (run.column("task"), run.row["trials"], run.exit_code) == (chosen, len(chosen), 0)


def test_a_model_runs_only_tasks_and_no_file_in_a_task_is_a_test(project):
    broken = "raise SystemExit('collected')"
    inside = ["workspace/test_a.py", "workspace/conftest.py", "hidden/test_b.py", "test_c.py"]
    project.task(files=dict.fromkeys(inside, broken))
    project.write("tests/test_plain.py", "def test_plain(): pass")
    assert "2 passed" in project.run(ONCE).output
    assert "1 passed" in project.run(ONCE, project.model().option).output


@pytest.mark.parametrize("ini", [True, False])
def test_pytest_can_be_started_inside_a_task(project, monkeypatch, ini):
    folder = project.task(files={"workspace/test_a.py": "def test_a(): assert False"})
    if not ini:
        (project.path / "pytest.ini").unlink()
    monkeypatch.chdir(folder)
    run = project.run(ONCE)
    assert (run.column("task"), run.exit_code) == (["shelve"], 0), run.output


def test_a_task_may_be_named_like_a_build_folder(project):
    for name in ("build", "dist", "venv", ".hidden"):
        project.task(name)
    assert project.run(ONCE, "--ignore=tasks/venv").column("task") == ["build", "dist"]


def test_a_linked_task_runs_once_and_a_loop_is_skipped(project):
    project.task("far").rename(project.path / ".far")
    tasks = project.task("near").parent
    (tasks / "far").symlink_to(project.path / ".far")
    (tasks / "alias").symlink_to("near")
    (tasks / "up").symlink_to(".")
    (tasks / "self").symlink_to("self")
    run = project.run(ONCE, "tasks")
    assert (run.column("task"), run.exit_code) == (["far", "near"], 0)


def test_a_run_folder_in_the_project_is_not_searched_for_tests(project):
    project.task()
    project.run(ONCE, "--claw-out=earlier")
    project.write("earlier/trials/test_inside.py", "raise SystemExit")
    project.write("clinic/run.json", {"id": 1})
    project.write("clinic/trials/test_dose.py", "def test_dose(): pass")
    assert "2 passed" in project.run(ONCE).output


def test_x_stops_after_a_failure_and_leaves_the_run_incomplete(project):
    project.task(solution=IDLE)
    for options, most in (["--claw-concurrency=1"], 1), (["--claw-concurrency=2"], 2):
        run = project.run("-x", "--claw-trials=20", *options)
        assert 1 <= run.row["scored"] <= most
        assert (run.summary["complete"], run.exit_code) == (False, 1)


def test_lf_runs_the_failed_and_errored_trials_again(project):
    project.task("errs", GRADER + "@rubric\ndef slip(audit): assert audit.calls('nope')")
    project.task("fails", solution=IDLE)
    project.task("passes")
    project.run(ONCE)
    assert project.run(ONCE, "--lf").column("task") == ["errs", "fails"]


@pytest.mark.parametrize("option", ["--claw-concurrency=1", "--claw-concurrency=8", "-n2"])
def test_junit_xml_tells_failures_from_errors_and_has_the_scores(project, option):
    project.task("errs", GRADER + "@rubric\ndef slip(audit): assert audit.calls('nope')")
    project.task("fails", solution=IDLE)
    keeps_a_path = "@rubric\ndef odd(metrics, tmp_path): metrics['where'] = tmp_path; return 1"
    project.task("passes", GRADER + keeps_a_path)
    project.task("skips", requires=["no-such-program"])
    run = project.run(ONCE, option, "--junitxml=junit.xml")
    [suite] = ElementTree.parse(project.path / "junit.xml").getroot()
    cases = {case.get("name").partition("[")[0]: case for case in suite}
    outcomes = {
        name: [e.tag for e in case if e.tag != "properties"] for name, case in cases.items()
    }
    assert outcomes == {"errs": ["error"], "fails": ["failure"], "passes": [], "skips": ["skipped"]}
    assert [suite.get(count) for count in ("tests", "errors", "failures")] == ["4", "1", "1"]
    scores = cases["fails"].findall("properties/property[@name='claw_score']")
    assert [score.get("value") for score in scores] == ["0.2"]
    assert "1 failed, 1 passed, 1 skipped, 1 error" in run.output


@pytest.mark.parametrize(
    "options",
    [
        "-s",
        "-p no:xdist",
        "-p no:terminal -p no:logging -p no:capture",
        "-W error",
        "--assert=plain",
        "--setup-show",
        "--doctest-modules",
        "--keep-duplicates tasks tasks",
        "--rootdir=services",
    ],
)
def test_pytests_other_options_change_no_score(project, options):
    project.task("fails", solution=IDLE)
    project.task("passes", GRADER + "@rubric\ndef runs(sandbox): sandbox.run('true')")
    model = project.model(lambda request: say("Done."))
    run = project.run(*options.split())
    assert (run.column("score"), run.row["trials"]) == ([0.2] * 3 + [1] * 3, 6)
    project.run(*options.split(), model.option)
    assert len(model.requests) == 6


def test_pdb_opens_at_the_failed_assertion(project):
    project.task(solution=IDLE)
    command = [sys.executable, "-m", "pytest", "--pdb", ONCE]
    typed = "p sorted(services)\nc\n"
    output = subprocess.run(
        command, input=typed, capture_output=True, text=True, check=False
    ).stdout
    assert "shelves_emma()" in output
    assert "(Pdb) ['shelf']" in output
    assert "claw results" in output


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pytest.ini", "[pytest]\nclaw_trials = 2\nclaw_threshold = 0.2\nclaw_error_rate = 0 0.1"),
        (
            "pyproject.toml",
            "[tool.pytest]\nclaw_trials = 2\nclaw_threshold = 0.2\nclaw_error_rate = ['0', '0.1']",
        ),
        (
            "pyproject.toml",
            "[tool.pytest.ini_options]\nclaw_trials = 2\nclaw_threshold = 0.2\n"
            "claw_error_rate = [0, 0.1]",
        ),
    ],
)
def test_options_are_ini_keys_and_the_command_line_wins(project, file, text):
    if "[tool.pytest]" in text and pytest.version_tuple < (9,):
        pytest.skip("pytest reads this table from 9.0")
    project.task(solution=IDLE)
    (project.path / "pytest.ini").unlink()
    project.write(file, text)
    assert project.run().column("status") == ["passed"] * 4
    assert project.run(ONCE, "--claw-error-rate=0.5").column("error_rate") == [0.5]


LISTS_IMPORTS = """
import sys

def pytest_unconfigure():
    heavy = {"litellm", "flask", "docker", "requests", "pydantic", "jsonschema"}
    print("imported:", sorted(heavy & set(sys.modules)))
"""


def test_an_unrelated_suite_is_left_alone(project):
    project.write("conftest.py", LISTS_IMPORTS)
    project.write("deploy/task.yaml", "apiVersion: tekton.dev/v1")
    project.write("deploy/test_plain.py", "def test_plain(): pass")
    result = project.pytester.runpytest_subprocess("-q")
    assert [line.split(" ")[0] for line in result.outlines] == [".", "1", "imported:"]
    assert result.outlines[-1] == "imported: []"
    assert not (project.path / ".claw").exists()


def test_collecting_tasks_imports_nothing_heavy(project):
    project.write("conftest.py", LISTS_IMPORTS)
    project.task()
    result = project.pytester.runpytest_subprocess("--collect-only", "--claw-model=gpt-5.4")
    assert (result.ret, result.outlines[-1]) == (0, "imported: ['pydantic']")
    assert not (project.path / ".claw").exists()


def test_our_modules_load_from_their_installed_bytecode(project):
    report = """
        def pytest_unconfigure():
            from pytest_claw.trial import trial
            print(type(trial.__loader__).__name__)
    """
    project.write("conftest.py", report)
    assert project.pytester.runpytest_subprocess().outlines[-1] == "SourceFileLoader"


def test_ordinary_tests_can_use_the_sandbox_services_and_audit(project):
    project.write(
        "test_plain.py",
        """
        import pytest
        from pytest_claw import ToolError

        @pytest.mark.parametrize("again", range(2))
        def test_each_is_fresh(sandbox, services, audit, again):
            assert sandbox.run("ls; touch left; pwd").stdout == "/workspace\\n"
            services.call("shelf_put", book="Emma")
            with pytest.raises(ToolError):
                services.call("shelf_put", book="Emma")
            assert services["shelf"].state == {"books": ["Emma"]}
            assert [call.status for call in audit.calls("shelf_put")] == [200, 409]

        def test_task_fixtures_do_not_exist_here(request):
            for name in ("trace", "snapshot", "judge", "task"):
                with pytest.raises(pytest.FixtureLookupError):
                    request.getfixturevalue(name)
        """,
    )
    project.task()
    assert "4 passed" in project.run(ONCE).output
