"""--claw-max-cost. Each model call here costs $1."""

import pytest

from tests.support.fake_model import fail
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
    assert (len(model.requests), run.column("status")) == (5, ["passed", "errored"])
    assert run.exit_code != 0
    assert "--claw-max-cost is $5" in run.output
    assert "--claw-resume=runs/1 --claw-max-cost=MORE_USD" in run.output

    assert project.run(run.resume, "--claw-max-cost=5").exit_code != 0
    assert len(model.requests) == 5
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
    # Calls under way are paid for, and so are a few while the news travels.
    assert 30 <= len(model.requests) <= 45
    assert (run.summary["complete"], run.row["pass_hat_k"]) == (False, None)


def test_a_budget_without_a_price_is_refused(project, model):
    project.run(model.option, "--claw-max-cost=5").assert_refused("price", "unknown", "claw.yaml")
    assert model.requests == []


def test_a_budget_stops_the_run_if_the_server_reports_no_usage(project, model):
    model.script = lambda request: shelver(request) | {"usage": None}
    run = project.run("--claw-model=m", "--claw-max-cost=2", "--claw-concurrency=1")
    assert len(model.requests) == 1
    assert "--claw-max-cost cannot hold" in run.output
    assert project.run(run.resume, "--claw-max-cost=none").exit_code == 0
