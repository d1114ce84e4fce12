"""What the plugin imports, and how its processes talk."""

from typing import get_args

import execnet
import pytest

from pytest_claw.control import (
    Answered,
    AsksToStart,
    Halt,
    Hold,
    LevelChanged,
    MayStart,
    Pause,
    Spend,
    Started,
    Stop,
)
from pytest_claw.remote import messages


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
        LevelChanged(16),
        *(messages.Join("{}", b"keys"), messages.Heartbeat(), messages.Answer(1, None)),
        *(messages.Request(1, "read", (None, "name", 0)), messages.Refusal(1, 28, "Full")),
    ]
    assert set(map(type, sent)) == set(get_args(messages.Message))
    for message in sent:
        received = messages.decode(execnet.loads(execnet.dumps(messages.encode(message))))
        assert (type(received), received) == (type(message), message)
