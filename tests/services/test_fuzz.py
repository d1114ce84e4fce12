"""Seeded calls with valid arguments, drawn from the sample data and from awkward values."""

import json
import random
import re

import pytest

from pytest_claw.gateway.finder import bundled_services

NAMES = [service.name for service in bundled_services()]
AWKWARD = ["", " ", '"', "\\", "\x00", "\ud83d", "政策", "²", "#", "<>", "x" * 300, "9" * 30, "1e9"]
DATES = ["2026-04-02", "2026-04-09", "2026-04-03T10:30", "0001-01-01", "9999-12-31T23:59", "1/2/3"]
PLAUSIBLE = ["a@x.com", "0 2 * * *", "timeout", "laptop", "purchase"]
CALLS_PER_TOOL = 25


def draw(rng, schema, name, words):
    if "anyOf" in schema:
        return draw(rng, rng.choice(schema["anyOf"]), name, words)
    if "enum" in schema:
        return rng.choice(schema["enum"])
    match schema["type"]:
        case "string":
            is_date = "YYYY" in schema.get("description", "")
            likely = DATES if is_date else words if name.endswith(("id", "ids")) else PLAUSIBLE
            return rng.choice(rng.choices([likely, words, AWKWARD], [6, 2, 2])[0])
        case "array":
            return [draw(rng, schema["items"], name, words) for _ in range(rng.randrange(3))]
        case "integer" | "number":
            return rng.choice(
                [1, 2.0, 10, schema.get("minimum", -1e308), schema.get("maximum", 1e308)]
            )
        case "boolean":
            return rng.random() < 0.5
    return None


def fuzz(client, seed):
    rng = random.Random(seed)
    for tool in rng.choices(client.service.tools, k=CALLS_PER_TOOL * len(client.service.tools)):
        before = json.dumps(client.running.data)
        words = re.findall(r'"(?:id|url)": "(.*?)"', before) or PLAUSIBLE
        args = {
            name: draw(rng, schema, name, words)
            for name, schema in tool.parameters["properties"].items()
            if name in tool.parameters["required"] or rng.random() < 0.3
        }
        call = client.gateway.call(tool.name, args)
        assert not call.crash, f"{call!r}\n{call.crash}"
        if not call.ok or re.search("_(list|get|read|search)_", tool.name):
            assert json.dumps(client.running.data) == before, f"{call!r} changed the state"


def test_all_18_services_are_bundled():
    assert len(NAMES) == 18


@pytest.mark.parametrize("name", NAMES)
def test_no_call_crashes_and_none_that_fails_or_reads_changes_anything(start, name):
    client = start(name)
    fuzz(client, seed=0)
    assert any(call.ok for call in client.gateway.calls)
    # What the agent left is still valid data, with unique ids and dates in their one spelling.
    assert client.service.check(client.running.data, name) == client.running.data


@pytest.mark.parametrize("name", ["config", "mail"])
def test_the_same_calls_give_the_same_state(start, name):
    one, other = start(name), start(name)
    fuzz(one, seed=1)
    fuzz(other, seed=1)
    assert one.state == other.state
