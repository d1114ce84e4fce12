"""What the model has accepted from an agent so far, which shows who caused a later rejection."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_claw.evidence.trace import Usage
from pytest_claw.models.client import ModelClient
from pytest_claw.models.raw import RawTransport
from pytest_claw.models.wires.base import HistoryEntry, Json

_CONVERSATION_FIELDS = ("messages", "input", "system", "instructions")


@dataclass(frozen=True)
class ProxiedRequest:
    """An agent's request, as the provider gets it."""

    client: ModelClient
    transport: RawTransport
    body: Json
    headers: dict[str, str]
    history: Sequence[HistoryEntry]
    billed: list[Usage] = field(default_factory=list)
    """One for each attempt that was made for its sake."""

    @property
    def roles(self) -> set[str]:
        """Which of "assistant" and "tool" occur in its history."""
        return {entry.role for entry in self.history} & {"assistant", "tool"}

    @property
    def settings(self) -> tuple[RawTransport, Json]:
        names = self.body.keys() - _CONVERSATION_FIELDS
        return self.transport, {name: self.body[name] for name in names}


class AcceptedRequests:
    def __init__(self) -> None:
        self.latest: ProxiedRequest | None = None
        """The agent's last request that got a reply."""
        self._had_tools = False
        self._roles: set[str] = set()

    def accept(self, request: ProxiedRequest) -> None:
        self._had_tools |= bool(request.body.get("tools"))
        if self.latest:
            self._roles |= request.roles
        self.latest = request

    def is_opening(self, request: ProxiedRequest) -> bool:
        """True for the request that starts the work. One for a title may have come before it."""
        if self.latest is None:
            return True
        has_begun = self._had_tools or self._roles or request.roles
        return bool(request.body.get("tools")) and not has_begun

    def tests_the_setup(self, request: ProxiedRequest) -> bool:
        """True for the first request and the first tool results.

        A rejection that early is a set-up problem: the model cannot have provoked it to avoid a
        low score.
        """
        if self.latest is None or self.is_opening(request):
            return True
        return bool(request.roles - self._roles) and request.settings == self.latest.settings
