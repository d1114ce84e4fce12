"""What a run's processes send each other: the events of `control.py`, and these."""

from typing import Any, NamedTuple, get_args

from pytest_claw.control import Event


class Join(NamedTuple):
    """A local worker's `WorkerPlan`. A remote one sends it in a `Request`, and waits."""

    facts: str
    packed_keys: bytes


class Heartbeat(NamedTuple):
    """Shows that the sender is alive."""


class Request(NamedTuple):
    number: int
    name: str
    arguments: tuple[Any, ...]


class Answer(NamedTuple):
    number: int
    value: Any


class Refusal(NamedTuple):
    number: int
    errno: int | None
    strerror: str | None


Message = Event | Join | Heartbeat | Request | Answer | Refusal
_TYPES: dict[str, type[Message]] = {kind.__name__: kind for kind in get_args(Message)}


def encode(message: Message) -> list[Any]:
    """Execnet carries only built-in types."""
    return [type(message).__name__, *message]


def decode(sent: list[Any]) -> Message:
    return _TYPES[sent[0]](*sent[1:])
