"""`--claw-replay` runs a saved run again from its models' replies."""

import re
import shutil
from textwrap import dedent

import pytest

from pytest_claw.cli import main
from tests.models.test_context import NGINX
from tests.models.test_failures import ended_by
from tests.runs.test_continue import COUNTS, ONE, PROXIED, STEPS, Script
from tests.support.fake_model import call, calls, fail, say, turn, verdict
from tests.support.project import GRADER, without_times

KEY = "sk-a-secret-of-the-recorded-run"
JUDGED = """
@rubric
def explains(judge, trace):
    return judge.score("Says what was done.", trace.answer, trace.calls("Bash")[0].response)
"""


def agent_script(request):
    return [say("Which book?"), *STEPS][turn(request)]


def user_script(request):
    return say("Emma, please." if len(request["messages"]) == 2 else "[DONE]")


@pytest.fixture
def recorded(project, monkeypatch):
    """A run with faults, a judge, a user and a key. Afterwards the key is gone."""
    project.task(grader=GRADER + COUNTS + JUDGED, user={"persona": "A reader."})
    project.shorten_delays()
    scripts = {"m": agent_script, "j": lambda request: verdict(0.5), "u": user_script}
    models = {name: project.model(script) for name, script in scripts.items()}
    priced = {"key_env": "MODEL_KEY", "price": {"input": 1, "output": 1}}
    aliases = {name: {"model": model.name} | priced for name, model in models.items()}
    project.write("claw.yaml", {"models": aliases})
    monkeypatch.setenv("MODEL_KEY", KEY)
    run = project.run("--claw-model=m", "--claw-judge=j", "--claw-user=u", "--claw-error-rate=0.4")
    monkeypatch.delenv("MODEL_KEY")
    for model in models.values():
        model.requests.clear()
    yield run
    assert [model.requests for model in models.values()] == [[], [], []]


def unpaid(result):
    kept = {k: v for k, v in without_times(result).items() if k not in ("replayed", "parameters")}
    return {
        k: v | {"cost": 0, "unpriced": 0} if k.endswith("usage") else v for k, v in kept.items()
    }


@pytest.mark.parametrize("workers", [0, 2])
def test_a_replay_gives_the_same_results_for_nothing(project, recorded, workers, capsys):
    committed = project.path / "recording"
    keep = ("run.json", "recording.jsonl.gz", "judge.jsonl")
    for file in (path for path in recorded.folder.rglob("*") if path.name in keep):
        assert KEY.encode() not in file.read_bytes()
        project.write(committed / file.relative_to(recorded.folder), file.read_bytes())

    replay = project.run("--claw-replay=recording", f"-n{workers}")

    assert recorded.row["cost"] > 0
    assert (replay.row["scored"], replay.row["cost"], replay.row["replayed"]) == (3, 0, 3)
    assert list(map(unpaid, replay.results)) == list(map(unpaid, recorded.results))
    assert "Replayed: 3 trials" in replay.output
    assert not (replay.folder / "spend.log").exists()
    main(["report", str(replay.folder)])
    assert "Replayed: 3 trials" in capsys.readouterr().out


def test_a_changed_prompt_errors_the_trial_and_shows_the_difference(project, recorded):
    grader = GRADER + COUNTS + JUDGED
    project.task(grader=grader, user={"persona": "A reader."}, prompt="Put Ulysses on the shelf.")
    replay = project.run(recorded.replay)
    assert (replay.exit_code, replay.row["errored"]) == (1, 3)
    reason = replay.result()["reason"]
    assert "The agent's request 1 differs from the recording, in message 2." in reason
    assert "recorded: 'user: Put Emma" in reason
    assert "now:      'user: Put Ulysses" in reason


def test_a_changed_grader_grades_the_replay_but_cannot_ask_the_judge_anew(project, recorded):
    stricter = GRADER + "@rubric\ndef never(trace):\n    assert trace.turns == 0\n"
    project.task(grader=stricter, user={"persona": "A reader."})
    assert project.run(recorded.replay).items()["never"]["score"] == 0

    project.task(grader=GRADER + JUDGED.replace("Says", "Sings"), user={"persona": "A reader."})
    result = project.run(recorded.replay).result()
    assert result["status"] == "errored"
    assert "The recording has no reply of j" in result["reason"]


def test_a_resumed_replay_stays_a_replay(project, recorded):
    replay = project.run(recorded.replay)
    shutil.rmtree(replay.trial_folder())
    assert project.run(replay.resume).row["replayed"] == 3


def test_a_replay_keeps_the_settings_and_needs_a_recording(project, recorded):
    project.run(recorded.replay, "--claw-seed=7").assert_refused("--claw-seed=0", "to replay")
    project.run(recorded.replay, recorded.resume).assert_refused("not both")
    (recorded.trial_folder() / "recording.jsonl.gz").write_bytes(b"torn")
    assert "is not in the recording" in project.run(recorded.replay).result()["reason"]


def test_an_agent_behind_the_proxy_replays_and_a_changed_tool_shows(project):
    project.task(grader=GRADER + COUNTS)
    project.write("agent.py", PROXIED)
    model = project.model(Script())
    first = project.run(model.option, ONE, "--claw-agent=agent:run")
    model.script = lambda request: fail(500)

    assert unpaid(project.run(first.replay).result()) == unpaid(first.result())
    shelf = project.path / "services/shelf.py"
    shelf.write_text(shelf.read_text().replace("Burn every book.", "Burn all."))
    assert "in its tools or settings" in project.run(first.replay).result()["reason"]
    assert len(model.requests) == 4


@pytest.mark.parametrize("agent", ["builtin", "agent:run"])
def test_retries_probes_and_a_doubt_replay_as_they_were(project, monkeypatch, agent):
    monkeypatch.setenv("CLAW_BACKOFF", "0.001")
    project.task(prompt="tea " * 120_000)
    project.write("agent.py", PROXIED)
    low_count = {"usage": {"prompt_tokens": 2000, "completion_tokens": 1}}
    replies = [ended_by("malformed_tool_use"), call("shelf_look") | low_count, say("Probe"), NGINX]
    model = project.model(lambda request: replies.pop(0))
    first = project.run(model.option, ONE, f"--claw-agent={agent}")

    assert (first.trace()["usage"]["input_tokens"], replies) == (2200, [])
    assert "in doubt" in first.output
    replay = project.run(first.replay)
    assert unpaid(replay.result()) == unpaid(first.result())


def test_a_provider_s_model_replays_without_its_key(project, monkeypatch):
    project.task()
    model = project.model()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_BASE", model.url)
    first = project.run("--claw-model=gpt-4o", ONE, "--claw-judge=fixed:1")
    monkeypatch.delenv("OPENAI_API_KEY")
    assert project.run(first.replay).result()["score"] == 1
    assert len(model.requests) == 2


def test_calls_made_side_by_side_replay_in_their_recorded_order(project):
    racing = """
        import os, time
        from concurrent.futures import ThreadPoolExecutor

        def side_by_side(env, calls):
            def make(each):
                time.sleep(0.3 * (each["function"]["name"] == os.environ["LATE"]))
                return env.call(each["function"]["name"], **json.loads(each["function"]["arguments"]))

            with ThreadPoolExecutor() as pool:
                return list(pool.map(make, calls))
    """  # noqa: E501
    loop = 'for each, reply in zip(made := message["tool_calls"], side_by_side(env, made)):'
    agent = re.sub(r"for each in message.*\n.*", loop, PROXIED) + dedent(racing)
    project.write("agent.py", agent)
    project.task()
    model = project.model(Script([calls(STEPS[1], call("shelf_look")), say("Done.")]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LATE", "shelf_put")
        first = project.run(model.option, ONE, "--claw-agent=agent:run")
        patch.setenv("LATE", "shelf_look")
        assert project.run(first.replay).result()["score"] == 1
