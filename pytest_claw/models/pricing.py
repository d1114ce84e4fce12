"""From the `usage` of a reply to tokens and dollars. An unknown cost is never taken for zero."""

from dataclasses import dataclass
from typing import Any

from pytest_claw.evidence.trace import Usage

UNFINISHED = Usage(calls=1, unpriced=1)
"""A request that timed out or broke off. It may have been billed, at an unknown cost."""
_HOUR_TO_MINUTES = 2 / 1.25
"""Anthropic bills a write for an hour at twice the input price."""


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: float
    output: float
    cached: float | None = None
    cache_write: float | None = None
    """For five minutes. By default a quarter more than `input`, as at Anthropic and OpenAI."""

    def cost(self, usage: Usage, written: float, for_an_hour: float) -> float:
        """`written` counts all tokens written to the cache, including those `for_an_hour`."""
        read_rate = self.input if self.cached is None else self.cached
        write_rate = self.input * 1.25 if self.cache_write is None else self.cache_write
        dollars = (
            max(usage.input_tokens - usage.cached_tokens - written, 0) * self.input
            + usage.cached_tokens * read_rate
            + max(written - for_an_hour, 0) * write_rate
            + for_an_hour * write_rate * _HOUR_TO_MINUTES
            + usage.output_tokens * self.output
        )
        return dollars / 1e6


def measure(reported: Any, price: Price | None, listed_cost: float | None = None) -> Usage:
    """One call's usage. The user's price wins, then the server's own cost, then litellm's."""
    prompt = _amount(reported, "prompt_tokens")
    completion = _amount(reported, "completion_tokens")
    input_tokens = int(prompt or 0)
    # Some servers count reasoning tokens, which are billed as output, only in the total.
    beyond_input = (_amount(reported, "total_tokens") or 0) - prompt if prompt else 0
    output_tokens = int(max(completion or 0, beyond_input))
    details = reported.get("prompt_tokens_details") if isinstance(reported, dict) else None
    # The second is DeepSeek's name.
    cached = _amount(details, "cached_tokens") or _amount(reported, "prompt_cache_hit_tokens")
    cached_tokens = min(int(cached or 0), input_tokens)
    # No real prompt is empty: litellm fills in zeros where the server reported nothing.
    counted = input_tokens > 0 and completion is not None

    cost = _stated_cost(reported)
    if price and (counted or not (price.input or price.output)):
        written = _amount(details, "cache_write_tokens") or 0
        for_an_hour = _amount(details, "cache_creation_token_details", "ephemeral_1h_input_tokens")
        tokens = Usage(1, input_tokens, output_tokens, cached_tokens)
        cost = price.cost(tokens, written, for_an_hour or 0)
    elif cost is None and counted:
        cost = _amount(listed_cost)
    return Usage(1, input_tokens, output_tokens, cached_tokens, cost or 0.0, int(cost is None))


def _stated_cost(reported: Any) -> float | None:
    cost = _amount(reported, "cost")
    if cost is not None and reported.get("is_byok"):
        # With the user's own key at the provider, OpenRouter's `cost` is only its fee.
        cost += _amount(reported, "cost_details", "upstream_inference_cost") or 0
    return cost


def _amount(value: Any, *path: str) -> float | None:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return float(value) if type(value) in (int, float) and 0 <= value < 1e12 else None
