"""A folder with `cases` in whole runs."""

import json
from datetime import date

import pytest

from pytest_claw.cli import main
from pytest_claw.errors import InputError
from pytest_claw.formats import read_tasks
from pytest_claw.release.freeze import freeze

ONCE = "--claw-trials=1"
ROWS = 'ID,Title,Size\nT-1,"Say ""hi"": {{ id }}",007\na/b::c [1],Two,2\n'
GRADER = """
with open("imports.txt", "a") as log:
    log.write("x")

@rubric
def added(services, trace, case):
    assert [t["title"] for t in services["todo"].state["tasks"]] == [case["size"], case["TITLE"]]
    assert trace.answer == f"Add {case['title']}|{case['id']}"
"""
SOLUTION = """
def solve(env, case):
    env.call("todo_create_task", title=case["title"])
    return env.prompt + "|" + case["id"]
"""


def write_task(project, rows=ROWS, grader=GRADER, solution=SOLUTION, files=None, **keys):
    data = 'tasks: [{id: T-1, title: "{{ size }}"}]'
    files = {"rows.csv": rows.encode(), "data/todo.yaml": data} | (files or {})
    keys = {"prompt": "Add {{ title }}", "services": {"todo": "data/todo.yaml"}} | keys
    return project.task("add", grader, solution, files, cases="rows.csv", **keys)


def test_each_row_is_a_task_and_the_grader_is_imported_once(project):
    write_task(project, tags=["size{{ size }}"])
    run = project.run(ONCE)
    assert [(r["task"], r["score"]) for r in run.results] == [("add.T-1", 1), ("add.a-b-c-1", 1)]
    assert (project.path / "imports.txt").read_text() == "x"
    assert len(list(run.folder.glob("workspaces/*"))) == 1
    for selection in ["-k=T-1", "-m=size007", "tasks/add/task.yaml::add.T-1"]:
        assert project.run(ONCE, selection).column("task") == ["add.T-1"]


def test_an_edit_to_one_row_leaves_the_others_results_valid(project):
    write_task(project, "id,title,size,note\na,One,1,\nb,Two,2,\n")
    run = project.run(ONCE)
    assert project.run(run.replay).column("score") == [1, 1]
    write_task(project, "note,id,title,size\n,new,Three,3\nedited,b,Two,2\n,a,One,1\n")
    project.run(run.resume).assert_refused("add.b: its row", "--claw-regrade")
    assert project.run(run.resume, "-k=add.a").exit_code == 0
    assert project.run(run.regrade).column("score") == [1, 1]
    write_task(project, "id,title,size,note\na,One,1,\nb,Other,2,edited\n")
    project.run(run.regrade).assert_refused("add.b: its prompt")


def test_a_row_that_a_fixture_may_have_given_the_agent_is_not_regraded_after_an_edit(project):
    project.write(
        "conftest.py",
        "import pytest\n@pytest.fixture\ndef agent(case): return lambda env: case['note']",
    )
    grader = "@rubric\ndef echoes(trace, case): assert trace.answer == case['note']"
    write_task(project, "id,title,size,note\na,One,1,old\n", grader)
    run = project.run(ONCE)
    assert project.run(run.regrade).column("score") == [1]
    assert project.run(run.resume).exit_code == 0
    write_task(project, "id,title,size,note\na,One,1,new\n", grader)
    for option in (run.resume, run.regrade):
        refused = project.run(option)
        refused.assert_refused("add.a: its row changed, and a fixture had it")
        assert "Use --claw-regrade" not in refused.output


def test_a_misspelt_column_is_named_before_the_run(project):
    write_task(project, grader=GRADER.replace('"size"', '"sise"'))
    project.run().assert_refused("grader.py, line", "no column 'sise'", "Size")
    write_task(project, files={"workspace/a.txt": "{{ titel }}"})
    project.run().assert_refused("a.txt", "no column 'titel'")


def test_files_are_filled_and_the_agent_sees_nothing_else_of_the_row(project):
    grader = """
    @rubric
    def filled(snapshot, sandbox, case):
        assert snapshot.read_json("t.json") == {"title": case["title"]}
        assert sandbox.run("cat /hidden/*").stdout == case["secret"]
    """
    files = {"workspace/t.json": '{"title": "{{ title }}"}', "hidden/s": "{{ secret }}"}
    folder = write_task(
        project, 'id,title,size,secret\na,"""x""\n\\",1,zebra\n', grader, files=files
    )
    project.write(
        "nosy.py",
        f"""
        def agent(env):
            seen = [repr(getattr(env, name)) for name in dir(env) if name[0] != "_"]
            return str([seen, env.call("Bash", command="cat {folder}/rows.csv /hidden/* *")])
        """,
    )
    run = project.run(ONCE, "--claw-agent=nosy.py:agent")
    assert run.result()["score"] == 1
    assert "No such file" in json.dumps(run.trace())
    assert "zebra" not in json.dumps(run.trace())


def test_a_cell_that_is_no_number_errors_the_trial_and_scores_no_0(project):
    grader = "@rubric\ndef big(case):\n    assert case.number('size') > 1"
    write_task(project, "id,title,size\na,One,n/a\nb,Two,2\n", grader)
    run = project.run(ONCE)
    assert run.column("status") == ["errored", "passed"]
    assert "rows.csv, line 2: `size`: 'n/a'" in run.result("add.a")["reason"]


def test_a_real_servers_database_is_filled(project):
    project.write(
        "shop_app.py", "import flask\napp = flask.Flask('shop')\napp.get('/a')(lambda: {})"
    )
    grader = """
    @rubric
    def seeded(services, case):
        assert services["shop"].state["orders"] == [{"title": case["title"], "size": 7}]
    """
    sql = "CREATE TABLE orders (title, size INT); INSERT INTO orders VALUES ({{title}}, {{size}});"
    services = {"shop": {"app": "shop_app:app", "data": "shop.sql"}}
    rows = "id,title,size\na,O'Neil,007\nb,Two,7\n"
    write_task(project, rows, grader, "def solve(env): pass", {"shop.sql": sql}, services=services)
    run = project.run(ONCE)
    assert run.column("score") == [1, 1], run.output


def test_without_cases_braces_and_the_name_case_are_the_projects_own(project):
    project.write("conftest.py", "import pytest\n@pytest.fixture\ndef case(): return '{{ x }}'")
    grader = "@rubric\ndef same(task, case):\n    assert task.prompt == case"
    project.task(grader=grader, prompt="{{ x }}")
    assert project.run(ONCE).result()["score"] == 1


def test_a_release_holds_all_the_cases(project, capsys):
    write_task(project)
    assert main(["release", "freeze", "--name=may"]) == 0
    run = project.run(ONCE, "releases/may")
    assert (run.column("task"), run.column("score")) == (["add.T-1", "add.a-b-c-1"], [1, 1])
    capsys.readouterr()
    assert main(["show", str(run.folder), "add.T-1"]) == 0
    assert "Passed" in capsys.readouterr().out
    with pytest.raises(InputError, match="all the cases of"):
        freeze(read_tasks(project.path / "tasks/add")[:1], {}, "june", date.max, project.path / "r")


def test_check_takes_a_sample_and_asks_one_case_to_catch_a_wrong_agent(project, capsys):
    flawed = """
def wrong_on_some(env, case):
    return solve(env, case) if case["id"] != "c" else ""

def wrong_on_none(env, case):
    return solve(env, case)
"""
    rows = "id,title,size\n" + "".join(f"{name},Title,1\n" for name in "abcd")
    write_task(project, rows, solution=SOLUTION + flawed)
    assert main(["check", "--json", "--cases=3", "--mutants=1"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (len(report["tasks"]), report["unchecked_cases"]) == (3, {"tasks/add": 1})
    [note] = [n for task in report["tasks"].values() for n in task["notes"] if "wrong_on" in n]
    assert note.startswith("in every checked case, wrong_on_none passes")
