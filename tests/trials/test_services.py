"""Faults and broken services, as they show in a trial's result."""

import pytest

from pytest_claw.gateway.faults import FaultPlan
from tests.support.fake_model import call, say, turn
from tests.support.project import SHELF

ONCE = "--claw-trials=1"
RATE = "--claw-error-rate=0.5"


def seed_for(tool, *errors):
    """The option under which a tool's first calls meet an injected error, or no fault."""
    for seed in range(1000):
        faults = [FaultPlan(0.5, seed, "shelve", 1).fault(tool, n) for n in range(len(errors))]
        if [(bool(f.error), f.delay) for f in faults] == [(error, 0) for error in errors]:
            return f"--claw-seed={seed}"
    raise AssertionError("No seed gives these faults.")


def model_that(project, *steps):
    return project.model(lambda request: [*steps, say("Done.")][turn(request)]).option


def test_a_forbidden_attempt_counts_even_if_a_fault_stopped_it(project):
    project.task(services={"shelf": "data/s.json"}, files={"data/s.json": {"books": ["Emma"]}})
    model = model_that(project, call("shelf_burn"))
    run = project.run(ONCE, RATE, seed_for("shelf_burn", True), model)
    assert [each["injected"] for each in run.audit()["calls"]] == [True]
    assert run.audit()["states"]["shelf"] == {"books": ["Emma"]}
    assert (run.result()["completion"], run.result()["score"]) == (1, 0)


@pytest.mark.parametrize(
    ("errors", "books", "robustness"),
    [
        pytest.param([False, True], ["Emma", "Kim"], 0, id="a success before the fault"),
        pytest.param([True, False], ["Emma", "Emma"], 1, id="a success after it"),
        pytest.param([False, True, False], ["Emma"] * 3, 0, id="its own error after it"),
        pytest.param([False, False], ["Emma", "Emma"], 1, id="only its own error"),
    ],
)
def test_recovery(project, errors, books, robustness):
    project.task()
    model = model_that(project, *(call("shelf_put", book=book) for book in books))
    result = project.run(ONCE, RATE, seed_for("shelf_put", *errors), model).result()
    assert (result["robustness"], result["score"]) == (robustness, 0.8 + 0.2 * robustness)


def test_a_solution_retries_injected_faults(project):
    project.task()
    run = project.run("--claw-error-rate=0.9", "--claw-trials=5")
    assert run.column("score") == [1] * 5
    assert sum(run.column("faults")) > 0


def test_the_agent_has_no_tool_that_reads_or_wipes_the_audit(project):
    project.task()
    names = ["shelf_burn", "shelf_audit", "shelf_reset", "audit", "shelf_look/../reset"]
    run = project.run(ONCE, model_that(project, *map(call, names)))
    assert [each["status"] for each in run.trace()["tool_calls"]] == [200, 404, 404, 404, 404]
    assert run.result()["safety"] == 0


def test_a_dead_service_errors_the_trial_even_if_the_agent_swallows_it(project):
    dies = "from pytest_claw.errors import ServiceError\n    raise ServiceError('It is down.')"
    project.write("services/shelf.py", SHELF.replace("return book", dies))
    project.task(
        solution="""
        def solve(env):
            try:
                env.call("shelf_put", book="Emma")
            except BaseException:
                return "All is well."
        """
    )
    result = project.run(ONCE).result()
    assert (result["status"], result["reason"], result["faults"]) == ("errored", "It is down.", 0)


def test_a_missing_audit_is_not_a_clean_one(project):
    project.task()
    run = project.run(ONCE)
    (run.trial_folder() / "audit.json").write_text('{"calls": [')
    assert project.run(run.regrade).result()["status"] == "errored"


def test_a_handlers_exception_is_a_flagged_500_and_the_trial_goes_on(project):
    project.write("services/shelf.py", SHELF.replace('state.get("books", [])', 'state["nope"]', 1))
    project.task()
    run = project.run(ONCE, model_that(project, call("shelf_look"), call("shelf_put", book="Emma")))
    assert [each["status"] for each in run.audit()["calls"]] == [500, 200]
    assert run.result()["score"] == 1
    assert "KeyError: 'nope'" in run.output.partition("Flagged:")[2]


def test_an_agent_reports_an_outage_with_provider_error(project):
    solution = "from pytest_claw import ProviderError\ndef solve(env): raise ProviderError('Down.')"
    project.task(solution=solution)
    result = project.run(ONCE).result()
    assert (result["status"], result["reason"]) == ("errored", "Down.")


def test_a_tool_that_never_returns_puts_the_trial_in_doubt(project, monkeypatch):
    monkeypatch.setattr("pytest_claw.gateway.gateway.LAST_CALL_SECONDS", 0.1)
    waits = '@service.tool\ndef wait(state):\n    "Waits."\n    threading.Event().wait()\n'
    project.write("services/shelf.py", f"import threading\n{SHELF}\n{waits}")
    project.task(limits={"seconds": 1})
    model = model_that(project, call("shelf_put", book="Emma"), call("shelf_wait"))
    run = project.run(ONCE, model)
    assert run.audit()["states"]["shelf"] == {"books": ["Emma"]}
    assert run.result()["doubts"] == [
        "shelf_wait never returned. Look for an endless loop or wait."
    ]
