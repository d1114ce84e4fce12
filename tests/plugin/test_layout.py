"""What the plugin imports, and how its processes talk."""

from graphlib import TopologicalSorter
from typing import get_args

import execnet
import grimp
import pytest

from pytest_claw.control import (
    Answered,
    AsksToStart,
    Halt,
    Hold,
    MayStart,
    Pause,
    Spend,
    Started,
    Stop,
)
from pytest_claw.remote import messages


def test_no_files_import_each_other_even_for_types_or_inside_functions():
    graph = grimp.build_graph("pytest_claw", cache_dir=None)
    packages = [f"pytest_claw.{name}" for name in ("plugin", "evaluation", "remote")]
    modules = set(packages).union(*map(graph.find_descendants, packages))
    imports = {each: graph.find_modules_directly_imported_by(each) & modules for each in modules}
    assert set(TopologicalSorter(imports).static_order()) == modules


@pytest.mark.parametrize("arguments", [[], ["-n2"], ["--claw-seed=1"]])
def test_a_run_without_tasks_loads_no_heavy_library(project, arguments):
    report = """
        import sys

        def pytest_unconfigure():
            print("imported:", sorted({"pydantic", "jsonschema", "yaml"} & set(sys.modules)))
    """
    project.write("conftest.py", report)
    project.write("test_plain.py", "def test_plain(): pass")
    result = project.pytester.runpytest_subprocess(*arguments)
    assert (result.ret, result.outlines[-1]) == (0, "imported: []")


def test_every_kind_of_message_survives_execnet():
    sent = [
        *(Stop("why"), Halt("why"), Spend(0.5), Pause("host", 2.0), Started("id")),
        *(Answered("host"), Hold("host", "m", True), AsksToStart("id"), MayStart("id")),
        *(messages.Join("{}", b"keys"), messages.Heartbeat(), messages.Answer(1, None)),
        *(messages.Request(1, "read", (None, "name", 0)), messages.Refusal(1, 28, "Full")),
    ]
    assert set(map(type, sent)) == set(get_args(messages.Message))
    for message in sent:
        received = messages.decode(execnet.loads(execnet.dumps(messages.encode(message))))
        assert (type(received), received) == (type(message), message)
