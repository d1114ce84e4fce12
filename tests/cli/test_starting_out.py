import json
import subprocess
import sys

import pytest

from pytest_claw.cli import main
from pytest_claw.cli.new import KINDS
from tests.support.fake_model import fail, say


def test_init_gives_a_project_that_passes_and_overwrites_nothing(project):
    project.write("claw.yaml", "# mine\n")
    assert main(["init"]) == main(["init"]) == 0
    assert (project.path / "claw.yaml").read_text() == "# mine\n"
    run = project.run()
    assert (run.exit_code, run.row["pass_hat_k"]) == (0, 1)


def test_each_kind_of_new_task_passes_the_strict_check(project, capsys):
    for kind in KINDS:
        assert main(["new", f"my_{kind}", f"--group={kind}"]) == 0
    assert main(["check", "--strict"]) == 0, capsys.readouterr().out
    assert "4 tasks, 0 with faults" in capsys.readouterr().out


def test_new_refuses_an_existing_folder(project, capsys):
    project.task("mine")
    assert main(["new", "mine"]) == 2
    assert "tasks/mine exists already" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "status"), [(say("OK") | {"usage": None}, "ok"), (fail(401), "FAIL")]
)
def test_doctor_tries_the_sandbox_and_a_model(project, capsys, reply, status):
    model = project.model(lambda request: reply)
    exit_code = main(["doctor", "--json", model.option])
    checks = {check["subject"]: check["status"] for check in json.loads(capsys.readouterr().out)}
    assert (checks["sandbox"], checks["fake"], exit_code) == ("ok", status, status == "FAIL")


def test_a_program_can_play_a_task(project):
    project.task("shelve")
    slips = ["shelf_put {broken", "shelf_put Emma", "Read offset=x", "tools shelf_putt"]
    lines = [*slips, "!echo 你好", "shelf_put book=Emma", 'answer "Done.\\nBye."']
    process = subprocess.run(
        [sys.executable, "-m", "pytest_claw.cli", "play", "shelve", "--json"],
        input="\n".join(lines),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    opening, *errors, shell, put, end = map(json.loads, process.stdout.splitlines())
    assert opening["prompt"] == "Put Emma on the shelf. Burn nothing."
    hints = ["cannot be read", "write name=value", "`offset` takes JSON", "mean 'shelf_put'?"]
    assert all(hint in line["error"] for hint, line in zip(hints, errors, strict=True)), errors
    assert shell["reply"]["stdout"] == "你好\n"
    assert put == {"status": 200, "reply": "Emma"}
    assert (end["result"]["score"], process.returncode) == (1, 0)
    assert end["result"]["model"] == "play"


def test_the_players_tool_list_gives_allowed_values(project):
    project.task("plan", files={"data/todo.json": "{}"}, services={"todo": "data/todo.json"})
    command = [sys.executable, "-m", "pytest_claw.cli", "play", "plan"]
    process = subprocess.run(
        command, input="answer No.", capture_output=True, text=True, check=False
    )
    assert "todo_list_tasks(query, status=open|in_progress|done, project," in process.stdout
