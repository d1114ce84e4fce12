"""The transport for every provider that litellm knows."""

import asyncio
import gc
import json
import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from pytest_claw.models.defaults import cache_points
from pytest_claw.models.replies.failures import Failure, classify
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transports.litellm_lookup import (
    KnownModel,
    accepted,
    left_out_of,
    listed_cost,
    look_up,
    runtime,
    strips_pictures,
)
from pytest_claw.models.transports.shared_litellm import shared
from pytest_claw.models.transports.shortcut import Example, Shortcut, without_nulls
from pytest_claw.models.transports.transport import (
    STREAM,
    Patience,
    Received,
    decode_reply,
    encode_request,
)

if TYPE_CHECKING:
    from pytest_claw.models.transports.litellm_http import Exchange

_STREAMED_BY_LITELLM = ("bedrock", "ollama_chat")
"""Their streams are not server-sent events."""
_BYTES_BETWEEN_COLLECTIONS = 16 * 2**20

_sizes_since_collection: list[int] = []


class LitellmTransport:
    def __init__(self, spec: ModelSpec) -> None:
        self._model = model = look_up(spec)
        self._shortcut = Shortcut(spec)
        self._strips_pictures = cache(partial(strips_pictures, spec.model))
        self.listing: Mapping[str, Any] = model.entry or model.makers_entry

    def has_price(self) -> bool:
        return self._model.has_price

    def supports_vision(self) -> bool | None:
        known: bool | None = self._model.entry.get("supports_vision")
        return False if self._strips_pictures() else known

    def accepted(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return accepted(self._model, parameters)

    def send(self, request: dict[str, Any], timeout: float) -> Received:
        if example := self._shortcut.example_for(request):
            body = self._shortcut.send(example, request["messages"], timeout)
            return Received(body, _cost_of(self._model, body), example.left_out)
        text, cost, left_out, example = _call(self._model, request, timeout)
        if example:
            self._shortcut.learn(request, example)
        return Received(json.loads(text), cost, left_out)


def _cost_of(model: KnownModel, reply: Any) -> float | None:
    with suppress(Exception):  # The reply may be of any shape.
        if model.has_price:
            return listed_cost(model.target["model"], reply["usage"], reply.get("service_tier"))
    return None


@shared
def _call(
    model: KnownModel, request: dict[str, Any], timeout: float
) -> tuple[str, float | None, frozenset[str], Example | None]:
    """A `Received` with its body as text, and the request if the shortcut may repeat it."""
    from pytest_claw.models.transports.litellm_http import Exchange

    # A copy, since litellm edits the messages that it is given.
    encoded = encode_request(request)
    arguments = json.loads(encoded) | model.target
    _free_old_requests(len(encoded))
    if mark := arguments.pop("cache_control", None):
        arguments["cache_control_injection_points"] = [
            {"location": "message", "index": index, "control": mark}
            for index in cache_points(request["messages"])
        ]
    stream: dict[str, Any] = {}
    if arguments.pop("stream", False):
        stream = STREAM if model.takes_stream_options else {"stream": True}
    if model.provider in _STREAMED_BY_LITELLM:
        arguments, stream = arguments | (stream and STREAM), {}
    exchange = Exchange(Patience(timeout), stream)
    call = _send(model, arguments, exchange)
    body, cost = asyncio.run_coroutine_threadsafe(call, runtime()[1]).result()
    left_out = left_out_of(exchange.sent) if exchange.sent else frozenset()
    example = None
    if _is_repeatable(model, request, exchange) and _is_close(cost, _cost_of(model, body)):
        fields = exchange.sent | stream | {"messages": None}
        example = Example(exchange.url, exchange.headers, fields, left_out)
    return json.dumps(body, default=str), cost, left_out, example


async def _send(
    model: KnownModel, arguments: dict[str, Any], exchange: "Exchange"
) -> tuple[Any, float | None]:
    patience = exchange.patience
    try:
        async with exchange.watching():
            # Its own timeout is longer, so that ours is the one that fires.
            body, cost = await _ask(model, arguments, patience.seconds * patience.MOST_WAITS + 1)
    except TimeoutError:
        raise patience.failure() from None
    except Exception as error:
        if exchange.failure or exchange.response is None:
            raise exchange.failure or _unsent(error) from None
        if arguments.get("stream") and exchange.response.is_success:
            raise _unsent(error) from None
        # A reply that is too odd for litellm may still be one that we can repair.
        body = _decoded(exchange.response)
        cost = _cost_of(model, body)
    if exchange.response and "messages" in exchange.sent and not arguments.get("stream"):
        body = _as_received(body, _decoded(exchange.response), "response_format" in arguments)
    return body, cost


async def _ask(
    model: KnownModel, arguments: dict[str, Any], timeout: float
) -> tuple[Any, float | None]:
    litellm = runtime()[0]
    if not _is_customised(litellm):
        with suppress(ImportError):
            from litellm._internal_context import is_internal_call

            # Or it builds a log record with the whole history, which nothing reads.
            is_internal_call.set(True)
    reply = await litellm.acompletion(**arguments, max_retries=0, timeout=timeout)
    if arguments.get("stream"):
        reply = litellm.stream_chunk_builder([chunk async for chunk in reply])
    body = reply.model_dump(warnings=False)
    for choice in body["choices"]:
        moved = choice["message"].pop("provider_specific_fields", None) or {}
        choice["message"]["provider_specific_fields"] = {k: v for k, v in moved.items() if v}
    if not model.has_price:
        return body, None
    cost = reply._hidden_params.get("response_cost")
    return body, listed_cost(arguments["model"], body["usage"]) if cost is None else cost


def _is_customised(litellm: Any) -> bool:
    """Whether the user's own code has asked to hear of calls, or has set up their connections."""
    hooks = [*litellm.callbacks, *litellm.success_callback, *litellm.failure_callback]
    is_watched = any(hook != "cache" for hook in hooks)  # litellm adds that one itself.
    return bool(is_watched or litellm.aclient_session or litellm.ssl_verify is not True)


def _is_repeatable(model: KnownModel, request: dict[str, Any], exchange: "Exchange") -> bool:
    """True if litellm has sent OpenAI the messages as they were, and made no tool of a schema."""
    return (
        model.provider == "openai"
        and not _is_customised(runtime()[0])
        and ("tools" in request) == ("tools" in exchange.sent)
        and "cache_control" not in request
        and exchange.sent.get("messages") == without_nulls(request["messages"])
    )


def _is_close(cost: float | None, other: float | None) -> bool:
    return cost == other if cost is None or other is None else math.isclose(cost, other)


def _free_old_requests(size: int) -> None:
    """litellm leaves copies of each request in cycles, and Python counts objects and not bytes."""
    _sizes_since_collection.append(size)
    if sum(_sizes_since_collection) > _BYTES_BETWEEN_COLLECTIONS:
        _sizes_since_collection.clear()
        gc.collect()


def _decoded(response: Any) -> Any:
    return decode_reply(response.status_code, response.content, response.headers)


def _as_received(translated: Any, received: Any, with_schema: bool) -> Any:
    """The server's own reply, if that is a chat completion already.

    litellm renames its reasoning, which the server then rejects in the history, and makes an
    empty turn of a reply that was broken off.
    """
    if not (isinstance(received, dict) and "choices" in received):
        return translated
    if with_schema:
        match received:
            # For some models, litellm asks for a schema as a tool, and makes text of the call.
            case {"choices": [{"message": {"tool_calls": [_, *_]}}, *_]}:
                return translated
    return received


def _unsent(error: Exception) -> Failure:
    """The failure of a request that litellm refused to send, or for which it could not connect."""
    status = getattr(error, "status_code", None)
    failure = classify(status if isinstance(status, int) else 503, str(error))
    failure.status = None
    return failure
