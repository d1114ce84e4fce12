"""Arguments as servers' tool-call parsers write them."""

import json
import random

import pytest

from pytest_claw.toolspec import ToolSpec
from tests.support.fake_model import call, say, turn

ROW = {"type": "object", "properties": {"n": {"type": "integer"}, "next": {"$ref": "#/$defs/Row"}}}
PROPERTIES = {
    "id": {"type": "string"},
    "note": {"type": "string"},
    "limit": {"type": "integer"},
    "price": {"type": "number"},
    "all": {"type": "boolean"},
    "page": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
    "either": {"type": ["string", "integer"]},
    "rows": {"type": "array", "items": {"$ref": "#/$defs/Row"}},
    "anything": {},
}
SCHEMA = {"type": "object", "properties": PROPERTIES, "required": ["id"], "$defs": {"Row": ROW}}
TOOL = ToolSpec("find", "Find.", SCHEMA)


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ({"limit": None, "note": None, "rows": "null", "price": ""}, {}),
        (
            {"limit": "5", "price": " 2.50", "all": "False"},
            {"limit": 5, "price": 2.5, "all": False},
        ),
        ({"page": "None", "note": 1042}, {"page": None, "note": "1042"}),
        ({"rows": '[{"n": "1", "next": {"n": null}}]'}, {"rows": [{"n": 1, "next": {}}]}),
    ],
)
def test_a_value_with_one_reading_is_taken(given, used):
    assert json.dumps(TOOL.read_arguments(given)) == json.dumps(used)


@pytest.mark.parametrize(
    "given",
    [
        {"id": None, "unknown": None},
        {"page": None, "either": "5", "anything": "5", "note": "null"},
        {"limit": "5.5", "price": "1,000", "all": "yes", "note": 1.1, "rows": "a, b"},
        {"limit": True, "all": 1, "note": False, "price": "NaN", "page": "1e999"},
        {"rows": "[" * 500 + "]" * 500, "limit": "9" * 5000},
        {"rows": '["\\ud800"]'},
    ],
)
def test_any_other_value_stays(given):
    assert json.dumps(TOOL.read_arguments(given)) == json.dumps(given)


def test_valid_arguments_never_change_and_a_second_reading_changes_nothing():
    rng, valid = random.Random(1), 0
    values = [None, "", "5", 5, 2.0, "true", True, "null", [], "[]", [{"n": "1"}], [{"n": 1}], {}]
    for _ in range(1000):
        given = {name: rng.choice(values) for name in ["id", *rng.sample(list(PROPERTIES), 2)]}
        used = TOOL.read_arguments(given)
        assert repr(TOOL.read_arguments(used)) == repr(used)
        if TOOL.argument_error(given) is None:
            valid += 1
            assert repr(used) == repr(given)
    assert valid > 20


def test_graders_see_the_value_that_was_used_by_any_agent_and_tool(project):
    grader = """
    @rubric
    def used(audit, trace):
        assert [call.args for call in audit.calls("shelf_put")] == [{"book": "1984"}]
        assert [(call.args, call.status) for call in trace.calls()] == [
            ({"book": "1984"}, 200), ({"command": "true"}, 200)
        ]
    """
    solution = """
    def solve(env):
        env.call("shelf_put", book=1984)
        env.call("Bash", command="true", timeout=None)
        return "Done."
    """
    project.task(grader=grader, solution=solution)
    replies = [call("shelf_put", book=1984), call("Bash", command="true", timeout=None), say("Ok")]
    model = project.model(lambda request: replies[turn(request)])
    for agent in (model.option, "--claw-agent=solution"):
        assert project.run(agent, "--claw-trials=1").row["score"] == 1
