"""The transport for every provider that litellm knows."""

import asyncio
import json
import os
import threading
import warnings
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any

from pytest_claw.errors import InputError, suggest
from pytest_claw.models import clouds
from pytest_claw.models.failures import Failure, Kind, classify
from pytest_claw.models.reply import first_choice
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transport import PYDANTIC_REMARKS, Received, decode_reply, encode_request

_NO_KEY = "no-key"
"""Given no key at all, litellm would send the provider's own variable to any `base_url`."""

_starting = threading.Lock()
_responses: ContextVar[list[Any]] = ContextVar("responses")
"""The HTTP responses that the current call has received."""


@cache
def _start() -> tuple[Any, asyncio.AbstractEventLoop]:
    # Otherwise the import downloads a price list, and loads any .env above the installation.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    hide_pydantic_remarks()
    import litellm

    litellm.suppress_debug_info = True
    _watch_responses()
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


def _watch_responses() -> None:
    """Within our calls only, records each response and follows no redirect.

    litellm has no setting for either. It takes `x-api-key` along to wherever a redirect points,
    and its exceptions lose the status, code and headers that tell an outage from an overflow.
    """
    import httpx

    send = httpx.AsyncClient.send

    @wraps(send)
    async def watched(client: Any, request: Any, **options: Any) -> Any:
        responses = _responses.get(None)
        if responses is None:
            return await send(client, request, **options)
        options["follow_redirects"] = False
        response = await send(client, request, **options)
        await response.aread()
        responses.append(response)
        return response

    httpx.AsyncClient.send = watched  # type: ignore[method-assign, assignment]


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
        # Not get_model_info, which asks some providers over the network.
        listed = self._litellm.model_cost
        self._info = listed.get(f"{provider}/{name}") or listed.get(spec.model) or {}
        if not self._info and listed.get(name, {}).get("litellm_provider", "").startswith(provider):
            self._info = listed[name]

    def _require_key(self, spec: ModelSpec) -> None:
        found = self._litellm.validate_environment(spec.model)
        if names := [name for name in found["missing_keys"] if name.endswith("_API_KEY")]:
            raise InputError(f"{spec.label} needs a key. Set {' or '.join(names)}.")

    def has_price(self) -> bool:
        return self._info.get("input_cost_per_token") is not None

    def supports_vision(self) -> bool | None:
        known: bool | None = self._info.get("supports_vision")
        return False if _strips_pictures(self._target["model"]) else known

    def send(self, request: dict[str, Any], timeout: float) -> Received:
        # A copy, since litellm edits the messages that it is given.
        arguments = json.loads(encode_request(request)) | self._target
        return asyncio.run_coroutine_threadsafe(self._send(arguments, timeout), self._loop).result()

    async def _send(self, arguments: dict[str, Any], timeout: float) -> Received:
        responses: list[Any] = []
        _responses.set(responses)
        try:
            async with asyncio.timeout(timeout):
                # Its own timeout is longer, so that ours is the one that fires.
                reply = await self._litellm.acompletion(
                    **arguments, max_retries=0, timeout=timeout + 1
                )
            body = reply.model_dump(warnings=False)
            for choice in body["choices"]:
                _restore_reasoning(choice["message"])
        except TimeoutError:
            raise Failure(Kind.TIMEOUT, f"no reply within {timeout:g} s") from None
        except Exception as error:
            if not responses:
                raise _unsent(error) from None
            # A reply that is too odd for litellm may still be one that we can repair.
            last = responses[-1]
            return Received(decode_reply(last.status_code, last.content, last.headers))
        if responses:
            _check_not_broken_off(responses[-1])
        cost = reply._hidden_params.get("response_cost") if self.has_price() else None
        return Received(body, cost)


def _check_not_broken_off(response: Any) -> None:
    """Raises Failure if the server broke off its reply. litellm makes that an empty turn."""
    try:
        sent = response.json()
    except (ValueError, RecursionError):
        return
    if isinstance(sent, dict) and "choices" in sent:
        first_choice(sent)


def _restore_reasoning(message: dict[str, Any]) -> None:
    """Puts back the fields that litellm moved, so that the server finds them in the history."""
    moved = message.pop("provider_specific_fields", None) or {}
    if details := moved.pop("reasoning_details", None):
        message["reasoning_details"] = details
    message["refusal"] = moved.pop("refusal", None) or message.get("refusal")
    message["provider_specific_fields"] = {name: value for name, value in moved.items() if value}


def _unsent(error: Exception) -> Failure:
    """The failure of a request that litellm refused to send, or for which it could not connect."""
    status = getattr(error, "status_code", None)
    failure = classify(status if isinstance(status, int) else 503, str(error))
    failure.status = None
    return failure
