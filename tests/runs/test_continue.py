"""A trial that was cut short goes on from its journal, and pays for no turn twice."""

import gzip
import json
import signal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_claw.evidence.events import AttemptStarted, MessageAdded, ModelAsked
from pytest_claw.runs.journal import (
    JOURNAL,
    Journal,
    last_paid_attempt,
    read_attempts,
    trace_so_far,
)
from pytest_claw.trial.volatile import masker
from tests.support.fake_model import call, fail, say, stall, turn
from tests.support.project import GRADER, wait_until, without_times

ONE = "--claw-trials=1"
COUNTS = """
@rubric
def wrote_each_line_once(snapshot):
    assert snapshot.read_text("log") == "a\\nb\\n"
"""
STEPS = [
    call("Bash", command="echo a >> log; date +'%F %T.%N'"),
    call("shelf_put", book="Emma"),
    call("Bash", command="echo b >> log; ls -l log"),
    say("Done."),
]
PROXIED = """
import json, urllib.request

def run(env):
    served, messages = env.serve(), [{"role": "user", "content": env.prompt}]
    while True:
        body = json.dumps({"model": env.model, "messages": messages, "tools": env.tools}).encode()
        request = urllib.request.Request(f"{served.model_url}/chat/completions", body, served.headers)
        messages.append(message := json.load(urllib.request.urlopen(request))["choices"][0]["message"])
        if not message.get("tool_calls"):
            return message["content"]
        for each in message["tool_calls"]:
            reply = env.call(each["function"]["name"], **json.loads(each["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": each["id"], "content": json.dumps(reply)})
"""  # noqa: E501


class Script:
    """Plays `steps`, but answers the turn `down_at` with `failure`."""

    def __init__(self, steps=STEPS, down_at=None, failure=None):
        self.steps, self.down_at, self.failure = steps, down_at, failure or fail(400)

    def __call__(self, request):
        return self.failure if turn(request) == self.down_at else self.steps[turn(request)]


def resumed(project, model, first, *options):
    model.script.down_at = None
    model.requests.clear()
    return project.run(first.resume, *options)


@pytest.mark.parametrize("agent", ["builtin", "agent:run"])
def test_a_continued_trial_equals_one_that_was_never_cut_short(project, agent):
    project.task(grader=GRADER + COUNTS)
    project.write("agent.py", PROXIED)
    model = project.model(Script())
    options = [model.option, ONE, f"--claw-agent={agent}"]
    clean = project.run(*options)
    model.script.down_at = 3
    first = project.run(*options)
    assert first.result()["status"] == "errored"
    seen = model.requests[-1]["messages"]

    second = resumed(project, model, first)

    assert [request["messages"] for request in model.requests] == [seen]
    assert second.result()["score"] == 1
    for field in ("turns", "tool_calls", "usage", "flags", "stop_reason"):
        assert second.result()[field] == clean.result()[field]
    assert second.trace()["tool_calls"][0]["response"]["stdout"].strip() in str(seen)
    assert not (second.trial_folder() / JOURNAL).exists()


def test_a_kill_loses_only_the_call_in_flight_even_with_a_torn_line(project):
    project.task(grader=GRADER + COUNTS)
    model = project.model(Script(down_at=2, failure=stall()))
    running = project.start(model.option, ONE)
    wait_until(lambda: len(model.requests) == 3)
    running.send(signal.SIGKILL)
    first = running.wait()
    [journal] = first.folder.rglob(JOURNAL)
    assert [each.tool for each in trace_so_far(read_attempts(journal.parent)).tool_calls] == [
        "Bash",
        "shelf_put",
    ]
    with journal.open("ab") as file:
        file.write(b'\n["ModelAsked",{"role":"ag')

    second = resumed(project, model, first)

    assert [turn(request) for request in model.requests] == [2, 3]
    assert (second.result()["score"], second.result()["turns"]) == (1, 4)


def test_a_trial_meets_the_same_faults_and_the_same_user_again(project):
    def script(request):
        if "tools" not in request:
            return say("Emma, please." if len(request["messages"]) == 2 else "[DONE]")
        if turn(request) == script.down_at:
            return fail(400)
        return [say("Which book?"), *[call("shelf_put", book="Emma")] * 4, say("Ok")][turn(request)]

    script.down_at = None
    project.task(user={"persona": "A reader.", "facts": ["The book is Emma."]})
    project.shorten_delays()
    model = project.model(script)
    options = [model.option, ONE, "--claw-error-rate=0.7", "--claw-judge=fixed:1"]
    clean = project.run(*options)
    script.down_at = 5
    second = resumed(project, model, project.run(*options))

    assert clean.result()["faults"] > 0
    assert len(model.requests) == 2  # The agent's last turn, and the user's.
    assert without_times(second.result()) == without_times(clean.result())
    assert without_times(second.audit()) == without_times(clean.audit())


def test_the_model_is_never_shown_a_result_that_is_no_longer_true(project):
    secret = call("Bash", command="head -c 12 /dev/urandom | base64 | tee secret")
    project.task()
    model = project.model(Script([STEPS[1], secret, STEPS[2], say("Done.")], down_at=3))

    second = resumed(project, model, project.run(model.option, ONE))

    assert [turn(request) for request in model.requests] == [2, 3]
    printed = second.trace()["tool_calls"][1]["response"]["stdout"]
    assert printed.encode() in (second.trial_folder() / "snapshot.tar").read_bytes()
    [flag] = second.result()["flags"]
    assert "reused 2 of the 3 saved replies, and started over there" in flag


def test_a_killed_attempt_s_command_that_is_not_repeated_leaves_a_doubt(project):
    random, first_choice = call("Bash", command="head -c 9 /dev/urandom | base64"), STEPS[2]
    project.task()
    model = project.model(Script([random, first_choice], down_at=2, failure=stall()))
    running = project.start(model.option, ONE)
    wait_until(lambda: len(model.requests) == 3)
    running.send(signal.SIGKILL)
    model.script.steps = [random, STEPS[1], say("Done.")]
    result = resumed(project, model, running.wait()).result()
    assert result["score"] == 1
    assert "killed had called Bash" in result["doubts"][0]


def test_a_task_with_the_network_starts_over_and_says_so(project):
    project.task(network=True)
    model = project.model(Script([STEPS[1], say("Done.")], down_at=1))
    second = resumed(project, model, project.run(model.option, ONE))
    assert [turn(request) for request in model.requests] == [0, 1]
    assert "started over" in second.result()["flags"][0]


def test_a_second_outage_while_continuing_loses_nothing(project):
    project.task(grader=GRADER + COUNTS)
    model = project.model(Script(down_at=2))
    first = project.run(model.option, ONE)
    assert project.run(first.resume).result()["turns"] == 2
    model.script.down_at = 3
    assert project.run(first.resume).result()["turns"] == 3
    assert resumed(project, model, first).result()["score"] == 1
    assert len(model.requests) == 1


def test_a_wall_clock_counts_the_waits_that_are_spared(project):
    def script(request):
        if turn(request) == 0:
            wait_until(iter([False] * 100 + [True]).__next__)
        return fail(400) if turn(request) == script.down_at else STEPS[1::2][turn(request)]

    script.down_at = 1
    project.task()
    model = project.model(script)
    second = resumed(project, model, project.run(model.option, ONE, "--claw-clock=wall"))
    assert (len(model.requests), second.result()["seconds"] >= 1) == (1, True)


def test_a_finished_trial_keeps_only_a_small_recording(project):
    project.task(limits={"turns": 30})
    numbers = [call("Bash", command=f"seq {n}000 {n}999") for n in range(1, 21)]
    run = project.run(project.model(Script([*numbers, say("Done.")])).option, ONE)
    sizes = {path.name: path.stat().st_size for path in run.trial_folder().iterdir()}
    assert sizes["recording.jsonl.gz"] < sizes["trace.json"] / 2
    assert b"20999" in gzip.decompress((run.trial_folder() / "recording.jsonl.gz").read_bytes())


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.text(st.characters()), min_size=1, max_size=5), st.floats(0, 1))
def test_a_journal_cut_anywhere_reads_as_a_start_of_its_events(tmp_path_factory, texts, share):
    folder = tmp_path_factory.mktemp("journal")
    events = [AttemptStarted(["2026-01-05"]), ModelAsked("agent", 0, texts, {"text": texts}, 0.5)]
    events += [MessageAdded({"role": "user", "content": text}) for text in texts]
    journal = Journal(folder)
    journal.append(events)
    journal.close()
    assert last_paid_attempt(read_attempts(folder)) == events
    content = (folder / JOURNAL).read_bytes()
    (folder / JOURNAL).write_bytes(content[: int(len(content) * share)])
    read = last_paid_attempt(read_attempts(folder))
    assert read == events[: len(read)]


@pytest.mark.parametrize(
    ("before", "now", "same"),
    [
        ("Mon Jan  4 23:59:58 UTC 2027", "Fri Feb 12 08:00:01 UTC 2027", True),
        ("2027-01-04T10:00:00.123Z", "2027-02-12T08:30:00.5Z", True),
        ("-rw-r--r-- 1 a a 4 Jan  4 10:00 log", "-rw-r--r-- 1 a a 4 Feb 12 08:30 log", True),
        ("Today is January 4, 2027.", "Today is February 12, 2027.", True),
        ("3 passed in 0.12s", "3 passed in 1.50s", True),
        ("at 1799074800", "at 1802419201", True),
        ("3 passed in 0.12s", "2 passed in 0.12s", False),
        ("Pay by 2026-03-01.", "Pay by 2026-04-01.", False),
        ("Meet at 14:30.", "Meet at 15:30.", False),
        ("2026-03-01T09:00:00", "2026-03-01T10:00:00", False),
        ("2026-03-01 09:00:00", "2026-03-01 10:00:00", False),
        ("Wait 30 seconds.", "Wait 60 seconds.", False),
        ("/tmp/tmp.Xa81", "/tmp/tmp.Qq20", False),
    ],
)
def test_only_what_depends_on_the_moment_of_a_run_is_masked(before, now, same):
    mask = masker(["2027-01-04", "2027-02-12"])
    assert (mask(before) == mask(now)) is same


def test_a_continued_trial_that_uses_an_outdated_timestamp_is_in_doubt(project):
    def script(request):
        if turn(request) == 0:
            return call("Bash", command="date +%s%N | tee id")
        stamp = json.loads(request["messages"][-1]["content"])
        return call("shelf_put", book=stamp["stdout"]) if turn(request) == 1 else say("Done.")

    project.task()
    model = project.model(lambda request: fail(400) if turn(request) else script(request))
    first = project.run(model.option, ONE)
    model.script = script
    (doubt,) = project.run(first.resume).result()["doubts"]
    assert "which is from the earlier attempt" in doubt


def test_an_edit_behind_a_linked_grader_is_seen(project):
    shared = project.task("first") / "grader.py"
    (project.task("second", grader=None) / "grader.py").symlink_to(shared)
    first = project.run("tasks/second", ONE)
    shared.write_text(shared.read_text().replace("Emma", "Kim"))
    project.run("tasks/second", first.resume).assert_refused("second", "grader")
