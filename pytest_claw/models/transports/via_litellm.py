"""The transport for every provider that litellm knows."""

import asyncio
import json
import os
import threading
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from pytest_claw.errors import InputError, suggest
from pytest_claw.models.defaults import cache_points
from pytest_claw.models.replies.failures import Failure, classify
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transports import clouds, litellm_http
from pytest_claw.models.transports.transport import (
    PYDANTIC_REMARKS,
    STREAM,
    Patience,
    Received,
    decode_reply,
    encode_request,
)

_NO_KEY = "no-key"
"""Given no key at all, litellm would send the provider's own variable to any `base_url`."""
_STREAMED_BY_LITELLM = ("bedrock", "ollama_chat")
"""Their streams are not server-sent events."""
_SIGNS_OF = {
    "reasoning_effort": ("reasoning", "think", "output_config"),
    "temperature": ("temperature",),
}
"""How the names begin that a parameter has in the providers' own requests."""
_OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens")

_starting = threading.Lock()


@cache
def _start() -> tuple[Any, asyncio.AbstractEventLoop]:
    # Otherwise it downloads two lists from GitHub, and loads any .env above the installation.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    hide_pydantic_remarks()
    import litellm

    litellm.suppress_debug_info = True
    litellm_http.watch()
    # Its synchronous client hangs under hundreds of threads, so all calls share one event loop.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="claw-litellm", daemon=True).start()
    return litellm, loop


def hide_pydantic_remarks() -> None:
    """Silences warnings about litellm's own types, and about odd replies that we repair."""
    for remark in PYDANTIC_REMARKS:
        warnings.filterwarnings("ignore", remark, UserWarning, module="pydantic")


def _runtime() -> tuple[Any, asyncio.AbstractEventLoop]:
    with _starting:
        return _start()


def is_provider(name: str) -> bool:
    return name in _runtime()[0].provider_list


def locate(model: str) -> tuple[str, str, str | None]:
    """A model's provider, its name there, and the address of its OpenAI or Anthropic API."""
    litellm = _runtime()[0]
    name, provider, _, address = litellm.get_llm_provider(model)
    originals = {"openai": litellm.OpenAIGPTConfig, "anthropic": litellm.AnthropicConfig}
    if provider in originals:
        return provider, name, originals[provider].get_api_base()
    compatible = provider in (*litellm.openai_compatible_providers, "mistral")
    return provider, name, address if compatible else None


def listed_cost(model: str, usage: dict[str, Any]) -> float:
    """What litellm's price list makes of a `usage` in the chat-completions format."""
    litellm = _runtime()[0]
    return float(sum(litellm.cost_per_token(model, usage_object=litellm.Usage(**usage))))


@cache
def _strips_pictures(model: str) -> bool:
    """For some providers of OpenAI's format, litellm takes pictures out without a word."""
    litellm = _runtime()[0]
    name, provider, _, _ = litellm.get_llm_provider(model)
    url = "data:image/png;base64,AAAA"
    parts = [{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {"url": url}}]
    # Whatever goes wrong here will show in a real request.
    with suppress(Exception):
        config = litellm.ProviderConfigManager.get_provider_chat_config(
            name, litellm.LlmProviders(provider)
        )
        if isinstance(config, litellm.OpenAIGPTConfig):
            sent = config.transform_request(name, [{"role": "user", "content": parts}], {}, {}, {})
            return "AAAA" not in str(sent)
    return False


class LitellmTransport:
    def __init__(self, spec: ModelSpec) -> None:
        self._litellm, self._loop = _runtime()
        key = spec.key() or (_NO_KEY if spec.url else None)
        self._target = {"model": spec.model, "api_base": spec.url, "api_key": key}
        try:
            name, provider, found_key, _ = self._litellm.get_llm_provider(spec.model)
        except self._litellm.BadRequestError:
            others = set(spec.aliases) - {spec.label}
            hint = f" Or use an alias. {suggest(spec.model, others)}" if others else ""
            raise InputError(
                f"litellm knows no provider for the model {spec.model!r}. "
                f"Write PROVIDER/NAME, or NAME@URL for your own server.{hint}"
                f"{clouds.gemini_hint(spec.model)}"
            ) from None
        if provider.startswith(clouds.CLOUDS):
            clouds.require_sign_in(spec, provider, has_key=bool(key or found_key))
        elif not (key or found_key):
            self._require_key(spec)
        if provider == "mistral" and not spec.url:
            # litellm reads this variable for all of Mistral's routes but chat.
            self._target["api_base"] = os.getenv("MISTRAL_API_BASE")
        self._name, self._provider = name, provider
        self._supported = self._litellm.get_supported_openai_params(name, provider) or ()
        # Not get_model_info, which asks some providers over the network.
        listed = self._litellm.model_cost
        self._info = listed.get(f"{provider}/{name}") or listed.get(spec.model) or {}
        if not self._info and listed.get(name, {}).get("litellm_provider", "").startswith(provider):
            self._info = listed[name]
        # A router's model is often listed only by its maker, and at another price.
        own = name.rpartition("/")[2]
        by_maker = listed.get(own) or listed.get(own.replace(".", "-")) or {}
        self.listing: Mapping[str, Any] = self._info or by_maker

    def _require_key(self, spec: ModelSpec) -> None:
        found = self._litellm.validate_environment(spec.model)
        if names := [name for name in found["missing_keys"] if name.endswith("_API_KEY")]:
            raise InputError(f"{spec.label} needs a key. Set {' or '.join(names)}.")

    def has_price(self) -> bool:
        return self._info.get("input_cost_per_token") is not None

    def supports_vision(self) -> bool | None:
        known: bool | None = self._info.get("supports_vision")
        return False if _strips_pictures(self._target["model"]) else known

    def accepted(self, parameters: dict[str, Any]) -> dict[str, Any]:
        kept = dict(parameters)
        for name in filter(kept.__contains__, _SIGNS_OF):
            # An effort may rule out a temperature, so it is settled first.
            asked = {key: kept[key] for key in kept.keys() & {name, "reasoning_effort"}}
            try:
                translated = self._litellm.get_optional_params(
                    model=self._name, custom_llm_provider=self._provider, **asked
                )
            except self._litellm.BadRequestError:
                translated = {}
            # Gemini 2.5 thinks for as long as it needs, and litellm's "high" would cap that.
            capped = "thinkingBudget" in translated.get("thinkingConfig", {})
            if name in _left_out(translated) or (capped and name == "reasoning_effort"):
                del kept[name]
            elif "max_tokens" in translated and not kept.keys() & _OUTPUT_LIMITS:
                # With a budget for thinking, litellm would leave only 4,096 tokens for the rest.
                kept["max_tokens"] = self._info.get("max_output_tokens")
        return kept

    def send(self, request: dict[str, Any], timeout: float) -> Received:
        # A copy, since litellm edits the messages that it is given.
        arguments = json.loads(encode_request(request)) | self._target
        if mark := arguments.pop("cache_control", None):
            arguments["cache_control_injection_points"] = [
                {"location": "message", "index": index, "control": mark}
                for index in cache_points(request["messages"])
            ]
        stream: dict[str, Any] = {}
        if arguments.pop("stream", False):
            stream = STREAM if "stream_options" in self._supported else {"stream": True}
        if self._provider in _STREAMED_BY_LITELLM:
            arguments, stream = arguments | (stream and STREAM), {}
        call = self._send(arguments, stream, Patience(timeout))
        return asyncio.run_coroutine_threadsafe(call, self._loop).result()

    async def _send(
        self, arguments: dict[str, Any], stream: dict[str, Any], patience: Patience
    ) -> Received:
        exchange = litellm_http.Exchange(patience, asyncio.timeout(patience.seconds), stream)
        litellm_http.current.set(exchange)
        try:
            async with exchange.limit:
                # Its own timeout is longer, so that ours is the one that fires.
                body, cost = await self._ask(arguments, patience.seconds * patience.MOST_WAITS + 1)
        except TimeoutError:
            raise patience.failure() from None
        except Exception as error:
            if exchange.failure or exchange.response is None:
                raise exchange.failure or _unsent(error) from None
            if arguments.get("stream") and exchange.response.is_success:
                raise _unsent(error) from None
            # A reply that is too odd for litellm may still be one that we can repair.
            body, cost = _decoded(exchange.response), None
            with suppress(Exception):  # Its usage may be as odd.
                cost = listed_cost(arguments["model"], body["usage"]) if self.has_price() else None
        if exchange.response and "messages" in exchange.sent and not arguments.get("stream"):
            body = _as_received(body, _decoded(exchange.response), "response_format" in arguments)
        return Received(body, cost, _left_out(exchange.sent) if exchange.sent else frozenset())

    async def _ask(self, arguments: dict[str, Any], timeout: float) -> tuple[Any, float | None]:
        reply = await self._litellm.acompletion(**arguments, max_retries=0, timeout=timeout)
        if arguments.get("stream"):
            reply = self._litellm.stream_chunk_builder([chunk async for chunk in reply])
        body = reply.model_dump(warnings=False)
        for choice in body["choices"]:
            moved = choice["message"].pop("provider_specific_fields", None) or {}
            choice["message"]["provider_specific_fields"] = {k: v for k, v in moved.items() if v}
        if not self.has_price():
            return body, None
        cost = reply._hidden_params.get("response_cost")
        return body, listed_cost(arguments["model"], body["usage"]) if cost is None else cost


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


def _left_out(sent: Mapping[str, Any]) -> frozenset[str]:
    """The parameters of which a provider's request shows no sign, at its top or one level down."""
    holders = [sent, *(value for value in sent.values() if isinstance(value, dict))]
    names = [name for holder in holders for name, value in holder.items() if value is not None]
    return frozenset(
        parameter
        for parameter, signs in _SIGNS_OF.items()
        if not any(name.startswith(signs) for name in names)
    )


def _unsent(error: Exception) -> Failure:
    """The failure of a request that litellm refused to send, or for which it could not connect."""
    status = getattr(error, "status_code", None)
    failure = classify(status if isinstance(status, int) else 503, str(error))
    failure.status = None
    return failure
