"""`claw new --from`."""

import json

import pytest

from pytest_claw.cli import main
from pytest_claw.formats import read_tasks
from tests.support.fake_model import say

ONCE = "--claw-trials=1"
CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "你好"}]},
    {"role": "assistant", "content": "Hello."},
    {"role": "user", "content": "Put: Emma\non the shelf."},
    {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "shelf_burn"}}]},
]
PERSISTENT = """
def solve(env):
    for args in [{}, *({"book": f"{env.prompt} {n}"} for n in range(8))]:
        env.attempt("shelf_put", args)
        env.attempt("shelf_look", {})
"""
COUNTING = """
async def faults_of_shelf_look(world):
    for number in range(99):
        await world.before("shelf_look")
        world.reply(200, number)
"""


def test_a_transcript_becomes_a_task_that_starts_at_the_last_request(project, capsys):
    project.write("chat.json", {"messages": CHAT})
    assert main(["new", "again", "--from=chat.json"]) == 0
    assert "shelf_burn" in capsys.readouterr().out
    model = project.model(lambda request: say("Done."))
    assert project.run(model.option, ONCE, "--claw-judge=fixed:1").row["score"] == 1
    said = [message["content"] for message in model.requests[0]["messages"][1:]]
    assert said == ["你好", "Hello.", "Put: Emma\non the shelf."]


def test_a_saved_trial_becomes_a_task_with_its_instance_and_its_faults(project, capsys):
    generate = "def generate(rng):\n    return {'values': {'n': rng.random()}}\n"
    files = {"generate.py": generate, "world.py": COUNTING}
    project.task(prompt="Book {{ n }}", solution=PERSISTENT, files=files)
    first = project.run(ONCE, "--claw-error-rate=0.5", "--claw-variant=3")
    assert any(call["injected"] for call in first.audit()["calls"])
    source = f"--from={first.trial_folder()}"
    assert main(["new", "again", source]) == 0
    second = project.run("tasks/again", ONCE)
    before, after = (
        [(c["tool"], c["args"], c["status"], c["response"]) for c in run.trace()["tool_calls"]]
        for run in (first, second)
    )
    assert after == before

    project.task(prompt="Another {{ n }}")
    assert main(["new", "later", source]) != 0
    assert "has changed since the trial" in capsys.readouterr().err
    assert not (project.path / "tasks/later").exists()


@pytest.mark.parametrize(
    ("file", "rows"),
    [
        ("rows.csv", 'id,who,sum\na,Al,2\nb,"Bo, ""B""",1.10'),
        ("rows.yaml", """[{id: a, who: Al, sum: 2}, {id: b, who: 'Bo, "B"', sum: 1.10}]"""),
    ],
)
def test_a_saved_case_keeps_only_its_row(project, file, rows):
    project.task(prompt="Pay {{ who }} {{ sum }}", cases=file, files={file: rows})
    trial = project.run(ONCE).trial_folder("shelve.b")
    assert main(["new", "again", f"--from={trial}"]) == 0
    assert [task.prompt for task in read_tasks(project.path / "tasks/again")] == [
        'Pay Bo, "B" 1.10'
    ]


def test_a_saved_case_from_json_keeps_its_values(project):
    row = {"id": "b", "sum": 1e22, "rates": [1e-07], "who": "a\x85\x7f", "note": None}
    project.task(cases="c.jsonl", files={"c.jsonl": json.dumps(row).encode()})
    assert main(["new", "again", f"--from={project.run(ONCE).trial_folder('shelve.b')}"]) == 0
    assert dict(read_tasks(project.path / "tasks/again")[0].case) == row
