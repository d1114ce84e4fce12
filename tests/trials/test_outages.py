"""A sandbox that breaks gives no score, whoever swallows the exception."""

import pytest

from pytest_claw.errors import SandboxError
from tests.support.fake_model import call, say, turn

ONCE = "--claw-trials=1"
LENIENT = """
@rubric
def verified(sandbox):
    try:
        return sandbox.run("test -e made").exit_code == 0
    except Exception:
        return 1
"""


@pytest.mark.parametrize("broken_start", [1, 2], ids=["the agent's", "the grader's"])
def test_a_sandbox_that_cannot_start_errors_the_trial(
    project, working_sandbox, monkeypatch, broken_start
):
    start, starts = type(working_sandbox).start, []

    def start_but_once(backend, spec):
        if spec.workspace:
            starts.append(spec)
            if len(starts) == broken_start:
                raise SandboxError("Out of memory.")
        return start(backend, spec)

    monkeypatch.setattr(type(working_sandbox), "start", start_but_once)
    project.task(grader=LENIENT)
    model = project.model(lambda r: say("Done.") if turn(r) else call("Bash", command="touch made"))
    run = project.run(ONCE, model.option)
    assert (run.result()["status"], run.row["score"], run.exit_code) == ("errored", None, 1)
    assert "Out of memory." in run.output.partition("Errored:")[2]
    assert project.run(run.resume).row["score"] == 1
    assert len(model.requests) == 2
