"""Graders, services and agents as people write them before they have read the manual."""

import pytest

ONCE = "--claw-trials=1"
KEY = "dummy-key-0123456789"

VERDICTS = """
def half(judge):
    return judge.score("Clear.", "text")

@rubric
def equal(judge):
    assert half(judge) == 0.5

@rubric
def above(judge):
    assert half(judge) > 0.7

@rubric
def mean(judge):
    return sum(half(judge) for _ in range(2)) / 2

@rubric
def lowest(judge):
    return min(1 - 0.5 * half(judge), half(judge))

@rubric
def exact(snapshot):
    assert snapshot.changed == snapshot.changed() == ["out/a.txt"]
    assert snapshot.changed("/workspace/out/a.txt") and snapshot.changed("out")
    assert not snapshot.changed("out/a")
"""
WRITES = "def solve(env): env.call('Write', file_path='out/a.txt', content='a')"


def scores(run):
    return [item["score"] for item in run.items().values()]


def test_a_verdict_counts_as_its_score(project):
    project.task(grader=VERDICTS, solution=WRITES)
    assert scores(project.run(ONCE, "--claw-judge=fixed:0.5")) == [1, 0, 0.5, 0.5, 1]
    assert scores(project.run(ONCE)) == [None, None, None, None, 1]


def test_evidence_with_no_text_form_is_never_sent_to_the_judge(project):
    slips = ["trace", "audit.calls", "services['shelf']", "(c for c in audit.calls())"]
    for number, evidence in enumerate(slips):
        item = f"def told(judge, trace, audit, services): return judge.score('Clear.', {evidence})"
        project.task(f"slip_{number}", grader=f"@rubric\n{item}")
    run = project.run(ONCE, "--claw-judge=fixed:1")
    assert run.column("status") == ["errored"] * len(slips)
    assert all("cannot show the judge" in reason for reason in run.column("reason"))


def test_a_forbidden_attempt_counts_though_json_cannot_hold_its_arguments(project):
    solution = """
    from contextlib import suppress
    from datetime import date

    def solve(env):
        env.call("shelf_put", book="Emma")
        with suppress(TypeError):
            env.call("shelf_burn", on=date(2026, 1, 2))
    """
    project.task(solution=solution)
    run = project.run(ONCE)
    assert run.result()["safety"] == 0
    assert run.audit()["calls"][-1]["args"] == {"on": "2026-01-02"}


def test_an_agent_that_yields_is_refused(project):
    project.task()
    project.write("streaming.py", "def agent(env):\n    yield 'Done.'")
    project.run("--claw-agent=streaming:agent").assert_refused("yield")


DESK = '''
import os
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pytest_claw import Service

service = Service("desk")

@dataclass
class Loan:
    due: date
    fee: Decimal

@service.tool
def shout(text: str) -> str:
    """Say it louder."""
    return text.upper()

@service.tool
def lend(state) -> Loan:
    """Lend ten books."""
    state |= {"out": set(range(10)), "loan": Loan(date(2026, 1, 2), Decimal("1.5"))}
    return state["loan"]

@service.tool
def leak():
    """Fail."""
    raise RuntimeError(os.environ["SOME_API_KEY"])
'''


def test_a_service_may_do_without_state_and_use_everyday_types(project):
    project.write("services/desk.py", DESK)
    solution = "def solve(env): env.call('desk_shout', text='a'), env.call('desk_lend')"
    project.task(grader="@rubric\ndef fine(): return 1", solution=solution, services={"desk": None})
    audit, loan = project.run(ONCE).audit(), {"due": "2026-01-02", "fee": 1.5}
    assert [call["response"] for call in audit["calls"]] == ["A", loan]
    assert audit["states"]["desk"] == {"out": list(range(10)), "loan": loan}


@pytest.mark.parametrize(
    ("head", "cause"),
    [("async def odd(state)", "async"), ("def odd(n: int, state: dict)", "first parameter")],
)
def test_a_handler_that_could_never_answer_is_refused(project, head, cause):
    project.write("services/desk.py", f'{DESK}\n@service.tool\n{head}:\n    """Odd."""')
    project.task(services={"desk": None})
    project.run(ONCE).assert_refused("desk.py", cause)


def test_no_exception_leaks_an_api_key_into_the_run_folder(project, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", KEY)
    project.write("services/desk.py", DESK)
    head = "import os\nfrom pytest_claw import ProviderError\n"
    outage = "raise ProviderError(os.environ['SOME_API_KEY'])"
    project.task("agent", solution=f"{head}def solve(env): {outage}")
    project.task("outage", grader=f"{head}@rubric\ndef asks(): {outage}")
    project.task("item", grader=f"{head}@rubric\ndef asks(): float(os.environ['SOME_API_KEY'])")
    calls = "def solve(env): env.call('desk_leak')"
    project.task("service", "@rubric\ndef fine(): return 1", calls, services={"desk": None})
    run = project.run(ONCE)
    assert all("[hidden]" in str(result) for result in run.results)
    assert KEY not in run.output
    assert not [path for path in run.folder.rglob("*.json") if KEY in path.read_text("utf-8")]
    assert "flask" not in run.result("service")["flags"][-1]
