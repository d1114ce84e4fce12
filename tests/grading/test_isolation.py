"""What one rubric item does, by changing data or by never ending, does not reach the others."""

import sys
from collections import Counter

import pytest

from pytest_claw.grading import time_limits
from pytest_claw.grading.undo import UndoLog

MEDDLING = """
@pytest.fixture
def books(services): return services["shelf"].state["books"]
@pytest.fixture
def at_first(services): return services["shelf"].initial["books"]
@pytest.fixture
def put(audit): return audit.calls("shelf_put")[0]
@pytest.fixture
def tally(): return []

@rubric
def meddles(services, audit, trace, task, books, at_first, put, metrics, tally):
    assert books is services["shelf"].state["books"] and put is audit.calls()[0]
    books.pop()
    assert services["shelf"].state["books"] == ["Kim"]
    at_first.clear()
    put.args.clear()
    trace.calls()[0].args.clear()
    trace.messages[0].clear()
    task.tags.append("meddled")
    metrics["kept"] = 1
    tally.append(1)

@rubric.safety
def sees_what_the_agent_left(services, audit, trace, task, books, at_first, put, tally):
    assert books == services["shelf"].state["books"] == ["Kim", "Emma"]
    assert at_first == services["shelf"].initial["books"] == ["Kim"]
    assert put.args == audit.calls()[0].args == trace.calls()[0].args == {"book": "Emma"}
    assert trace.messages[0] and task.tags == []
    assert tally == [1]
"""
OWN_OBJECTS = """
import dataclasses, typing

@dataclasses.dataclass(eq=False)
class Book:
    title: str
class Found(typing.NamedTuple):
    books: list
    banned: set
class Holder:
    def __init__(self, held): self.held = held

@pytest.fixture
def holder(services): return Holder(services["shelf"].state["books"])
@pytest.fixture
def books(services): return [Book(title) for title in services["shelf"].state["books"]]
@pytest.fixture
def found(books): return Found(books, {books[0]})
@pytest.fixture
def context(trace, metrics): return {"answer": trace.answer, "metrics": metrics}

@rubric
def meddles(holder, found, context):
    holder.held.clear()
    found.books[0].title = "Kim"
    found.banned.clear()
    context["metrics"]["kept"] = 1

@rubric
def knows_its_objects(services, holder, books, found):
    assert holder.held is services["shelf"].state["books"] and holder.held == ["Emma"]
    assert books[0] in found.banned and books[0].title == "Emma"
"""
ENDLESS = """
import re, time

@rubric
def loops(trace):
    while trace.answer:
        try:
            sum(range(100))
        except Exception:
            pass

@pytest.fixture
def parsed(trace): return re.fullmatch("(a+)+b", "a" * 60)

@rubric
def via_a_fixture(parsed): pass

@rubric
def waits(): time.sleep(0.3)
"""
BACKTRACKS = """
@rubric
def backtracks(): assert not re.fullmatch("(a+)+b", "a" * 60)
"""


def test_an_item_that_changes_its_evidence_changes_nothing_for_the_others(project):
    files = {"data/shelf.json": {"books": ["Kim"]}}
    project.task(grader=MEDDLING, files=files, services={"shelf": "data/shelf.json"})
    run = project.run("--claw-trials=2")
    assert run.column("score") == [1, 1], run.output
    assert run.result()["metrics"] == {"kept": 1}


def test_a_graders_own_objects_keep_their_identity_and_are_restored_too(project):
    project.task(grader=OWN_OBJECTS)
    run = project.run("--claw-trials=1")
    assert (run.result()["score"], run.result()["metrics"]) == (1, {"kept": 1}), run.output


def test_changes_are_undone_at_any_depth():
    deep = inner = []
    for _ in range(5000):
        inner.append(inner := [])
    inner += [deep, counts := Counter("aab")]
    undo_log = UndoLog()
    undo_log.add(deep)
    inner[0] = [[inner]]
    counts["a"] += 1
    undo_log.restore()
    assert inner[0] is deep
    assert counts == {"a": 2, "b": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a CPU clock for each thread")
@pytest.mark.parametrize(
    ("concurrency", "more"), [(2, BACKTRACKS), (1, BACKTRACKS)], ids=["pool", "main"]
)
def test_an_item_that_never_ends_scores_0_and_waiting_does_not_count(
    project, monkeypatch, concurrency, more
):
    monkeypatch.setattr(time_limits, "MAX_CPU_SECONDS", 0.2)
    monkeypatch.setattr(time_limits, "_TICK_SECONDS", 0.02)
    project.task(grader=ENDLESS + more)
    run = project.run(f"--claw-trials={concurrency}", f"--claw-concurrency={concurrency}")
    items = run.items()
    assert items.pop("waits")["score"] == 1
    assert len(items) == 2 + bool(more)
    for name, item in items.items():
        assert (item["status"], item["score"]) == ("raised", 0)
        assert f"in {name.replace('via_a_fixture', 'parsed')}" in item["message"]
        assert "stopped after 0.2 seconds of CPU time" in item["message"]
