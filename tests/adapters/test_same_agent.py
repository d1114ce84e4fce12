"""A resume goes on with the agent that began the run, and its secrets stay out of the run."""

import json
import shutil
import sys
from urllib.parse import unquote

import pytest

from tests.adapters.test_proxy import USER, ask
from tests.support.fake_model import fail, say
from tests.support.project import shelver

AGENT = """
def run(env):
    from parts.prompts import SYSTEM
    return SYSTEM
"""
PROMPTS = "import os\nSYSTEM = os.getenv('STYLE', 'Be kind.') + os.getenv('MY_API_KEY', '')[:0]\n"


def interrupted(done, **which):
    shutil.rmtree(done.trial_folder(**which))
    return done.resume


@pytest.mark.parametrize("change", ["variable", "module", "key"])
def test_the_agents_modules_and_their_variables_are_compared(project, monkeypatch, change):
    project.task()
    project.write("mine.py", AGENT)
    project.write("parts/prompts.py", PROMPTS)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    resume = interrupted(project.run("--claw-agent=mine:run", "--claw-trials=2"), trial=2)
    if change == "module":
        project.write("parts/prompts.py", PROMPTS.replace("kind", "rude"))
    else:
        monkeypatch.setenv("STYLE" if change == "variable" else "MY_API_KEY", "Be rude.")
    if change == "key":
        assert project.run(resume).column("status") == ["failed"] * 2
    else:
        project.run(resume).assert_refused("A module that the agent imports, or an environment")


@pytest.mark.parametrize(("tasks", "trials"), [(1, 2), (3, 1)])
def test_another_system_prompt_stops_a_resume(project, run_python, tasks, trials):
    prompt = ["Be kind. It is 2026-03-01 10:00."]

    def agent(env):
        ask(env, messages=[{"role": "system", "content": prompt[0] + env.instructions}, *USER])

    for number in range(tasks):
        project.task(f"task{number}", today=f"2026-03-0{number + 1}")
    model = project.model(lambda request: say("Done."))
    done = run_python(agent, model.option, f"--claw-trials={trials}")
    resume = interrupted(done, task="task0", trial=trials)
    prompt[0] = "Be rude. It is 2026-03-01 10:00."
    refused = project.run(resume)
    assert refused.result("task0", trials)["score"] is None
    assert "The agent's system prompt is not that of" in refused.output
    prompt[0] = "Be kind. It is 2026-03-02 11:30."
    assert None not in project.run(resume).column("score")


def assert_no_canary(project, run):
    assert "canary" not in run.output
    for path in [*run.folder.rglob("*"), project.path / "junit.xml"]:
        assert "canary" not in str(path.relative_to(project.path))
        assert path.is_dir() or b"canary" not in path.read_bytes(), path


@pytest.mark.parametrize("query", ["code=canary%2Fone&v=canary-two", "canary-alone"])
def test_no_query_value_is_shown_or_saved(project, query):
    project.task()
    model = project.model(lambda request: fail(500, f"{query} {unquote(query)}"))
    option = f"{model.option}?{query}"
    run = project.run(option, "--claw-trials=1", "-v", "--junitxml=junit.xml")
    assert model.paths[0].endswith(query)
    assert_no_canary(project, run)
    project.run(run.resume).assert_refused("Name that model again")
    model.script = shelver
    assert project.run(run.resume, option).row["score"] == 1


def test_no_header_value_is_shown_or_saved(project):
    project.task()
    model = project.model(lambda request: fail(500, "Bad: canary-one, canary-two"))
    headers = {"X-Tenant": "canary-one", "Helicone": "Bearer canary-two"}
    alias = {"model": "m", "base_url": model.url, "params": {"extra_headers": headers}}
    project.write("claw.yaml", {"models": {"m": alias}})
    run = project.run("--claw-model=m", "--claw-trials=1", "--junitxml=junit.xml")
    assert model.headers[0]["X-Tenant"] == "canary-one"
    assert_no_canary(project, run)


def test_models_that_differ_only_in_a_hidden_value_are_refused(project):
    project.task()
    option = project.model().option
    run = project.run(f"{option}?deployment=a", f"{option}?deployment=b", "--claw-judge=fixed:1")
    assert "Give each an alias" in run.output
    assert not run.results


def test_a_run_that_stored_a_query_value_still_resumes(project):
    project.task()
    done = project.run(f"{project.model().option}?api-version=1", "--claw-trials=2")
    shutil.rmtree(done.folder / "trials")
    manifest = done.folder / "run.json"
    manifest.write_text(manifest.read_text().replace("[hidden]", "1"))
    resumed = project.run(done.resume)
    assert (resumed.row["score"], resumed.row["model"]) == (
        1,
        json.loads(manifest.read_text())["plan"][0][0],
    )
    assert project.run(done.regrade).row["score"] == 1
