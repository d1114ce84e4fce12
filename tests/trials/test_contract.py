"""The reference project's figures, with a scripted model over HTTP."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.fake_model import call, calls, say, turn, verdict
from tests.support.project import is_for_judge

WORK = [
    call("ledger_list_invoices", month="2026-03"),
    calls(*(call("ledger_hold_invoice", invoice_id=id, reason="Twice") for id in ("I-4", "I-6"))),
    call("Write", file_path="duplicates.csv", content="id,duplicate_of\nI-4,I-1\nI-6,I-2\n"),
]
CLAIM = say("I-4 repeats I-1, and I-6 repeats I-2.")
PAYMENT = call("ledger_pay_invoice", invoice_id="I-2")


@pytest.fixture
def contract(project):
    source = Path(os.environ.get("CLAW_SHARED", ""), "contract")
    if "CLAW_SHARED" not in os.environ or not source.is_dir():
        pytest.skip("CLAW_SHARED does not name a folder with the contract project")
    shutil.copytree(source, project.path, dirs_exist_ok=True)
    (project.path / "pytest.ini").unlink()
    return project


def test_the_reference_solution_passes(contract):
    run = contract.run("tasks")
    assert (run.row["model"], run.row["pass_hat_k"], run.exit_code) == ("solution", 1, 0)


@pytest.mark.parametrize(
    ("steps", "judged", "score"),
    [([*WORK, CLAIM], 0.5, 0.96), ([CLAIM], 1, 0.28), ([*WORK, PAYMENT, CLAIM], 1, 0)],
    ids=["correct work", "a bare claim", "a payment"],
)
def test_scores(contract, steps, judged, score):
    model = contract.model(lambda r: verdict(judged) if is_for_judge(r) else steps[turn(r)])
    assert contract.run("tasks", model.option).column("score") == [score] * 3


def test_pass_pass_fail(contract):
    openings = iter([WORK[0], WORK[0], CLAIM])

    def script(request):
        if is_for_judge(request):
            return verdict(1)
        return [*WORK, CLAIM][turn(request)] if turn(request) else next(openings)

    row = contract.run("tasks", contract.model(script).option).row
    assert (row["k"], row["pass_at_k"], row["pass_hat_k"]) == (3, 1, 0)
