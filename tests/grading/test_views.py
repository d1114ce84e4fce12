from types import SimpleNamespace

import pytest

from pytest_claw.grading.recording import recording
from pytest_claw.grading.views import ServiceState, Snapshot

PATHS = ["a.csv", "data.csv", "out/a.csv", "out/old/a.csv"]


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*.csv", PATHS),
        ("**/*.csv", PATHS),
        ("**/a.csv", ["a.csv", "out/a.csv", "out/old/a.csv"]),
        ("out/**/a.csv", ["out/a.csv", "out/old/a.csv"]),
        ("./a.*", ["a.csv"]),
        ("/workspace/a.*", ["a.csv"]),
        ("/a.*", []),
    ],
)
def test_a_pattern_finds_its_files_however_it_is_spelt(pattern, found):
    assert Snapshot(SimpleNamespace(paths=lambda: PATHS), {}).glob(pattern) == found


def test_a_services_evidence_gives_each_change_once():
    task = {"id": "T-1"}
    history = {"created": {"tasks": [task]}, "updated": {"tasks": []}, "deleted": {"tasks": []}}
    with recording() as read:
        assert ServiceState("todo", history | {"tasks": [task]}, {"tasks": []}).state["created"]
    assert [entry["text"] for entry in read.evidence.values()] == ['tasks[T-1] = {"id": "T-1"}']
