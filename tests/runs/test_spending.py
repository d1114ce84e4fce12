"""--claw-max-cost. Each model call here costs $1."""

import random

import pytest

from benchmarks import spending
from pytest_claw.control import AsksToStart, MayStart, RunControl, Spend
from pytest_claw.evaluation.budget import Budget
from pytest_claw.remote.channel import ControllerChannel
from tests.support.fake_model import fail, stall, turn
from tests.support.project import GRADER, fair_verdict, is_for_judge, shelver


@pytest.fixture
def model(project):
    model = project.model(lambda r: fair_verdict(r) if is_for_judge(r) else shelver(r))
    alias = {"model": model.name, "price": {"input": 10_000, "output": 0}}
    project.write("claw.yaml", {"models": {"m": alias}})
    project.task()
    return model


def test_the_budget_counts_the_judge_and_covers_every_resume(project, model):
    project.task(grader=GRADER + "@rubric\ndef tone(judge): return judge.score('Kind.', 'Hi')")
    run = project.run(
        "--claw-model=m", "--claw-judge=m", "--claw-max-cost=5", "--claw-concurrency=1"
    )
    assert (len(model.requests), run.column("status")) == (3, ["passed"])
    assert run.exit_code != 0
    assert "--claw-max-cost is $5" in run.output
    assert "--claw-resume=runs/1 --claw-max-cost=MORE_USD" in run.output

    assert project.run(run.resume, "--claw-max-cost=5").exit_code != 0
    assert len(model.requests) == 3
    assert project.run(run.resume, "--claw-max-cost=9").exit_code == 0
    assert len(model.requests) == 9


def test_a_resume_keeps_the_budget_unless_it_names_another(project, model):
    working, model.script = model.script, lambda request: fail(401)
    run = project.run("--claw-model=m", "--claw-max-cost=2", "--claw-concurrency=1")
    model.script = working
    assert project.run(run.resume, "--claw-concurrency=1").row["scored"] == 1
    assert project.run(run.resume, "--claw-max-cost=6").row["scored"] == 3


def test_the_budget_holds_across_workers(project, model):
    options = ["--claw-model=m", "-n2", "--claw-trials=100", "--claw-concurrency=2"]
    run = project.run(*options, "--claw-max-cost=30")
    assert (len(model.requests), run.row["scored"], run.row["errored"]) == (30, 15, 0)
    assert (run.summary["complete"], run.row["pass_hat_k"]) == (False, None)


def test_a_worker_learns_the_total_whenever_it_spends_or_asks_to_start():
    channel, workers = ControllerChannel(print), {name: RunControl(10) for name in "abc"}
    channel.totals.max_cost = 10
    for name, control in workers.items():
        channel.connect(name, control.apply)
    for name in "ab":
        workers[name].spend(2)
        channel.receive(Spend(2), name)
    channel.receive(AsksToStart("trial"), "c")
    assert [control.spent for control in workers.values()] == [2, 4, 4]


def test_a_budget_without_a_price_is_refused(project, model):
    project.run(model.option, "--claw-max-cost=5").assert_refused("price", "unknown", "claw.yaml")
    assert model.requests == []


def test_a_budget_stops_the_run_if_the_server_reports_no_usage(project, model):
    model.script = lambda request: shelver(request) | {"usage": None}
    run = project.run("--claw-model=m", "--claw-max-cost=2", "--claw-concurrency=1")
    assert len(model.requests) == 2  # With a stream, and without.
    assert "--claw-max-cost cannot hold" in run.output
    assert project.run(run.resume, "--claw-max-cost=none").exit_code == 0


def test_a_budget_buys_finished_trials():
    figures = spending.budget(spending.parse(["budget", "--turns=4", "--latency=0.02"]))
    assert figures["ok"], figures


@pytest.mark.parametrize("shortest", [101, 20])
@pytest.mark.parametrize("seed", range(5))
def test_most_of_a_budget_goes_to_finished_trials_though_calls_get_dearer(shortest, seed):
    dice, totals = random.Random(seed), RunControl(max_cost=4)
    budget, running, finished = Budget(totals), {}, []
    while totals.spent < 4:
        budget.waiting["worker"] = str(len(running) + len(finished))
        for _, answer in budget.answers():
            if isinstance(answer, MayStart):
                turns = dice.randint(shortest, 101)
                costs = [turn / 20_000 for turn in range(turns, 0, -1)]
                running[answer.nodeid] = costs, sum(costs)
        if not running:
            break
        calls, total = running[nodeid := dice.choice(list(running))]
        totals.spend(calls[-1])
        budget.note_call(calls.pop())
        if not calls:
            del running[nodeid]
            finished.append(total)
            budget.note_end(nodeid, total, scored=True)
    assert sum(finished) > 3


def test_a_resume_finishes_what_was_begun_before_it_starts_more(project, model):
    project.task("another", prompt="Shelve Emma.")
    working = model.script
    model.script = lambda r: fail(400) if turn(r) and "Burn" in str(r["messages"]) else working(r)
    run = project.run("--claw-model=m", "--claw-trials=1", "--claw-max-cost=9")
    project.pytester.run("rm", "-r", run.trial_folder("another"))
    model.script = working
    resumed = project.run(run.resume, "--claw-max-cost=5")
    assert (resumed.column("task"), resumed.column("status")) == (["shelve"], ["passed"])
    assert "--claw-max-cost=MORE_USD" in resumed.output


def test_a_request_that_timed_out_counts(project, model, monkeypatch):
    monkeypatch.setenv("CLAW_REQUEST_TIMEOUT", "2")
    model.script = lambda request: stall() if len(model.requests) == 2 else shelver(request)
    run = project.run("--claw-model=m", "--claw-trials=1", "--claw-max-cost=20")
    usage = run.result()["usage"]
    assert (usage["cost"], usage["unpriced"]) == (2, usage["calls"] - 2)
    assert (run.folder / "spend.log").read_text().count("1.0$") == usage["calls"] >= 3


def test_the_header_estimates_the_cost_only_from_the_same_work(project, model):
    def output(*options):
        return project.pytester.runpytest_inprocess(*options).stdout.str()

    assert "cost: about" not in output("--claw-model=m", "--claw-trials=1")
    earlier = set((project.path / ".claw/runs").iterdir())
    second = output("--claw-model=m", "--claw-trials=5", "--claw-max-cost=6")
    assert "cost: about $10.00 in all, going by run " in second
    assert "--claw-max-cost is only $6" in second
    [folder] = set((project.path / ".claw/runs").iterdir()) - earlier
    assert "$10.00 in all, going by its 3 finished trials" in output(f"--claw-resume={folder}")
    project.task(prompt="Shelve Emma.")
    assert "cost: about" not in output("--claw-model=m", "--claw-trials=1")
