"""The JSON files of a run folder: what is written is what is read."""

import json
import math

import pytest

from pytest_claw.errors import InputError
from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import Call, Round, TraceRecord, Usage
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest, Settings, TaskEntry
from pytest_claw.runs.result import ItemResult, TrialKey, TrialResult

KEY = TrialKey("m", 0.0, "books", 1)
ENTRY = TaskEntry("books", "general", "", "", "service", [], "claw-eval", 3, 0.75, "a", "b")
MANIFEST = Manifest("id", "now", Settings(), {"books": ENTRY}, [KEY], shard=(1, 2))
HALF_A_PAIR = "\ud83d"


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


def save(run, call, text="Done."):
    """Stores one trial, and returns what `read` should then give."""
    trace = TraceRecord(
        [{"role": "assistant", "content": text}],
        [call],
        [Round(text, text, [0])],
        text,
        traceback=text,
        usage=Usage(1, 2, 3, cost=0.5),
        notes=[text],
    )
    audit = AuditLog([call], {"shelf": {text: call.args}})
    item = ItemResult("a", "completion", 2, "scored", 1.0, message=text, evidence=[{"text": text}])
    result = TrialResult(*KEY, "passed", items=[item], changed={text: "added"}, flags=[text])
    trial = run.trial(KEY)
    trial.save_result(result)
    trial.snapshot.touch()
    trial.save_evidence(trace, audit)
    run.save_manifest(MANIFEST)
    return [MANIFEST, result, trace, audit]


def read(run):
    return [run.manifest(), run.trial(KEY).result(), *run.trial(KEY).evidence()]


@pytest.fixture
def run(tmp_path):
    return RunFolder(tmp_path)


@pytest.mark.parametrize(
    "call",
    [
        Call(HALF_A_PAIR, {HALF_A_PAIR: HALF_A_PAIR}, 200, HALF_A_PAIR, crash=HALF_A_PAIR),
        Call("a", {"x": math.nan, "y": -math.inf, "z": 10**400}, 200, math.nan),
        Call("a", {"x": nested(600)}, 200, nested(600)),
        Call(None, ["not", "an", "object"], 422, None, id=7),
    ],
    ids=["half a surrogate pair", "odd numbers", "deep nesting", "wrong types"],
)
def test_whatever_a_model_emits_is_read_back_unchanged(run, call):
    saved = save(run, call, HALF_A_PAIR)
    assert [json.dumps(each.to_json()) for each in read(run)] == [
        json.dumps(each.to_json()) for each in saved
    ]


def test_unknown_keys_are_ignored_at_any_depth(run):
    saved = save(run, Call("a", {}, 200, None))
    parts = {
        "run.json": lambda data: [data["settings"], data["tasks"]["books"]],
        "result.json": lambda data: [data["usage"], *data["items"]],
        "trace.json": lambda data: [data["usage"], *data["tool_calls"], *data["rounds"]],
        "audit.json": lambda data: data["calls"],
    }
    for name, records_in in parts.items():
        (file,) = run.path.rglob(name)
        data = json.loads(file.read_bytes())
        for record in (data, *records_in(data)):
            record["added_later"] = {"a": 1}
        file.write_text(json.dumps(data))
    assert read(run) == saved
    assert list(run.results(MANIFEST)) == [saved[1]]


@pytest.mark.parametrize("content", ["", "{}", "[]", "null", '{"tool_calls": [{}]}'])
def test_a_damaged_file_is_not_taken_for_an_empty_record(run, content):
    trial = run.trial(KEY)
    for name in ("trace.json", "audit.json"):
        save(run, Call("a", {}, 200, None))
        (trial.path / name).write_text(content)
        assert trial.evidence() is None
    (trial.path / "result.json").write_text(content)
    assert trial.result() is None


def test_a_damaged_manifest_names_the_field(run):
    (run.path / "run.json").write_text(json.dumps(MANIFEST.to_json() | {"grading": "x"}))
    with pytest.raises(InputError, match=r"run\.json is damaged.*grading"):
        run.manifest()
