import csv
import json
import os
import subprocess

import pytest

from pytest_claw.evidence.trace import Call, TraceRecord, Usage
from pytest_claw.reporting.conversation import steps_of
from tests.support.runs import (
    CALLS,
    PICTURE,
    item,
    trace_of,
    trial,
    worked_trial,
    write_run,
    write_work,
)


@pytest.fixture
def exported(claw, tmp_path):
    formula = [item("=cmd", 0.0, message="@SUM(A1)\nand a second line")]
    results = [
        worked_trial("计划", 1, 0.9),
        trial("b", 1, 0.0, items=formula, usage=Usage(1, unpriced=1)),
    ]
    results += [trial("c", 1, "errored", reason="-outage"), trial("d", 1, "skipped")]
    run = write_run(tmp_path / "run", results)
    picture = run.images.add(PICTURE)
    write_work(run, results[0])
    odd = trace_of([Call("ReadMedia", {}, 200, "ok", id="p", images=[picture])], "Half \ud83d")
    odd.messages[1]["content"] = [
        {"type": "text", "text": "Look."},
        {"type": "image", "image": picture},
    ]
    never_ran = {"id": "z", "function": {"name": "Bash", "arguments": "[]"}}
    odd.messages.append(
        {"role": "assistant", "reasoning_content": "Hm.", "tool_calls": [never_ran]}
    )
    odd.tool_calls.append(Call("mail_send", {"to": "a"}, 200, None))
    write_work(run, results[1], odd)
    run.trial(results[2].key).save_unfinished(TraceRecord())
    assert claw("export", "run", "--format=atif", "--format=csv", "--format=jsonl").status == 0
    return run.path / "export"


def rows(file):
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def test_one_row_per_trial_and_per_item(exported):
    trials, items = rows(exported / "trials.csv"), rows(exported / "items.csv")
    assert [(r["task"], r["score"]) for r in trials] == [
        ("计划", "0.9"),
        ("b", "0.0"),
        ("c", ""),
        ("d", ""),
    ]
    assert [row["cost"] for row in trials[:2]] == ["0.02", ""]
    assert len(items) == 8
    assert (items[-1]["item"], items[-1]["message"]) == ("'=cmd", "'@SUM(A1)\nand a second line")
    assert trials[2]["reason"] == "'-outage"
    assert json.loads((exported / "items.jsonl").read_bytes().splitlines()[-1])["item"] == "=cmd"


def test_a_trajectory_has_each_result_in_the_step_of_its_call(exported):
    first, second = (
        json.loads((exported / r["trajectory"]).read_bytes())
        for r in rows(exported / "trials.csv")[:2]
    )
    assert [step["source"] for step in first["steps"]] == ["system", "user", *["agent"] * 4]
    fault = first["steps"][2]
    assert fault["tool_calls"] == [
        {"tool_call_id": "a", "function_name": "mail_list", "arguments": {}}
    ]
    assert fault["observation"]["results"][0]["extra"]["injected"]
    assert first["final_metrics"]["total_prompt_tokens"] == 9000
    source = second["steps"][1]["message"][1]["source"]
    assert (exported / "trajectories" / source["path"]).read_bytes() == PICTURE


def test_harbor_accepts_the_trajectories(exported):
    python = os.environ.get("CLAW_HARBOR_PYTHON")
    if not python:
        pytest.skip("$CLAW_HARBOR_PYTHON does not name a Python that has harbor")
    files = list((exported / "trajectories").glob("*.json"))
    assert len(files) == 3
    for file in files:
        subprocess.run([python, "-m", "harbor.utils.trajectory_validator", file], check=True)


def test_calls_that_no_message_mentions_keep_their_place():
    trace = trace_of(CALLS[1:2])
    trace.tool_calls = list(CALLS)
    steps = steps_of(trace)
    assert [exchange.call for step in steps for exchange in step.exchanges] == list(CALLS)
    assert steps[-1].text == "Done."


@pytest.mark.parametrize(("command", "name"), [("export", "trials.csv"), ("view", "index.html")])
def test_output_replaces_its_own_files_and_nobody_elses(claw, exported, tmp_path, command, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    refused = claw(command, "run", "--out=out")
    assert refused.status == 2
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["mine"]
    (tmp_path / "out" / name).rename(tmp_path / "out/notes.txt")
    assert [claw(command, "run", "--out=out").status for _ in range(2)] == [0, 0]
    assert (tmp_path / "out/notes.txt").read_text() == "mine"
    assert "--out" in claw(command, "run", "--out=out/notes.txt").err
