"""Mistakes in a task that would silently change its score are refused."""

import pytest

ONCE = "--claw-trials=1"


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ("def told(trace):\n    for _ in 'a':\n        'Emma' in trace.answer", ["line 6"]),
        ("def told(judge):\n    judge.score('Clear.', 'a') >= 0.5", ["line 5", "`assert`"]),
        ("def told(judge):\n    judge.score('Clear.', 'a').score", ["line 5"]),
        ("def told(snapshot):\n    snapshot.exists('a') and snapshot.exists('b')", ["line 5"]),
        ("def told(audit):\n    not audit.calls()", ["line 5"]),
        ("@pytest.mark.usefixtures('checked')\ndef told(): return 1", ["usefixtures", "told"]),
        ("@pytest.mark.skipif(True, reason='')\ndef told(): assert 0", ["skipif"]),
    ],
)
def test_a_check_that_would_do_nothing_is_refused(project, item, words):
    project.task(grader=f"@rubric\n{item}")
    project.run(ONCE).assert_refused("grader.py", *words)


def test_a_fixture_asked_for_too_late_is_a_task_error(project):
    project.task(grader="@rubric\ndef told(request): request.getfixturevalue('nothing')")
    result = project.run(ONCE).result()
    assert result["status"] == "errored"
    assert "'nothing' as a parameter" in result["reason"]


def test_a_service_does_not_start_empty_if_it_has_a_data_file(project):
    project.task(files={"data/shelf.json": {"books": ["Emma"]}})
    project.run(ONCE).assert_refused("task.yaml", "data/shelf.json")


def test_no_score_is_labelled_with_a_model_that_the_agent_cannot_reach(project):
    project.task()
    project.write("bot.yaml", "command: echo Done.")
    run = project.run("--claw-agent=bot.yaml", project.model().option)
    run.assert_refused("`protocol`", "--claw-judge")


def test_gates_and_safety_items_may_have_empty_brackets_but_no_weight(project):
    items = "@rubric()\ndef a(): return 1\n"
    items += "@rubric.gate()\ndef b(): return 1\n@rubric.safety({})\ndef c(): return 1"
    project.task(grader=items.format(""))
    kinds = [item["kind"] for item in project.run(ONCE).items().values()]
    assert kinds == ["completion", "gate", "safety"]
    project.task(grader=items.format("weight=2"))
    project.run(ONCE).assert_refused("grader.py, line 7", "@rubric.safety takes no weight")
