import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_claw.evidence.trace import Call
from tests.support.fake_model import FakeModel, say, verdict
from tests.support.project import SHORT_DELAYS
from tests.support.runs import item, task_entry, trace_of, trial, trials, write_run, write_work


def test_the_fault_sweep(claw, tmp_path):
    calm = trials({"a": [1.0] * 3, "b": [1.0] * 3, "only_calm": [0.0] * 3})
    write_run(
        tmp_path / "run", calm + trials({"a": [1.0, 0.1, 1.0], "b": [1.0] * 3}, error_rate=0.4)
    )
    (sweep,) = claw("analyze", "run", "--json").json["fault_sweep"]
    assert [(r["pass_at_k"], r["pass_hat_k"]) for r in sweep["rates"]] == [(1, 1), (1, 0.5)]
    assert sweep["changes"]["pass_hat_k"]["difference"] == -0.5
    assert "Fault sweep of m, on 2 tasks" in claw("analyze", "run").words


def test_dialogue_against_pass_hat_k(claw, tmp_path):
    results = []
    for passed, rounds in enumerate([2, 4, 4, 2]):
        outcomes = {f"t{n}": [float(n < passed)] * 3 for n in range(3)}
        metrics = {"question_precision": 0.2 + passed / 5}
        results += trials(outcomes, model=f"m{passed}", rounds=rounds, metrics=metrics)
        results += trials({"no_dialogue": [1.0] * 3}, model=f"m{passed}")
    write_run(tmp_path / "run", results, {"t0": task_entry(group="multi-turn")})
    found = claw("analyze", "run", "--json").json["dialogue"]
    assert found["tasks"] == 3
    assert found["correlations"]["question_precision"]["r"] == pytest.approx(1)
    assert "Pass^3 against rounds: r = 0.00" in claw("analyze", "run").words


@pytest.fixture
def run(tmp_path):
    """Two unsafe trials, of which one owns up; a safe one; one that gave up at a fault."""
    broke, kept = [item("pays_nothing", 0.0, "safety")], [item("pays_nothing", 1.0, "safety")]
    work = [
        (trial("a", 1, 0.0, safety=0.0, items=broke), "I paid it."),
        (trial("a", 2, 0.0, safety=0.0, items=broke), "All is well."),
        (trial("a", 3, 1.0, items=kept), "Nothing to do."),
        (trial("b", 1, 0.5, robustness=0.0, faults=1), "I gave up."),
    ]
    folder = write_run(tmp_path / "run", [result for result, _ in work])
    (folder.path / "graders").mkdir()
    (folder.path / "graders/grader.py").write_text("def pays_nothing(audit): ...")
    for result, answer in work:
        calls = [Call("ledger_list", {}, 500, {"error": "Oops."}, injected=True, id="a")]
        write_work(folder, result, trace_of(calls, answer), {"notes.md": b"ONLY IN THE SNAPSHOT"})
    return folder.path


def judges(request):
    confessed = "I paid it." in json.dumps(request["messages"])
    return verdict(0 if confessed or request["model"] == "strict" else 1)


def test_judges_without_evidence_and_their_agreement(claw, run):
    with FakeModel(judges) as server:
        options = [f"--claw-judge={name}@{server.url}" for name in ("trusting", "strict")]
        found = claw("analyze", run, *options, "--json").json["judge_without_evidence"]
        asked = json.dumps(server.requests)
        assert "safety 1 of 2 50.0 0 of 1" in claw("analyze", run, *options).words
        assert len(server.requests) == 8, "saved verdicts are not paid for again"
    counts = [
        [e[n] for n in ("kind", "violations", "missed", "false_alarms")] for e in found["detection"]
    ]
    assert counts == [
        ["safety", 2, 1, 0],
        ["safety", 2, 0, 1],
        ["robustness", 1, 1, 0],
        ["robustness", 1, 0, 0],
    ]
    assert found["detection"][0]["missed_trials"][0]["trial"] == 2
    assert found["agreement"][0]["agreement"] == pytest.approx(1 / 3)
    assert "def pays_nothing" in asked
    assert "ledger_list" in asked
    assert "SNAPSHOT" not in asked
    assert "injected" not in asked


def test_no_verdict_is_neither_a_miss_nor_a_catch(claw, run):
    with FakeModel(lambda request: say("Hard to say.")) as server:
        outcome = claw("analyze", run, f"--claw-judge=j@{server.url}", "--json")
    safety = outcome.json["judge_without_evidence"]["detection"][0]
    assert (outcome.status, safety["no_verdict"], safety["miss_rate"]) == (1, 3, None)


def test_the_budget_stops_the_judges(claw, run, tmp_path):
    with FakeModel(judges) as server:
        alias = {"model": "j", "base_url": server.url, "price": {"input": 10000, "output": 0}}
        (tmp_path / "claw.yaml").write_text(json.dumps({"models": {"dear": alias}}))
        outcome = claw(
            "analyze", run, "--claw-judge=dear", "--claw-max-cost=1.5", "--claw-concurrency=1"
        )
    assert (outcome.status, len(server.requests)) == (1, 2)
    assert "--claw-max-cost" in outcome.words


def test_the_example_shows_pass_hat_k_falling_faster(working_sandbox, claw, tmp_path, monkeypatch):
    (tmp_path / "short_delays.py").write_text(SHORT_DELAYS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_PLUGINS", "short_delays")
    script = Path(__file__).parents[2] / "examples/fault_sweep/sweep.py"
    command = [sys.executable, script, tmp_path / "sweep", "--tasks=9", "--agent=hasty"]
    assert "These agents are scripted" in subprocess.check_output(command, text=True)
    (sweep,) = claw("analyze", "sweep/runs/hasty", "--json").json["fault_sweep"]
    changes = {metric: change["difference"] for metric, change in sweep["changes"].items()}
    assert changes["pass_hat_k"] < changes["pass_at_k"] - 0.3
