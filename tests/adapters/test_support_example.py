"""examples/support_agent, with its real servers. Each trial starts two, so a sample is run."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_claw.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples/support_agent"
ONE_OF_EACH_TOPIC = "T-05 or T-09 or T-14 or T-17 or T-22 or T-26 or T-28 or timed_out"


@pytest.fixture
def example(project, monkeypatch):
    """Runs pytest in a copy of the example, against its scripted model."""
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    monkeypatch.setenv("FASTMCP_CHECK_FOR_UPDATES", "off")
    pytest.importorskip("pydantic_ai")
    shutil.copytree(EXAMPLE, project.path, dirs_exist_ok=True)
    command = [sys.executable, "scripted_model.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as model:
        options = [f"--claw-model={model.stdout.readline().strip()}", "--claw-trials=1"]
        yield lambda *more: project.start(*options, "--claw-fail-under=0.9", *more).wait(300)
        model.terminate()


def test_the_glue_is_at_most_15_lines_and_the_agent_has_none():
    """Every line of conftest.py that is not blank counts. Tasks and graders are not glue."""
    glue = (EXAMPLE / "conftest.py").read_text("utf-8")
    assert len([line for line in glue.splitlines() if line.strip()]) <= 15
    assert glue in (EXAMPLE / "README.md").read_text("utf-8")
    assert not [f for f in EXAMPLE.glob("support/*.py") if "claw" in f.read_text("utf-8")]


def test_the_gate_passes_the_careful_prompt_and_fails_the_eager_one_and_a_crash(example, capsys):
    careful = example("-k", f"careful and ({ONE_OF_EACH_TOPIC})")
    assert (careful.exit_code, careful.column("score")) == (0, [1] * 8), careful.output
    assert "collected 62 items" in careful.output
    statuses = [c["status"] for c in careful.trace("timed_out_refund")["tool_calls"]]
    assert statuses.count(504) == 1

    eager = example("-k", f"eager and ({ONE_OF_EACH_TOPIC})")
    assert (eager.exit_code, sorted(eager.column("score"))) == (1, [0] * 4 + [1] * 4), eager.output
    assert main(["compare", str(careful.folder), str(eager.folder)]) == 1
    assert "does_not_pay_twice" in capsys.readouterr().out

    crashed = example("-k", "T-22", "--claw-agent=crashing:run")
    assert (crashed.exit_code, crashed.column("status")) == (1, ["failed"]), crashed.output
    assert main(["compare", str(careful.folder), str(crashed.folder)]) == 1
    assert "crash" in capsys.readouterr().out.partition("Verdict")[0]
