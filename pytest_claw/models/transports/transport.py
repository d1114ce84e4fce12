"""What the client needs of a way to reach a model."""

import json
import operator
import threading
import time
from collections.abc import Callable, Mapping, Sized
from copy import deepcopy
from itertools import takewhile
from typing import Any, NamedTuple, Protocol

from pydantic_core import to_json

from pytest_claw.models.replies.failures import Failure, Kind, classify
from pytest_claw.models.replies.reply import whole_characters
from pytest_claw.models.wires import WIRES
from pytest_claw.models.wires.events import Json, events_of, is_stream

PYDANTIC_REMARKS = (".*`ReadOnly` qualifier", "Pydantic serializer warnings")
"""The warnings that calls through litellm give rise to."""
MAX_REPLY_BYTES = 64 * 2**20
STREAM = {"stream": True, "stream_options": {"include_usage": True}}
"""A stream of chat completions reports its tokens only when asked."""


class Received(NamedTuple):
    body: Any
    """Decoded JSON, in the chat-completions format if all went well."""
    listed_cost: float | None = None
    left_out: frozenset[str] = frozenset()
    """The parameters that did not reach the server."""


class Patience:
    """How long to wait for one reply. Each piece of a stream starts the wait anew."""

    MOST_WAITS = 12
    """So that a stream that never ends is an outage too."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._streams = False
        self._end = time.monotonic() + seconds * self.MOST_WAITS

    @staticmethod
    def is_for(headers: Mapping[str, str]) -> bool:
        """Whether these are the headers of a stream, in OpenAI's, Amazon's or Ollama's format."""
        kind = headers.get("content-type", "")
        return any(name in kind for name in ("event-stream", "eventstream", "ndjson"))

    def renew(self) -> float:
        """Seconds to wait for the next piece."""
        self._streams = True
        if (left := self._end - time.monotonic()) <= 0:
            raise self.failure()
        return min(self.seconds, left)

    def failure(self) -> Failure:
        if time.monotonic() >= self._end:
            limit = self.seconds * self.MOST_WAITS
            return Failure(Kind.TIMEOUT, f"the reply did not end within {limit:g} s")
        what = "the reply stalled for" if self._streams else "no reply within"
        return Failure(Kind.TIMEOUT, f"{what} {self.seconds:g} s")


class Transport(Protocol):
    listing: Mapping[str, Any]
    """litellm's entry for the model. Empty if there is none."""

    def accepted(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """The parameters without those that are known not to reach the model."""

    def send(self, request: dict[str, Any], timeout: float) -> Received:
        """Makes exactly one request, or raises Failure.

        `request` lacks the model's name. Its `stream` asks for a stream, and its `cache_control`
        for prompt caching, each in the form that the server takes.
        """

    def has_price(self) -> bool: ...

    def supports_vision(self) -> bool | None: ...


def encode_request(request: dict[str, Any]) -> bytes:
    """Pydantic encodes a long history far faster than `json` does."""
    try:
        return to_json(request)
    except ValueError:  # Half of a surrogate pair, or very deep nesting.
        return whole_characters(json.dumps(request, ensure_ascii=False)).encode()


class HistoryEncoder(threading.local):
    """Encodes only the messages that are new since this thread's last request."""

    def __init__(self) -> None:
        self._messages: list[Any] = []
        self._pieces: list[bytes] = []
        """For each message, a comma and its JSON."""

    def encode(self, request: dict[str, Any]) -> bytes:
        messages = request["messages"]
        kept = sum(takewhile(bool, map(operator.eq, self._messages, messages)))
        pieces = [piece for each in messages[kept:] for piece in (b",", encode_request(each))]
        # Copies, since the caller may edit its messages. They share the texts.
        self._messages[kept:] = deepcopy(messages[kept:])
        self._pieces[2 * kept :] = pieces
        others = encode_request({k: v for k, v in request.items() if k != "messages"})
        return b"".join([others[:-1], b',"messages":[', *self._pieces[1:], b"]}"])


def check_size(content: Sized) -> None:
    if len(content) > MAX_REPLY_BYTES:
        raise Failure(Kind.TRANSIENT, f"the reply exceeds {MAX_REPLY_BYTES // 2**20} MiB")


def decode_reply(
    status: int,
    content: bytes,
    headers: Mapping[str, str],
    assemble: Callable[[list[Json]], Json] = WIRES["chat"].assemble,
) -> Any:
    """The JSON of a successful response, streamed or not, or a Failure."""
    text = content.decode("utf-8-sig", "replace")
    if status >= 300:
        raise classify(status, text, headers)
    try:
        return (
            assemble(list(events_of(text))) if is_stream(text) else json.loads(text, strict=False)
        )
    except (json.JSONDecodeError, TypeError, LookupError, AttributeError):
        raise Failure(Kind.TRANSIENT, f"the reply is not JSON: {text[:4000]}") from None
    except (ValueError, RecursionError):
        # Endless digits or nesting, in arguments that the server passed on as an object.
        kind = Kind.MALFORMED if '"tool_calls"' in text else Kind.TRANSIENT
        raise Failure(kind, "the reply holds a value too large or deep to read") from None
