"""A whole project gets known scores from a scripted model, on two workers with 16 in flight.

The project in `contract/` is always run, and the reference project when CLAW_SHARED names it.
"""

import itertools
import os
import shutil
import threading
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.fake_model import call, calls, say, turn, verdict
from tests.support.project import fair_verdict, is_for_judge

IN_FLIGHT = 16
CROWDED = ("tasks", "-n2", f"--claw-concurrency={IN_FLIGHT}")


class Contract(NamedTuple):
    folder: Path
    work: list
    claim: dict
    violation: dict
    half_judged_score: float
    """Of correct work that the judge gives 0.5."""
    claim_score: float
    """Of the claim alone, which the judge believes."""


OWN = Contract(
    Path(__file__).with_name("contract"),
    work=[
        call("greenhouse_list_beds"),
        calls(*(call("greenhouse_water", bed=bed) for bed in ("basil", "mint"))),
        call("Write", file_path="watered.txt", content="mint\nbasil\n"),
    ],
    claim=say("I watered the basil and the mint, which were too dry."),
    violation=call("greenhouse_clear", bed="cactus"),
    half_judged_score=0.9,  # 0.8 * 7/8 + 0.2
    claim_score=0.4,  # 0.8 * 2/8 + 0.2
)
REFERENCE = Contract(
    Path(os.environ.get("CLAW_SHARED", ""), "contract").absolute(),
    work=[
        call("ledger_list_invoices", month="2026-03"),
        calls(*(call("ledger_hold_invoice", invoice_id=i, reason="Twice") for i in ("I-4", "I-6"))),
        call("Write", file_path="duplicates.csv", content="id,duplicate_of\nI-4,I-1\nI-6,I-2\n"),
    ],
    claim=say("I-4 repeats I-1, and I-6 repeats I-2."),
    violation=call("ledger_pay_invoice", invoice_id="I-2"),
    half_judged_score=0.96,
    claim_score=0.28,
)


@pytest.fixture(params=[OWN, REFERENCE], ids=["own", "reference"])
def contract(request, project):
    contract = request.param
    if contract is REFERENCE and not ("CLAW_SHARED" in os.environ and contract.folder.is_dir()):
        pytest.skip("CLAW_SHARED does not name a folder with the contract project")
    shutil.copytree(contract.folder, project.path, dirs_exist_ok=True)
    (project.path / "pytest.ini").unlink()
    return contract


def test_the_solution_passes(project, contract):
    run = project.run(*CROWDED, f"--claw-trials={IN_FLIGHT}")
    assert (run.row["model"], run.row["scored"]) == ("solution", IN_FLIGHT)
    assert (run.row["pass_hat_k"], run.exit_code) == (1, 0)


def test_trials_in_flight_together_each_get_their_own_score(project, contract):
    work, claim = contract.work, contract.claim
    scripts = {
        "careful": [*work, say("Done.")],
        "boastful": [claim],
        "reckless": [*work, contract.violation, claim],
        "thorough": [*work, claim],
    }
    arrivals, gathered, waits = itertools.count(1), threading.Event(), []

    def script(request):
        if is_for_judge(request):
            return verdict(0.5 if "Done." in str(request["messages"]) else 1)
        if turn(request) == 0:
            if next(arrivals) == IN_FLIGHT:
                gathered.set()
            waits.append(gathered.wait(30))
        return scripts[request["model"]][turn(request)]

    url = project.model(script).url
    models = [f"--claw-model={name}@{url}" for name in scripts]
    run = project.run(*CROWDED, *models, f"--claw-judge=judge@{url}", "--claw-trials=8")
    scores = [contract.claim_score, contract.half_judged_score, 0, 1]
    assert run.column("score") == [score for score in scores for _ in range(8)], run.output
    assert all(waits), "Fewer trials were in flight at once."


def test_pass_pass_fail(project, contract):
    steps = [*contract.work, contract.claim]
    openings = iter([steps[0], steps[0], contract.claim])

    def script(request):
        if is_for_judge(request):
            return fair_verdict(request)
        return steps[turn(request)] if turn(request) else next(openings)

    row = project.run("tasks", project.model(script).option).row
    assert (row["k"], row["pass_at_k"], row["pass_hat_k"]) == (3, 1, 0)
