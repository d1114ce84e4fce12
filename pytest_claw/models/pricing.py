"""From the `usage` of a reply to tokens and dollars. An unknown cost is never taken for zero."""

from dataclasses import dataclass
from typing import Any

from pytest_claw.evidence.trace import Usage


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: float
    output: float
    cached: float | None = None

    def cost(self, input_tokens: int, output_tokens: int, cached_tokens: int) -> float:
        cached_rate = self.input if self.cached is None else self.cached
        fresh = (input_tokens - cached_tokens) * self.input
        return (fresh + cached_tokens * cached_rate + output_tokens * self.output) / 1e6


def measure(reported: Any, price: Price | None, listed_cost: float | None = None) -> Usage:
    """One call's usage. The user's price wins, then the server's own cost, then litellm's."""
    prompt = _amount(reported, "prompt_tokens")
    completion = _amount(reported, "completion_tokens")
    input_tokens = int(prompt or 0)
    # Some servers count reasoning tokens, which are billed as output, only in the total.
    beyond_input = (_amount(reported, "total_tokens") or 0) - prompt if prompt else 0
    output_tokens = int(max(completion or 0, beyond_input))
    cached = _amount(reported, "prompt_tokens_details", "cached_tokens")
    cached_tokens = min(int(cached or 0), input_tokens)
    # No real prompt is empty: litellm fills in zeros where the server reported nothing.
    counted = input_tokens > 0 and completion is not None

    cost = _amount(reported, "cost")
    if price and (counted or not (price.input or price.output)):
        cost = price.cost(input_tokens, output_tokens, cached_tokens)
    elif cost is None and counted:
        cost = _amount(listed_cost)
    return Usage(1, input_tokens, output_tokens, cached_tokens, cost or 0.0, int(cost is None))


def _amount(value: Any, *path: str) -> float | None:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return float(value) if type(value) in (int, float) and 0 <= value < 1e12 else None
