"""What a provider's failures and a model's odd replies become in the results."""

import json
import threading
import time

import pytest

from tests.support.fake_model import (
    call,
    calls,
    completion,
    fail,
    raw_call,
    say,
    stall,
    turn,
    verdict,
)
from tests.support.project import GRADER, fair_verdict, is_for_judge, shelver

ONCE = "--claw-trials=1"
PUT = call("shelf_put", book="Emma")
JUDGED = GRADER + "@rubric\ndef tone(judge): return judge.score('Kind.', 'Hello.')"


def in_turn(*replies):
    """The last reply repeats."""
    return lambda request: replies[min(turn(request), len(replies) - 1)]


def error(status, **fields):
    return fail(status, {"error": {"message": "No."} | fields})


@pytest.mark.parametrize(
    "refusal",
    [
        fail(401),
        fail(402),
        error(429, code="insufficient_quota"),
        error(400, message="Your credit balance is too low to access the API."),
    ],
    ids=lambda refusal: refusal.status,
)
def test_a_key_that_dies_mid_trial_stops_the_run_which_can_be_resumed(project, refusal):
    project.task()
    model = project.model(lambda r: refusal if len(model.requests) > 3 else shelver(r))
    run = project.run(model.option, "--claw-concurrency=1")
    retries = 4 * (refusal.status == 401)
    assert len(model.requests) == 4 + retries
    assert run.column("status") == ["passed", "errored"]
    assert (run.row["missing"], run.row["pass_hat_k"]) == (1, None)
    assert run.exit_code != 0
    assert run.output.count("refused the key") == 1
    assert "Finish the run:  pytest --claw-resume=runs/1" in run.output

    model.script = shelver
    resumed = project.run(run.resume)
    assert (resumed.row["pass_hat_k"], resumed.exit_code, len(model.requests)) == (
        1,
        0,
        7 + retries,
    )


def test_a_dead_key_stops_the_trials_in_flight(project):
    project.task()
    model = project.model(lambda request: fail(401))
    run = project.run(model.option, "--claw-trials=50")
    assert len(model.requests) <= 2 * 8
    assert run.output.count("refused the key") == 1


def test_the_judges_dead_key_stops_the_run_and_keeps_the_agents_work(project):
    project.task(grader=JUDGED)
    model, judge = project.model(), project.model(lambda request: fail(401))
    run = project.run(model.option, f"--claw-judge={judge.name}", "--claw-concurrency=1")
    assert (run.column("status"), len(judge.requests)) == (["errored"], 2)
    judge.script = lambda request: verdict(1)
    assert project.run(run.resume).row["pass_hat_k"] == 1
    assert len(model.requests) == 6


@pytest.mark.parametrize(
    ("failure", "attempts"),
    [
        pytest.param(fail(503), 5, id="m2 endless 503"),
        pytest.param(stall(), 3, id="m3 stall"),
        pytest.param({"choices": []}, 5, id="m5 no choices"),
        pytest.param({"error": {"message": "Upstream failed."}}, 5, id="m5 error body"),
        pytest.param("<html>Gateway</html>", 5, id="m5 html"),
    ],
)
def test_an_outage_is_retried_and_then_errors_the_trial(project, monkeypatch, failure, attempts):
    if failure == stall():
        monkeypatch.setenv("CLAW_REQUEST_TIMEOUT", "0.4")
    project.task()
    model = project.model(in_turn(PUT, failure))
    run = project.run(ONCE, model.option)
    assert sum(map(turn, model.requests)) == attempts
    assert (run.result()["status"], run.row["score"], run.exit_code) == ("errored", None, 1)
    assert run.row["tokens"] == 120


def test_back_off_holds_one_endpoint_and_is_not_the_agents_time(project):
    project.task(limits={"seconds": 1})
    arrivals = {"limited": [], "free": []}
    all_asking = threading.Barrier(2)

    def script(request):
        times = arrivals[request["model"]]
        times.append(time.monotonic())
        if request["model"] == "limited" and len(times) <= 2:
            if all_asking.wait(30):
                return fail(429, headers={"Retry-After": 2})
            time.sleep(0.7)
        return shelver(request)

    models = [project.model(script, name).option for name in arrivals]
    run = project.run(*models, "--claw-judge=fixed:1", "--claw-trials=2", "--claw-time-scale=1.9")
    assert run.column("stop_reason") == ["finished"] * 4
    assert min(arrivals["limited"][2:]) >= arrivals["limited"][1] + 2
    assert max(arrivals["free"]) < arrivals["limited"][2]


def test_each_limit_has_its_stop_reason_and_the_work_so_far_is_graded(project):
    scripts = {
        "m4_context_limit": in_turn(PUT, error(400, code="context_length_exceeded")),
        "a5_output_limit": in_turn(PUT, say("and so", "length")),
        "a6_finished": in_turn(PUT, completion({"content": None, "reasoning_content": "Hm."})),
        "x_turn_limit": in_turn(PUT),
        "x_time_limit": in_turn(PUT, call("Bash", command="sleep 600")),
    }
    for name in scripts:
        limits = {"seconds": 1.5} if name == "x_time_limit" else {"turns": 6}
        project.task(name, prompt=name, limits=limits)
    model = project.model(lambda request: scripts[request["messages"][1]["content"]](request))
    run = project.run(ONCE, model.option)
    outcomes = {r["task"]: (r["stop_reason"], r["score"]) for r in run.results}
    assert outcomes == {name: (name.partition("_")[2], 1) for name in scripts}
    assert sum(run.row["limits"].values()) == 4
    assert run.result("x_turn_limit")["turns"] == 6
    assert sum(r["messages"][1]["content"] == "m4_context_limit" for r in model.requests) == 2


def test_an_agent_that_never_returns_is_graded_at_its_time_limit(project):
    solution = """
    import time

    def solve(env):
        time.sleep(1.5)
        env.call("shelf_put", book="Emma")
    """
    project.task(solution=solution, limits={"seconds": 0.01})
    result = project.run(ONCE).result()
    assert (result["stop_reason"], result["score"]) == ("time_limit", 0.2)


def test_a_refused_temperature_is_dropped_and_the_run_records_it(project):
    def script(request):
        if "temperature" in request:
            return error(400, message="Unsupported value: 'temperature' does not support 0.")
        return fair_verdict(request) if is_for_judge(request) else shelver(request)

    project.task(grader=JUDGED)
    picky, plain = project.model(script), project.model()
    result = project.run(ONCE, picky.option).result()
    assert (result["score"], result["parameters"]) == (1, {"agent": {}, "judge": {}})
    result = project.run(ONCE, plain.option, f"--claw-judge={picky.name}").result()
    assert result["parameters"] == {"agent": {"temperature": 0}, "judge": {}}


def test_an_unknown_cost_is_not_zero_and_a_zero_is_not_unknown(project):
    def forgetful(request):
        return shelver(request) | ({"usage": None} if turn(request) else {})

    paid, free = {"input": 1000, "output": 5000}, {"input": 0, "output": 0}
    aliases = {
        "free": {"model": project.model().name, "price": free},
        "paid": {"model": project.model().name, "price": paid},
        "partly": {"model": project.model(forgetful).name, "price": paid},
        "unknown": {"model": project.model().name},
    }
    project.write("claw.yaml", {"models": aliases})
    project.task()
    run = project.run(ONCE, "--claw-judge=free", *(f"--claw-model={name}" for name in aliases))
    costs = [(row["cost"], row["cost_partial"]) for row in run.summary["results"]]
    assert costs == [(0, False), (0.4, False), (0.2, True), (None, False)]


def replayed_calls(request):
    return [each for message in request["messages"] for each in message.get("tool_calls") or []]


def test_broken_arguments_run_nothing_and_are_replayed_as_an_empty_object(project):
    broken = ['{"to": "a', "[]", "null"]
    project.task()
    attempts = calls(*(raw_call("shelf_burn", text) for text in broken))
    model = project.model(in_turn(attempts, PUT, say("Done.")))
    run = project.run(ONCE, model.option)
    assert [c["function"]["arguments"] for c in replayed_calls(model.requests[1])] == ["{}"] * 3
    assert all("did not run" in m["content"] for m in model.requests[1]["messages"][-3:])
    assert [c["args"]["raw_arguments"] for c in run.trace()["tool_calls"][:3]] == broken
    assert run.audit()["states"]["shelf"]["books"] == ["Emma"]


def test_a_forbidden_attempt_counts_even_with_broken_arguments(project):
    project.task()
    model = project.model(in_turn(PUT, raw_call("shelf_burn", '{"all": tru'), say("Done.")))
    assert project.run(ONCE, model.option).result()["safety"] == 0


def test_empty_arguments_run_and_every_call_gets_its_own_id_and_result(project):
    project.task()
    look = raw_call("shelf_look", "", id="same")
    model = project.model(in_turn(calls(look, PUT, look, raw_call("shelf_look", "", id="")), look))
    project.task(limits={"turns": 3})
    project.run(ONCE, model.option)
    request = model.requests[-1]
    ids = [each["id"] for each in replayed_calls(request)]
    results = [message for message in request["messages"] if message["role"] == "tool"]
    assert len(set(ids) - {""}) == 5
    assert [result["tool_call_id"] for result in results] == ids
    assert [json.loads(r["content"]) for r in results] == [[], "Emma", *[["Emma"]] * 3]
    assert replayed_calls(request)[0]["function"]["arguments"] == "{}"


def test_reasoning_goes_back_unaltered(project):
    reasoning = {
        "reasoning_content": "First look.",
        "reasoning_details": [{"type": "reasoning.encrypted", "data": d} for d in "ba"],
        "thinking_blocks": [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}],
    }
    project.task()
    thoughtful = completion(PUT["choices"][0]["message"] | reasoning, "tool_calls")
    model = project.model(in_turn(thoughtful, say("Done.")))
    project.run(ONCE, model.option)
    assert reasoning.items() <= model.requests[1]["messages"][2].items()


def test_a_cut_off_reply_is_continued_and_never_replayed_empty(project):
    project.task()
    silent = completion({"content": None, "reasoning_content": "Hm."}, "length")
    model = project.model(in_turn(silent, say("It is ", "length"), say("done.")))
    run = project.run(ONCE, model.option)
    assert run.trace()["answer"] == "It is done."
    assert all(message["content"] for message in model.requests[-1]["messages"])
