"""Several agents in one run, and what tells one run from another."""

import json
import subprocess

import pytest

from pytest_claw.cli import main
from pytest_claw.runs.git import current_commit

ONCE = "--claw-trials=1"
AGENT = "def run(env): env.call('shelf_put', book={!r})"
FIXTURE = """
import pytest

@pytest.fixture(params=["Emma", pytest.param("Ulysses", id="other")], scope="{}")
def agent(request):
    book = request.param
    return lambda env: str(env.call("shelf_put", book=book))
"""


def scores(run):
    assert run.summary, run.output
    return {row["model"]: row["pass_rate"] for row in run.summary["results"]}


@pytest.mark.parametrize("changed", ["good", "bad"])
def test_each_agent_has_a_row_and_must_be_unchanged_for_a_resume(project, changed):
    project.task()
    project.write("good.py", AGENT.format("Emma"))
    project.write("bad.py", AGENT.format("Ulysses"))
    agents = [f"--claw-agent={name}" for name in ("good:run", "bad:run", "idle", "good:run")]
    run = project.run(*agents, ONCE)
    assert scores(run) == {"good:run": 1, "bad:run": 0, "idle": 0}
    assert scores(project.run(run.resume, *agents[::-1])) == scores(run)
    project.run(run.resume, agents[0]).assert_refused("--claw-agent=good:run, bad:run, idle")
    project.write(f"{changed}.py", AGENT.format("Dune"))
    project.run(run.resume).assert_refused("The agent's code changed")


@pytest.mark.parametrize("scope", ["function", "session"])
def test_each_parameter_of_the_fixture_has_a_row(project, scope):
    project.task()
    project.write("conftest.py", FIXTURE.format(scope))
    run = project.run("--claw-concurrency=6", "--claw-agent=solution", "--claw-agent=agent")
    assert scores(run) == {"solution": 1, "agent[Emma]": 1, "agent[other]": 0}
    assert scores(project.run(run.regrade)) == scores(run)


def test_parameters_multiply_with_models_and_can_be_compared(project, capsys):
    project.task()
    project.write("conftest.py", FIXTURE.format("function"))
    model = project.model()
    run = project.run(model.option, "--claw-label=nightly")
    assert scores(run) == {f"agent[Emma]+{model.name}": 1, f"agent[other]+{model.name}": 0}
    capsys.readouterr()
    assert main(["compare", str(run.folder), "--model=agent[Emma]", "--model=agent[other]"]) == 1
    assert "(nightly" in capsys.readouterr().out
    assert main(["show", str(run.folder), "shelve[agent[other]+fake-2]"]) == 0


@pytest.mark.parametrize("stored", ["solution", None])
def test_a_run_that_stored_one_agent_resumes(project, stored):
    project.task()
    run = project.run(ONCE)
    manifest = json.loads((run.folder / "run.json").read_bytes())
    manifest["settings"]["agent"] = stored
    del manifest["label"], manifest["commit"]
    project.write(run.folder / "run.json", manifest)
    assert scores(project.run(run.resume, "--claw-agent=solution")) == {"solution": 1}


@pytest.mark.parametrize("table", ["tool.pytest", "tool.pytest.ini_options"])
@pytest.mark.parametrize("written", ["idle", ["idle"]], ids=str)
def test_the_ini_key_takes_one_agent_or_a_list(project, table, written):
    if table == "tool.pytest" and pytest.version_tuple < (9,):
        pytest.skip("pytest reads this table from 9.0")
    project.task()
    (project.path / "pytest.ini").unlink()
    project.write("pyproject.toml", f"[{table}]\nclaw_agent = {written!r}")
    assert scores(project.run(ONCE)) == {"idle": 0}


def test_a_run_records_its_commit(project):
    def git(*words):
        settings = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        return subprocess.check_output(["git", *settings, *words], text=True).strip()

    project.task()
    git("init", "-q")
    assert current_commit(project.path) is None
    git("add", "pytest.ini")
    git("commit", "-qm", "Begin", "--no-gpg-sign")
    commit = git("rev-parse", "HEAD")
    assert json.loads((project.run(ONCE).folder / "run.json").read_bytes())["commit"] == commit
    project.write("pytest.ini", "[pytest]\n\n")
    assert current_commit(project.path) == f"{commit}-dirty"


def test_a_resume_can_select_one_of_the_agents(project):
    source = "def run(env):\n    env.call('shelf_put', book='Emma')\n"
    project.task()
    project.write("first.py", source)
    project.write("second.py", source)
    run = project.run("--claw-trials=1", "--claw-agent=first.py:run", "--claw-agent=second.py:run")
    (run.trial_folder(model="first.py:run") / "result.json").unlink()
    resumed = project.run(run.resume, "-k=first")
    assert (resumed.column("score"), resumed.exit_code) == ([1, 1], 0), resumed.output
    project.write("first.py", source + "# Edited")
    project.run(run.resume, "-k=first").assert_refused("agent's code changed")


def test_a_pattern_that_matches_nothing_is_refused_beside_another_agent(project):
    project.task("a")
    project.task("b", solution="def wrong_idles(env): pass")
    options = ["--claw-trials=1", "--claw-agent=idle"]
    project.run(*options, "--claw-agent=solution:rong_*").assert_refused("matches no function")
    assert project.run(*options, "--claw-agent=solution:wrong_*").column("task") == ["a", "b", "b"]
