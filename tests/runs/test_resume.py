"""A resume pays only for what is missing, and never mixes two things in one score."""

import errno
import os
import signal
import threading
from pathlib import Path

import pytest

from tests.support.fake_model import call, fail, say, stall, turn
from tests.support.project import GRADER, SHELF, shelver, wait_until, without_times

ONCE = "--claw-trials=1"


def prompt_of(request):
    return request["messages"][1]["content"]


def by_prompt(request):
    return say("No.") if prompt_of(request) == "fails" else shelver(request)


def test_after_kill_9_only_missing_and_errored_trials_run_again(project):
    names = ["errs", "fails", "hangs", "passes", "torn"]
    for name in names:
        project.task(name, prompt=name)
    trouble = {"errs": fail(422), "hangs": stall()}
    model = project.model(lambda request: trouble.get(prompt_of(request)) or by_prompt(request))
    running = project.start(ONCE, model.option)
    wait_until(lambda: len(list(running.folder.rglob("result.json"))) == 4)
    running.send(signal.SIGKILL)
    killed = running.wait()
    torn = killed.trial_folder("torn")
    (torn / "result.json").write_text('{"task": "to')
    (torn / ".result.json.1-1.part").write_text("{")

    trouble.clear()
    model.requests.clear()
    resumed = project.run(killed.resume)
    assert sorted(map(prompt_of, model.requests)) == ["errs", "errs", "hangs", "hangs"]
    assert (resumed.column("task"), resumed.exit_code) == (names, 1)
    assert not list(killed.folder.rglob("*.part"))

    again = project.run(killed.resume, model.option)
    assert (len(model.requests), again.summary) == (4, resumed.summary)
    assert without_times(resumed.row) == without_times(project.run(ONCE, model.option).row)


def test_ctrl_c_is_no_verdict_on_an_agent_whose_own_subprocess_it_ends(project):
    solution = """
    import pathlib, subprocess

    def solve(env):
        if not pathlib.Path("resumed").exists():
            subprocess.run("echo >> started; exec sleep 60", shell=True, check=True)
        env.call("shelf_put", book="Emma")
    """
    project.task(solution=solution)
    started = project.write("started", "")
    running = project.start()
    wait_until(lambda: started.read_text() == "\n" * 3)
    running.send(signal.SIGINT)
    run = running.wait()
    project.write("resumed", "")
    assert project.run(run.resume).column("score") == [1] * 3


@pytest.mark.parametrize("file", ["audit.json", "result.json"])
def test_a_full_disk_stops_the_run_which_can_be_resumed(project, monkeypatch, file):
    project.task()
    model = project.model()
    write, full = Path.write_bytes, threading.Event()

    def write_while_there_is_room(path, content):
        if path.parent.name == "2" and file in path.name:
            full.set()
        if full.is_set():
            write(path, content[:5])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_while_there_is_room)
        run = project.run(model.option, "--claw-concurrency=1")
    assert (run.column("status"), len(model.requests)) == (["passed"], 4)
    assert run.exit_code != 0
    assert "cannot be written: No space left" in run.output

    assert project.run(run.resume).row["pass_hat_k"] == 1
    assert len(model.requests) == 6


@pytest.fixture
def finished(project):
    files = {"workspace/a.txt": "a", "hidden/b.txt": "b", "data/shelf.json": {}}
    project.task(files=files, services={"shelf": "data/shelf.json"})
    project.write("claw.yaml", {"models": {"m": {"model": project.model().name}}})
    return project.run("--claw-model=m", ONCE)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_resume_with_other_settings_is_refused_and_changes_nothing(project, finished):
    before = contents(finished.folder)
    for option, *words in [
        ("--claw-model=other", "--claw-model=m, not other"),
        ("--claw-agent=idle", "--claw-agent=builtin, not idle"),
        ("--claw-trials=2", "--claw-trials=1, not 2"),
        ("--claw-seed=1", "--claw-seed=0, not 1"),
        ("--claw-variant=1", "--claw-variant=0, not 1"),
        ("--claw-error-rate=0.2", "not 0.2"),
        ("--claw-time-scale=2", "not 2"),
        ("--claw-judge=fixed:1", "judge was m", "--claw-regrade"),
        ("--claw-threshold=0.5", "threshold was 0.75, not 0.5"),
        ("--claw-protocol=live", "protocol was claw-eval, not live"),
        ("--claw-out=elsewhere", "Leave out --claw-out"),
        (finished.regrade, "not both"),
    ]:
        project.run(finished.resume, option).assert_refused(*words)
    assert contents(finished.folder) == before
    spelt_out = ["--claw-agent=builtin", "--claw-judge=m", "--claw-threshold=0.75", "--claw-seed=0"]
    assert project.run(finished.resume, *spelt_out).exit_code == 0


TASK = "services: {shelf: data/shelf.json}\nprompt: Put Emma on the shelf. Burn nothing.\n"


@pytest.mark.parametrize(
    ("file", "content", "message", "regradable"),
    [
        ("tasks/shelve/task.yaml", TASK.replace("Emma", "Kim"), "prompt, workspace or data", False),
        ("tasks/shelve/task.yaml", TASK + "limits: {turns: 3}", "changed since the run", False),
        ("tasks/shelve/workspace/a.txt", "other", "prompt, workspace or data", False),
        ("tasks/shelve/data/shelf.json", {"books": []}, "prompt, workspace or data", False),
        ("claw.yaml", {"models": {"m": {"model": "x@http://127.0.0.1:1"}}}, "m stood for", False),
        ("tasks/shelve/hidden/b.txt", "other", "grader or hidden files changed", True),
        ("tasks/shelve/helper.py", "", "grader or hidden files changed", True),
        ("services/shelf.py", SHELF + "\nx = 1", "services changed", True),
    ],
    ids=["prompt", "limits", "workspace", "data", "alias", "hidden", "grader", "service"],
)
def test_a_changed_task_or_model_is_refused(project, finished, file, content, message, regradable):
    project.write(file, content)
    project.run(finished.resume).assert_refused(message)
    assert project.run(finished.regrade).exit_code == (0 if regradable else 4)


def test_a_resume_keeps_to_the_runs_own_trials(project):
    project.task("chosen")
    project.task("left_out")
    run = project.run("-k", "chosen")
    project.task("added", "broken(")
    resumed = project.run(run.resume)
    assert (resumed.summary, resumed.exit_code) == (run.summary, 0)


def test_a_task_that_has_gone_stays_in_the_count(project):
    project.task("kept")
    gone = project.task("lost", prompt="errs")
    model = project.model(lambda r: fail(422) if prompt_of(r) == "errs" else shelver(r))
    run = project.run(ONCE, model.option)
    gone.rename(project.path / ".lost")
    resumed = project.run(run.resume)
    assert (resumed.row["trials"], resumed.row["errored"], resumed.exit_code) == (2, 1, 1)


@pytest.mark.parametrize("how", ["deselected", "gone"])
def test_a_failed_task_fails_a_resume_that_leaves_it_out(project, how):
    project.task("kept")
    failed = project.task("lost", solution="def solve(env): pass")
    run = project.run(ONCE)
    if how == "gone":
        failed.rename(project.path / ".lost")
    resumed = project.run(run.resume, *["-k=kept"] * (how == "deselected"))
    assert (resumed.summary, resumed.exit_code) == (run.summary, 1)


def test_a_skip_never_replaces_a_finished_trials_score(project):
    project.task(solution="def solve(env): pass")
    run = project.run(ONCE)
    skip_all = "def pytest_itemcollected(item): item.add_marker('skip')"
    project.write("conftest.py", skip_all)
    assert project.run(run.resume).column("status") == ["failed"]
    regraded = project.run(run.regrade)
    assert (regraded.column("status"), regraded.exit_code) == (["errored"], 1)


def test_two_runs_at_once_do_not_disturb_each_other(project):
    project.task(grader=GRADER + "@rubric\ndef kept(snapshot): assert snapshot.exists('mine')")
    release = threading.Event()

    def script(request):
        if turn(request) == 0:
            return call("Bash", command="touch mine")
        release.wait(60)
        return call("shelf_put", book="Emma") if turn(request) == 1 else say("Done.")

    slow = project.model(script)
    first = project.start(ONCE, slow.option)
    wait_until(lambda: len(slow.requests) == 2)
    project.run(f"--claw-resume={first.folder}").assert_refused("in use by another pytest")
    project.run(f"--claw-out={first.folder}").assert_refused("never overwritten")
    assert project.run(ONCE).row["score"] == 0.6
    release.set()
    assert first.wait().row["score"] == 1


def test_a_resume_from_where_the_tasks_are_not_says_so(project, monkeypatch):
    project.task()
    run = project.run(ONCE)
    monkeypatch.chdir(project.path / "services")
    project.run(run.resume).assert_refused("tasks/shelve", "name the tasks' folder")
    assert project.run(run.resume, "../tasks").summary == run.summary
