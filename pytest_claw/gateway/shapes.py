"""Describes a service's data file. Each function gives a piece of JSON Schema.

A field may be left out unless it is `required`. `about` explains it on the reference page.
"""

from typing import Any, get_args

Shape = dict[str, Any]

PAGE_SIZE = 10


def text(default: str | None = "", about: str = "") -> Shape:
    return _field({"type": "string"}, default, about)


def number(default: float | None = 0, about: str = "") -> Shape:
    return _field({"type": "number"}, default, about)


def whole(default: int | None = 0, about: str = "") -> Shape:
    return _field({"type": "integer"}, default, about)


def flag(default: bool = False, about: str = "") -> Shape:
    return _field({"type": "boolean"}, default, about)


def day(about: str = "") -> Shape:
    """A date in any clear spelling, kept as YYYY-MM-DD."""
    return _field({"type": "string", "format": "date"}, None, about)


def moment(about: str = "") -> Shape:
    """A local date and time in any clear spelling, kept as YYYY-MM-DDTHH:MM."""
    return _field({"type": "string", "format": "date-time"}, None, about)


def choice(*choices: str, about: str = "") -> Shape:
    """The first choice is the default."""
    return _field({"type": "string", "enum": list(choices)}, choices[0], about)


def one_of(choices: Any, about: str = "") -> Shape:
    """A `choice` among the values of a Literal type, which the tools can then share."""
    return choice(*get_args(choices), about=about)


def anything(about: str = "") -> Shape:
    return _field({}, None, about)


def mapping(of: Shape | None = None, about: str = "") -> Shape:
    """Entries under keys of the author's choosing."""
    return _field({"type": "object", "additionalProperties": of or {}}, {}, about)


def many(of: Shape | None = None, about: str = "", *, unique: str = "") -> Shape:
    """A list; by default, of text. No two of its records may share the field `unique`."""
    shape = _field({"type": "array", "items": required(of or text())}, [], about)
    return shape | {"unique": unique} if unique else shape


def required(shape: Shape) -> Shape:
    return {key: value for key, value in shape.items() if key != "default"}


def record(**fields: Shape) -> Shape:
    needed = [name for name, shape in fields.items() if "default" not in shape]
    shape = {
        "type": "object",
        "properties": fields,
        "required": needed,
        "additionalProperties": False,
    }
    return shape if needed else _field(shape, {}, "")


def table(about: str = "", /, **fields: Shape) -> Shape:
    """A list of records, each with a unique `id`, these fields, and free-form `extras`."""
    return many(record(id=required(text()), **fields, extras=mapping()), about, unique="id")


def data(**fields: Shape) -> Shape:
    """A whole data file: these fields, and the `page_size` of the service's lists."""
    return record(**fields, page_size=whole(PAGE_SIZE))


def _field(schema: Shape, default: Any, about: str) -> Shape:
    return schema | {"default": default} | ({"description": about} if about else {})
