"""What the model has accepted from an agent so far, which tells whose doing a rejection is."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_claw.serving.proxy.upstream import Upstream
from pytest_claw.serving.proxy.wires.base import Json, Said

_WORDS = ("messages", "input", "system", "instructions")


@dataclass(frozen=True)
class ProxiedRequest:
    """A request, as the provider gets it."""

    upstream: Upstream
    body: Json
    headers: dict[str, str]
    said: Sequence[Said]

    @property
    def history(self) -> set[str]:
        """Which of the model's words and its tools' results it holds."""
        return {each.role for each in self.said} & {"assistant", "tool"}

    @property
    def settings(self) -> tuple[Upstream, Json]:
        return self.upstream, {key: self.body[key] for key in self.body.keys() - _WORDS}


class AcceptedRequests:
    def __init__(self) -> None:
        self.latest: ProxiedRequest | None = None
        """The agent's last request that got a reply."""
        self._took_tools = False
        self._history: set[str] = set()

    def accept(self, asked: ProxiedRequest) -> None:
        self._took_tools |= bool(asked.body.get("tools"))
        if self.latest:
            self._history |= asked.history
        self.latest = asked

    def is_opening(self, asked: ProxiedRequest) -> bool:
        """A small request on the side, as for a title or a summary, may have come before it."""
        if self.latest is None:
            return True
        has_begun = self._took_tools or self._history or asked.history
        return bool(asked.body.get("tools")) and not has_begun

    def tests_the_setup(self, asked: ProxiedRequest) -> bool:
        """An agent and a server that do not fit find out at the opening, or at the first results.

        The model has seen no result by then, so it has no bad score to flee from.
        """
        if self.latest is None or self.is_opening(asked):
            return True
        return bool(asked.history - self._history) and asked.settings == self.latest.settings
