"""A tool's type hints: the schema that the model sees, and the values that the handler gets."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import pytest
from pydantic import BaseModel, Field, field_validator

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.gateway import Gateway
from pytest_claw.gateway.records import Count, Limits, Table


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


@dataclass
class Line:
    title: str
    count: Count = 1


class Order(BaseModel):
    lines: list[Line]
    colour: Colour = Colour.RED

    @field_validator("lines")
    @classmethod
    def not_empty(cls, lines):
        if not lines:
            raise ValueError("order at least one thing")
        return lines


class Folder(BaseModel):
    folders: list["Folder"] = []


class Price(TypedDict):
    amount: Annotated[float, "In euros."]
    note: NotRequired[str]


class Tool:
    """A service whose one tool takes `x`, and keeps what it got."""

    def __init__(self, hint, *default):
        def take(x):
            """Take it."""
            self.got = x
            return x

        take.__annotations__, take.__defaults__ = {"x": hint}, default
        service = Service("t")
        service.tool(take)
        self.parameters = service.tools[0].parameters
        self._gateway = Gateway([service.start({}, today=date(2026, 4, 2))])

    def call(self, **args):
        return self._gateway.call("t_take", args)


@pytest.mark.parametrize(
    ("hint", "sent", "expected"),
    [
        (date, "2026-04-02", date(2026, 4, 2)),
        (Annotated[date, "The day."] | None, None, None),
        (Colour, "blue", Colour.BLUE),
        (Sequence[Colour], ["red"], [Colour.RED]),
        (tuple[int, ...], [1.0], (1,)),
        (Line, {"title": "Pen", "count": 2.0}, Line("Pen", 2)),
        (Order, {"lines": [{"title": "Pen"}]}, Order(lines=[Line("Pen")])),
        (Folder, {"folders": [{}]}, Folder(folders=[Folder()])),
        (Annotated[int, Field(ge=1)], 1, 1),
        (float, 5, 5),
        (float, 5.0, 5.0),
        (int | None, 1e20, 10**20),
        (str, "\ud83d", "\ud83d"),
        (dict[str, Any], {"a": [1.0]}, {"a": [1.0]}),
        (list[Price], [{"amount": 5}], [{"amount": 5}]),
    ],
)
def test_the_handler_gets_an_instance_of_the_type_and_may_return_it(hint, sent, expected):
    tool = Tool(hint)
    assert tool.call(x=sent).status == 200
    assert repr(tool.got) == repr(expected)


@pytest.mark.parametrize(
    ("hint", "sent", "words"),
    [
        (date, "2026-02-30", "x: Input should be a valid date"),
        (Order, {"lines": []}, "x.lines: Value error, order at least one thing"),
        (Colour, "green", "x: 'green' is not one of ['red', 'blue']"),
        (Line, {"title": "Pen", "cuont": 2}, "cuont"),
        (Line, {"title": "Pen", "count": 0}, "x.count: 0 is less than the minimum of 1"),
        (Annotated[int, Field(ge=1)], 0, "x: 0 is less than the minimum of 1"),
        (Folder, {"folders": [{"folders": [1]}]}, "x.folders.0.folders.0: 1 is not of type"),
    ],
)
def test_a_refused_value_is_a_422_in_words(hint, sent, words):
    call = Tool(hint).call(x=sent)
    assert (call.status, call.crash or None) == (422, None)
    assert words in call.response["error"]


def test_a_field_may_stand_as_the_default():
    assert Tool(int, Field(ge=1)).parameters["required"] == ["x"]
    tool = Tool(int, Field(5, ge=1))
    assert (tool.call().response, tool.call(x=0).status) == (5, 422)


def closed(required, **properties):
    schema = {"type": "object", "properties": properties, "required": required}
    return schema | {"additionalProperties": False}


@pytest.mark.parametrize(
    ("hint", "default", "expected"),
    [
        (Literal["a"], None, {"type": "string", "enum": ["a"]}),
        (
            Annotated[int, "How many.", Limits(minimum=1), {"maximum": 9}],
            3,
            {"type": "integer", "description": "How many.", "minimum": 1, "maximum": 9}
            | {"default": 3},
        ),
        (
            Annotated[str, "Who."] | None,
            None,
            {"anyOf": [{"type": "string", "description": "Who."}, {"type": "null"}]},
        ),
        (
            Price,
            None,
            closed(
                ["amount"],
                amount={"type": "number", "description": "In euros."},
                note={"type": "string"},
            ),
        ),
    ],
)
def test_the_schema_keeps_its_wording_and_order(hint, default, expected):
    assert json.dumps(Tool(hint, default).parameters) == json.dumps(closed([], x=expected))


def test_nested_types_are_inlined_without_titles():
    order = Tool(Order).parameters["properties"]["x"]
    assert order["properties"]["colour"] == {
        "type": "string",
        "enum": ["red", "blue"],
        "default": "red",
    }
    assert order["properties"]["lines"]["items"]["properties"]["title"] == {"type": "string"}
    assert json.dumps(order).count('"title":') == 1


def test_a_type_without_a_json_form_is_refused_when_the_tool_is_defined():
    with pytest.raises(TypeError, match=r"take: `x` .* has no JSON form"):
        Tool(Service)


def test_a_table_takes_the_dates_and_enums_that_a_handler_got():
    service = Service("t", s.data(cars=s.table(colour=s.choice("red", "blue"), sold=s.day())))
    cars = Table(service, "cars")

    @service.tool
    def sell(state, colour: Colour, day: date):
        """Sell a car."""
        cars.add(state, colour=colour, sold=day)
        return cars.find(state, colour=colour, sold=day)

    gateway = Gateway([service.start(service.load(None), today=date(2026, 4, 2))])
    [car] = gateway.call("t_sell", {"colour": "blue", "day": "2026-04-01"}).response
    assert (car["colour"], car["sold"]) == ("blue", "2026-04-01")
