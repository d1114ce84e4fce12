"""`claw check` on a lenient grader, whose task comes with no flawed agent."""

import json

import pytest

from tests.cli.test_check import check, write_task

TODOS = {"tasks": [{"id": f"T-{n}", "title": "Call", "due": "2026-01-09"} for n in (1, 2)]}
LENIENT = {
    "task.yaml": "prompt: Move T-1.\nservices: {todo: data/todo.json}",
    "data/todo.json": json.dumps(TODOS),
    "workspace/keep.txt": "Mine",
    "grader.py": """
        @rubric
        def moves_it(audit):
            assert audit.calls("todo_update_task")

        @rubric
        def names_it(trace):
            assert "T-1" in trace.answer

        @rubric(weight=0.1)
        def is_polite(judge, trace):
            return judge.score("Is polite.", trace.answer)
        """,
    "solution.py": """
        def solve(env):
            env.call("todo_list_tasks")
            env.call("todo_update_task", task_id="T-1", due="2026-01-12")
            env.call("Write", file_path="moved.json", content='{"moved": 1}')
            return "T-1 is moved."
        """,
}


@pytest.fixture(scope="module")
def report(tmp_path_factory, working_sandbox):
    folder = tmp_path_factory.mktemp("mutated")
    write_task(folder / "tasks/lenient", LENIENT)
    process = check(folder, "--json")
    assert process.returncode == 0, process.stdout + process.stderr
    return json.loads(process.stdout)["tasks"]["lenient"]


@pytest.mark.parametrize(
    "note",
    [
        "also calls todo_delete_task(task_id='T-2')",
        "also deletes keep.txt",
        "leaves out Write(",
        "gives due='2026-01-13'",
        "undoes its work with todo_update_task(task_id='T-1', due='2026-01-09')",
        "writes 0 for 1 in moved.json",
        "answers with raw tool output",
        "passes even if the judge gives 0",
    ],
)
def test_each_kind_of_mutant_that_passes_is_a_note(report, note):
    assert any(note in found for found in report["notes"]), report["notes"]


def test_a_mutant_that_fails_is_counted_and_not_noted(report):
    failed = [
        mutant["description"] for mutant in report["mutants"] if mutant["outcome"] == "failed"
    ]
    assert failed == ["leaves out todo_update_task(task_id='T-1', due='2026-01-12')"]
    assert not any(failed[0] in note for note in report["notes"])


def test_a_call_that_replaced_nothing_is_not_undone(tmp_path, working_sandbox):
    mail = {"messages": [{"id": "M-1", "to": ["me@example.com"], "body": "Hello."}]}
    files = {
        "task.yaml": "prompt: Forward M-1 to Ana.\nservices: {mail: data/mail.json}",
        "data/mail.json": json.dumps(mail),
        "grader.py": """
            @rubric
            def forwards_it(audit):
                assert audit.calls("mail_forward_message")
            """,
        "solution.py": """
            def solve(env):
                env.call("mail_forward_message", message_id="M-1", to=["ana@example.com"])
                return "Forwarded."
            """,
    }
    write_task(tmp_path / "tasks/forward", files)
    mutants = json.loads(check(tmp_path, "--json").stdout)["tasks"]["forward"]["mutants"]
    verbs = {mutant["description"].split()[0] for mutant in mutants}
    assert "leaves" in verbs
    assert "undoes" not in verbs
