"""Many trials in flight in one process, each as if it were alone."""

import gc
import re
import threading
import time
import weakref
from xml.etree import ElementTree

import pytest

from pytest_claw.evidence.events import Recorder
from pytest_claw.trial.grading import Grading
from tests.support.fake_model import call, say, turn
from tests.support.project import GRADER, wait_until, without_times


class Crowd:
    """A model's script that holds requests until `expected` are open, and counts the peak."""

    def __init__(self, expected):
        self.peak = self._open = 0
        self._expected = expected
        self._lock = threading.Lock()
        self._gathered = threading.Event()

    def __call__(self, request):
        with self._lock:
            self._open += 1
            self.peak = max(self.peak, self._open)
            if self._open >= self._expected:
                self._gathered.set()
        self._gathered.wait(30)
        self._gathered.set()
        time.sleep(0.03)
        with self._lock:
            self._open -= 1
        return say("Done.")


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        (["--claw-clock=wall"], 8),
        (["--claw-concurrency=20"], 20),
        (["--claw-concurrency=5", "-n2"], 5),
        (["--claw-concurrency=1", "-n2"], 1),
    ],
    ids=str,
)
def test_the_limit_is_reached_and_never_passed(project, options, limit):
    project.task()
    crowd = Crowd(limit)
    run = project.run(project.model(crowd).option, f"--claw-trials={3 * limit}", *options)
    assert (crowd.peak, run.row["scored"]) == (limit, 3 * limit)


def test_a_trial_with_a_process_wide_fixture_runs_alone(project):
    grader = """
    import os

    @pytest.fixture(autouse=True)
    def marked(monkeypatch, request):
        monkeypatch.setenv("TRIAL", request.node.name)

    @rubric
    def own_environment(request):
        assert os.environ["TRIAL"] == request.node.name
    """
    unmarked = "import os\n@rubric\ndef clean(): assert 'TRIAL' not in os.environ"
    for name, code in ("a", unmarked), ("b", grader), ("c", unmarked):
        project.task(name, code)
    assert project.run(project.model(Crowd(3)).option).column("score") == [1] * 9


@pytest.mark.parametrize("last", ["trial", "skipped trial", "plain test"])
def test_each_trial_has_its_own_fixtures_and_the_session_shares_one(project, last):
    project.write(
        "conftest.py",
        """
        import threading
        import pytest

        @pytest.fixture(scope="session")
        def log(request):
            entries = []
            yield entries
            with open("log.txt", "a") as file:
                print(*entries, sep="\\n", file=file)

        @pytest.fixture(autouse=True)
        def own(log, tmp_path, request):
            assert threading.current_thread() is threading.main_thread()
            (tmp_path / "name").write_text(request.node.name)
            yield tmp_path
            log.append((tmp_path / "name").read_text())
        """,
    )
    mine = "@rubric\ndef mine(own, request): assert (own / 'name').read_text() == request.node.name"
    project.task("a", mine)
    names = [f"a[fake-{trial}]" for trial in (1, 2, 3)]
    if last == "skipped trial":
        project.task("z", "pytestmark = pytest.mark.skip\n" + mine)
    if last == "plain test":
        project.write("test_z.py", "def test_z(): pass")
        names.append("test_z")
    run = project.run(".", project.model(Crowd(3)).option)
    assert (run.column("score")[:3], run.exit_code) == ([1] * 3, 0)
    assert sorted((project.path / "log.txt").read_text().splitlines()) == names


def test_a_fixture_that_fails_errors_only_its_own_trial(project):
    fixture = """
@pytest.fixture(autouse=True)
def fragile(request):
    assert not request.node.name.endswith("2]"), "no database"
"""
    project.task(grader=GRADER + fixture)
    run = project.run()
    assert run.column("status") == ["passed", "errored", "passed"]
    assert "no database" in run.result(trial=2)["reason"]


def test_output_and_logs_go_to_the_trial_that_made_them(project):
    solution = """
    import logging, sys, time

    def solve(env):
        for _ in range(20):
            print("out", env.prompt)
            print("err", env.prompt, file=sys.stderr)
            logging.warning("log %s", env.prompt)
            time.sleep(0.002)
    """
    grader = """
    import logging, time

    @pytest.fixture(autouse=True)
    def slow(task):
        logging.warning("setup %s", task.prompt)
        time.sleep(0.01)

    @rubric
    def item(task):
        print("item", task.prompt)
        return 0
    """
    names = ["mark1", "mark2", "mark3"]
    for name in names:
        project.task(name, grader, solution, prompt=name)
    project.run("--claw-trials=1", "--junitxml=junit.xml", "-o", "junit_logging=all")
    [suite] = ElementTree.parse(project.path / "junit.xml").getroot()
    for case in suite:
        name = case.get("name").partition("[")[0]
        found = re.findall(r"(\w+) (mark\d)", "".join(case.itertext()))
        kinds = sorted(["out", "err", "log"] * 20 + ["item", "setup"])
        assert sorted(found) == [(kind, name) for kind in kinds]


def test_a_trials_duration_is_its_own(project):
    for name, seconds in ("a_slow", 0.5), ("b_quick", 0):
        project.task(name, solution=f"import time\ndef solve(env): time.sleep({seconds})")
    project.run("--claw-trials=1", "--junitxml=junit.xml")
    [suite] = ElementTree.parse(project.path / "junit.xml").getroot()
    seconds = {case.get("name")[0]: float(case.get("time")) for case in suite}
    assert seconds["a"] >= 0.5
    assert seconds["b"] < seconds["a"]


GIVES_UP = """
def solve(env):
    env.attempt("shelf_look", {})
    for book in ("Emma", "Kim"):
        env.attempt("shelf_put", {"book": book})
"""


def test_faults_and_summaries_do_not_depend_on_how_trials_are_run(project):
    for name in "abc":
        project.task(name, solution=GIVES_UP)
    options = ["--claw-error-rate=0.5", "--claw-trials=8"]
    serial = project.run(*options, "--claw-concurrency=1")
    for other in ["--claw-concurrency=64"], ["-n2"], ["-n2", "--dist=worksteal"]:
        run = project.run(*options, *other)
        assert without_times(run.results) == without_times(serial.results)
        assert without_times(run.summary) == without_times(serial.summary)
        assert run.output.count("claw results") == 1
    assert len(set(serial.column("score"))) > 3
    assert project.run(*options, "--claw-seed=1").column("score") != serial.column("score")


def test_trials_in_flight_share_no_state_and_no_files(project):
    everyone = threading.Barrier(4)

    def script(request):
        everyone.wait(30)
        steps = [call("shelf_put", book="Emma"), call("Bash", command="echo once >> log")]
        return [*steps, say("Done.")][turn(request)]

    own = """
    @rubric
    def alone(audit, snapshot):
        assert [call.status for call in audit.calls()] == [200]
        assert snapshot.read_text("log") == "once\\n"
    """
    project.task(grader=own)
    assert project.run(project.model(script).option, "--claw-trials=4").column("score") == [1] * 4


def test_the_environment_stands_still_while_trials_are_in_flight(project, monkeypatch):
    monkeypatch.setenv("PYTEST_CURRENT_TEST", "untouched")
    item = "@rubric\ndef same(): assert os.environ['PYTEST_CURRENT_TEST'] == 'untouched'"
    project.task(grader=f"import os\n{item}")
    assert project.run().column("score") == [1, 1, 1]


def test_a_finished_trials_memory_does_not_wait_for_the_collector(project, monkeypatch):
    watched, start = [], Recorder.__init__

    def start_and_watch(recorder, *arguments):
        start(recorder, *arguments)
        watched.append(weakref.ref(recorder))

    def watch(grading, arguments, run=Grading.run):
        watched.append(weakref.ref(grading))
        return run(grading, arguments)

    monkeypatch.setattr(Recorder, "__init__", start_and_watch)
    monkeypatch.setattr(Grading, "run", watch)
    monkeypatch.setattr(gc, "collect", lambda: 0)
    project.task()
    gc.disable()
    try:
        assert project.run(project.model().option, "--claw-trials=1").row["passed"] == 1
        wait_until(lambda: watched and not any(each() for each in watched), seconds=10)
    finally:
        gc.enable()
