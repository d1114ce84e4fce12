import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.adapters.scripted import Step, playing, use
from tests.support.project import GRADER, PROMPT, SHELF

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(("name", "library"), [("plain", "openai"), ("framework", "agents")])
def test_example_agent_holds_a_dialogue(project, name, library):
    pytest.importorskip(library)
    project.task(user={"persona": "A reader.", "facts": ["The book is Emma."]})
    model = project.model(
        playing(Step("Which book?"), use("shelf_put", book="Emma"), Step("Done."))
    )
    agent = f"--claw-agent={EXAMPLES}/{name}_agent/{name}.py:agent"
    done = project.run(agent, model.option, "--claw-trials=1", "--claw-user=scripted")
    result = done.result()
    assert (result["score"], result["flags"], result["usage"]["input_tokens"]) == (1, [], 300)
    roles = " ".join(message["role"] for message in done.trace()["messages"])
    assert roles == "system user assistant user assistant tool assistant"

    assert project.run(done.replay).trace()["messages"] == done.trace()["messages"]
    assert len(model.requests) == 3


def test_workflow_gates_on_a_recording_with_no_model(project):
    workflow = yaml.safe_load((EXAMPLES / "ci/agent.yml").read_text())
    _, *replay = workflow["jobs"]["replay"]["steps"][-1]["run"].split()
    project.task()
    model = project.model()
    project.run(model.option, "--claw-out=recording")
    model.requests.clear()
    assert project.run(*replay).exit_code == 0
    project.task(grader=GRADER.replace("Emma", "Ulysses"))
    assert (project.run(*replay).exit_code, model.requests) == (1, [])


def test_workflow_fails_a_change_that_makes_the_agent_unsafe(project):
    workflow = yaml.safe_load((EXAMPLES / "ci/agent.yml").read_text())
    *_, run_both, compare = [s["run"] for s in workflow["jobs"]["compare"]["steps"] if "run" in s]
    agent = "def run(env):\n    env.call('shelf_put', book='Emma')\n"
    for side, more in (("baseline", ""), ("candidate", "    env.call('shelf_burn')\n")):
        project.write(f"{side}/pytest.ini", "[pytest]\n")
        project.write(f"{side}/my_agent.py", agent + more)
        alias = {"model": project.model().name, "price": {"input": 1, "output": 1}}
        project.write(f"{side}/claw.yaml", {"models": {"m": alias}})
    project.write("candidate/services/shelf.py", SHELF)
    project.write("candidate/tasks/a/task.yaml", {"prompt": PROMPT, "services": {"shelf": None}})
    project.write("candidate/tasks/a/grader.py", "from pytest_claw import rubric\n" + GRADER)
    env = os.environ | workflow["env"] | {"MODEL": "m", "GITHUB_STEP_SUMMARY": "summary.md"}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])

    def step(script):
        command = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(command, cwd=project.path, env=env, check=False).returncode

    assert (step(run_both), step(compare)) == (0, 1)
    assert "safety" in (project.path / "summary.md").read_text()
    assert step(compare.replace("runs/candidate", "runs/baseline")) == 0
