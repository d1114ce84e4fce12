"""Code outside a task's folder decides scores too, so a resume notices when it changes."""

AGENT = "def run(env):\n    return {!r}\n"
FIXTURE = "import pytest\n@pytest.fixture\ndef wanted():\n    return {!r}\n"


def test_a_changed_agent_cannot_resume_even_after_a_regrade(project):
    project.task()
    project.write("changing_agent.py", AGENT.format("first"))
    run = project.run("--claw-agent=changing_agent:run", "--claw-trials=1")
    project.write("changing_agent.py", AGENT.format("a second version"))
    project.run(run.resume).assert_refused("The agent's code changed")
    assert project.run(run.regrade).row["scored"] == 1
    project.run(run.resume).assert_refused("The agent's code changed")


def test_a_changed_fixture_of_the_grader_needs_a_regrade(project):
    project.task(grader="@rubric\ndef says(trace, wanted):\n    assert wanted in trace.answer")
    project.write("conftest.py", FIXTURE.format("Dracula"))
    run = project.run("--claw-trials=1")
    project.write("conftest.py", FIXTURE.format("Emma"))
    project.run(run.resume).assert_refused("its grader or hidden files changed")
    assert (run.row["score"], project.run(run.regrade).row["score"]) == (0.2, 1)


def test_a_changed_module_of_such_a_fixture_needs_a_regrade_too(project):
    project.task(grader="@rubric\ndef says(trace, wanted):\n    assert wanted in trace.answer")
    project.write("conftest.py", "import titles\n" + FIXTURE.replace("{!r}", "titles.WANTED"))
    project.write("titles.py", "WANTED = 'Dracula'")
    run = project.run("--claw-trials=1")
    project.write("titles.py", "WANTED = 'Emma'")
    project.run(run.resume).assert_refused("that its grader uses changed", "--claw-regrade")
    assert project.run(run.regrade).row["score"] == project.run(run.resume).row["score"] == 1


def test_a_changed_shared_grader_needs_a_regrade(project):
    shared = "from pytest_claw import rubric\n@rubric\ndef says(trace): assert {!r} in trace.answer"
    project.write("conftest.py", "")
    project.task(grader="from common_items import says")
    project.write("common_items.py", shared.format("Dracula"))
    run = project.run("--claw-trials=1")
    project.write("common_items.py", shared.format("Emma"))
    project.run(run.resume).assert_refused("that its grader uses changed")
