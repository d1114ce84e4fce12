"""Loads litellm, and asks it about providers, models and prices. No request is sent here."""

import asyncio
import atexit
import gc
import os
import threading
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from pytest_claw.errors import InputError, suggest
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transports import clouds
from pytest_claw.models.transports.shared_litellm import shared
from pytest_claw.models.transports.transport import (
    PYDANTIC_REMARKS,
)

_NO_KEY = "no-key"
"""Given no key at all, litellm would send the provider's own variable to any `base_url`."""
_SIGNS_OF = {
    "reasoning_effort": ("reasoning", "think", "output_config"),
    "temperature": ("temperature",),
}
"""How the names begin that a parameter has in the providers' own requests."""
_OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens")

_starting = threading.Lock()


class _LateTokenizer:
    """Stands in for a tokenizer of 50 MB, which litellm loads for most calls and few use."""

    def __init__(self, module: Any) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if vars(self._module).get("encoding") is self:
            vars(self._module).pop("encoding", None)
        return getattr(self._module.encoding, name)


@cache
def _start() -> tuple[Any, asyncio.AbstractEventLoop]:
    # Otherwise it downloads two lists from GitHub, and loads any .env above the installation.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    hide_pydantic_remarks()
    import litellm

    from pytest_claw.models.transports import litellm_http

    # Its modules stay, and would be scanned in every collection, and for a second at the exit.
    gc.freeze()
    atexit.register(gc.freeze)
    litellm.suppress_debug_info = True
    vars(litellm.main).setdefault("encoding", _LateTokenizer(litellm.main))
    litellm_http.watch()
    # Its synchronous client hangs under hundreds of threads, so all calls share one event loop.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="claw-litellm", daemon=True).start()
    return litellm, loop


def hide_pydantic_remarks() -> None:
    """Silences warnings about litellm's own types, and about odd replies that we repair."""
    for remark in PYDANTIC_REMARKS:
        warnings.filterwarnings("ignore", remark, UserWarning, module="pydantic")


def runtime() -> tuple[Any, asyncio.AbstractEventLoop]:
    with _starting:
        return _start()


@shared
def is_provider(name: str) -> bool:
    return name in runtime()[0].provider_list


@shared
def locate(model: str) -> tuple[str, str, str | None]:
    """A model's provider, its name there, and the address of its OpenAI or Anthropic API."""
    litellm = runtime()[0]
    name, provider, _, address = litellm.get_llm_provider(model)
    originals = {"openai": litellm.OpenAIGPTConfig, "anthropic": litellm.AnthropicConfig}
    if provider in originals:
        return provider, name, originals[provider].get_api_base()
    compatible = provider in (*litellm.openai_compatible_providers, "mistral")
    return provider, name, address if compatible else None


@shared
def listed_cost(model: str, usage: dict[str, Any], tier: str | None = None) -> float:
    """What litellm's price list makes of a `usage` in the chat-completions format."""
    litellm = runtime()[0]
    counts = litellm.Usage(**usage)
    return float(sum(litellm.cost_per_token(model, usage_object=counts, service_tier=tier)))


@shared
def strips_pictures(model: str) -> bool:
    """For some providers of OpenAI's format, litellm takes pictures out without a word."""
    litellm = runtime()[0]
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


@dataclass(frozen=True)
class KnownModel:
    """What litellm knows of a model, as plain values that can pass between processes."""

    target: dict[str, Any]
    """The arguments that say where a call goes."""
    name: str
    provider: str
    entry: dict[str, Any]
    """In the price list, for this provider."""
    makers_entry: dict[str, Any]
    """A router's model is often listed only by its maker, and at another price."""
    takes_stream_options: bool

    @property
    def has_price(self) -> bool:
        return self.entry.get("input_cost_per_token") is not None


@shared
def look_up(spec: ModelSpec) -> KnownModel:
    """Raises InputError for an unknown provider, or one that lacks its key."""
    litellm = runtime()[0]
    key = spec.key() or (_NO_KEY if spec.url else None)
    target = {"model": spec.model, "api_base": spec.url, "api_key": key}
    try:
        name, provider, found_key, _ = litellm.get_llm_provider(spec.model)
    except litellm.BadRequestError:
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
        missing = litellm.validate_environment(spec.model)["missing_keys"]
        if names := [name for name in missing if name.endswith("_API_KEY")]:
            raise InputError(f"{spec.label} needs a key. Set {' or '.join(names)}.")
    if provider == "mistral" and not spec.url:
        # litellm reads this variable for all of Mistral's routes but chat.
        target["api_base"] = os.getenv("MISTRAL_API_BASE")
    # Not get_model_info, which asks some providers over the network.
    listed = litellm.model_cost
    entry = listed.get(f"{provider}/{name}") or listed.get(spec.model) or {}
    if not entry and listed.get(name, {}).get("litellm_provider", "").startswith(provider):
        entry = listed[name]
    own = name.rpartition("/")[2]
    makers_entry = listed.get(own) or listed.get(own.replace(".", "-")) or {}
    supported = litellm.get_supported_openai_params(name, provider) or ()
    return KnownModel(
        target, name, str(provider), entry, makers_entry, "stream_options" in supported
    )


@shared
def accepted(model: KnownModel, parameters: dict[str, Any]) -> dict[str, Any]:
    litellm, kept = runtime()[0], dict(parameters)
    for name in filter(kept.__contains__, _SIGNS_OF):
        # An effort may rule out a temperature, so it is settled first.
        asked = {key: kept[key] for key in kept.keys() & {name, "reasoning_effort"}}
        try:
            translated = litellm.get_optional_params(
                model=model.name, custom_llm_provider=model.provider, **asked
            )
        except litellm.BadRequestError:
            translated = {}
        # Gemini 2.5 thinks for as long as it needs, and litellm's "high" would cap that.
        capped = "thinkingBudget" in translated.get("thinkingConfig", {})
        if name in left_out_of(translated) or (capped and name == "reasoning_effort"):
            del kept[name]
        elif "max_tokens" in translated and not kept.keys() & _OUTPUT_LIMITS:
            # With a budget for thinking, litellm would leave only 4,096 tokens for the rest.
            kept["max_tokens"] = model.entry.get("max_output_tokens")
    return kept


def left_out_of(sent: Mapping[str, Any]) -> frozenset[str]:
    """The parameters of which a provider's request shows no sign, at its top or one level down."""
    holders = [sent, *(value for value in sent.values() if isinstance(value, dict))]
    names = [name for holder in holders for name, value in holder.items() if value is not None]
    return frozenset(
        parameter
        for parameter, signs in _SIGNS_OF.items()
        if not any(name.startswith(signs) for name in names)
    )
