"""What the client needs of a way to reach a model."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from pytest_claw.models.failures import Failure, Kind, classify
from pytest_claw.models.reply import whole_characters

PYDANTIC_REMARKS = (".*`ReadOnly` qualifier", "Pydantic serializer warnings")
"""The warnings that calls through litellm give rise to."""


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


def decode_reply(status: int, content: bytes, headers: Mapping[str, str]) -> Any:
    """The JSON of a successful response, or a Failure."""
    text = content.decode("utf-8-sig", "replace")
    if status >= 300:
        raise classify(status, text, headers)
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError:
        raise Failure(Kind.TRANSIENT, f"the reply is not JSON: {text[:4000]}") from None
    except (ValueError, RecursionError):
        # Endless digits or nesting, in arguments that the server passed on as an object.
        kind = Kind.MALFORMED if '"tool_calls"' in text else Kind.TRANSIENT
        raise Failure(kind, "the reply holds a value too large or deep to read") from None
