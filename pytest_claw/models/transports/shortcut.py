"""Sends plain messages to OpenAI's Chat Completions without litellm, which takes ten times the CPU.

Nothing here knows what a request must hold. It repeats the address, headers and fields of one that
litellm has sent, for the kinds of message that litellm was seen to pass on unchanged.
"""

import os
import re
import time
from dataclasses import replace
from typing import Any, NamedTuple

from pytest_claw.evidence.trace import Message
from pytest_claw.models.keys import KeyRing
from pytest_claw.models.replies.failures import Failure
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transports.transport import encode_request
from pytest_claw.models.transports.via_requests import RequestsTransport
from pytest_claw.models.wires.events import Json

_SECONDS = 60
"""For which a request is repeated, since its headers may hold a token that expires."""
_LONGEST_ID = 40
"""litellm rewrites longer ones, which hold a signature."""
_PLAIN_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}
_NETWORK_SETTING = re.compile("^SSL_|_CA_BUNDLE$|_PROXY$", re.I)
"""litellm and our own transport read these differently."""


class Example(NamedTuple):
    """A request of litellm's, whose messages were ours."""

    url: str
    headers: dict[str, str]
    fields: Json
    """With None for the messages."""
    left_out: frozenset[str]


class Shortcut:
    """One model's examples, by the parameters and tools that they were sent for. Thread-safe."""

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = replace(spec, params={})
        self._is_safe = not any(map(_NETWORK_SETTING.search, os.environ))
        self._examples: dict[bytes, Example] = {}
        self._expiry = 0.0
        self._kinds: set[tuple[Any, ...] | None] = set()
        self._transports: dict[str, RequestsTransport] = {}

    def learn(self, request: Json, example: Example) -> None:
        kinds = set(map(_kind, request["messages"]))
        # A login in the address would take the place of the key.
        if None in kinds or "@" in example.url or not self._is_safe:
            return
        if example.url not in self._transports:
            # The example's headers hold the key.
            server = replace(self._spec, url=example.url, key_env=None, key_ring=KeyRing())
            self._transports[example.url] = RequestsTransport(server)
        if time.monotonic() > self._expiry:
            self._examples, self._expiry = {}, time.monotonic() + _SECONDS
        self._kinds |= kinds
        self._examples[_settings(request)] = example

    def example_for(self, request: Json) -> Example | None:
        if time.monotonic() > self._expiry:
            return None
        example = self._examples.get(_settings(request))
        is_known = example and self._kinds.issuperset(map(_kind, request["messages"]))
        return example if is_known else None

    def send(self, example: Example, messages: list[Message], timeout: float) -> Any:
        """The reply's JSON. After a Failure, litellm writes the next request."""
        fields = example.fields | {"messages": without_nulls(messages)}
        # litellm's client may offer a compression that ours cannot read.
        headers = example.headers | {"accept-encoding": "gzip"}
        try:
            return self._transports[example.url].chat(fields, timeout, headers)
        except Failure:
            self._expiry = 0
            raise


def without_nulls(messages: list[Message]) -> list[Message]:
    return [
        {k: v for k, v in each.items() if v is not None} if None in each.values() else each
        for each in messages
    ]


def _settings(request: Json) -> bytes:
    return encode_request(request | {"messages": None})


def _kind(message: Message) -> tuple[Any, ...] | None:
    """None for a message with more than text and calls."""
    content = message.get("content")
    if not (isinstance(content, str | None) and _PLAIN_FIELDS.issuperset(message)):
        return None
    for call in message.get("tool_calls") or ():
        if call.keys() != {"id", "type", "function"} or len(call["id"]) > _LONGEST_ID:
            return None
    return message["role"], *message, content and not content.isspace()
