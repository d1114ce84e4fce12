"""What the client needs of a way to reach a model."""

import json
from typing import Any, NamedTuple, Protocol

from pytest_claw.models.reply import whole_characters


class Received(NamedTuple):
    body: Any
    """Decoded JSON, in the chat-completions format if all went well."""
    listed_cost: float | None = None


class Transport(Protocol):
    def send(self, request: dict[str, Any], timeout: float) -> Received:
        """Makes exactly one request, or raises Failure. `request` lacks the model's name."""

    def has_price(self) -> bool: ...

    def supports_vision(self) -> bool | None: ...


def encode_request(request: dict[str, Any]) -> bytes:
    text = json.dumps(request, ensure_ascii=False)
    try:
        return text.encode()
    except UnicodeEncodeError:
        return whole_characters(text).encode()
