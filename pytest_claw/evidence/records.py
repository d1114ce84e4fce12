"""Converting the dataclasses that a run stores to JSON values, and back."""

from dataclasses import is_dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_T = TypeVar("_T")


class _SkipValidation:
    """Does the job of pydantic's `SkipValidation`, without importing pydantic."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: Any) -> dict[str, str]:
        return {"type": "any"}


Unchecked = Annotated[_T, _SkipValidation]
"""A field that is read exactly as stored. Use it for values that an agent or an author supplies:
if one of the wrong type made its file unreadable, the trial would get another try."""


class Record:
    """The base of a dataclass that is stored as one JSON file."""

    def to_json(self) -> dict[str, Any]:
        # pydantic's serializer refuses deep nesting, and a model chooses its arguments' depth.
        return {name: _field_to_json(value) for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, data: Any) -> Self:
        return from_json(cls, data)


def from_json(kind: type[_T], data: Any) -> _T:
    """Builds a dataclass. Ignores unknown keys, and raises ValueError for a wrong value."""
    from pydantic import ValidationError

    try:
        record: _T = _adapter(kind).validate_python(data)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    return record


def _field_to_json(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_dict(entry) for entry in value]
    if isinstance(value, dict):
        return {key: _as_dict(entry) for key, entry in value.items()}
    return _as_dict(value)


def _as_dict(value: Any) -> Any:
    return vars(value) if is_dataclass(value) else value


@cache
def _adapter(record: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(record)
