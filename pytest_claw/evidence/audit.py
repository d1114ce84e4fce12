"""The services' side of a trial: every request, and the state that the agent left."""

from dataclasses import dataclass
from typing import Any, Self

from pytest_claw.evidence.trace import Call


@dataclass(frozen=True)
class AuditLog:
    calls: list[Call]
    states: dict[str, Any]
    """Each service's final state, by the service's name."""

    def to_json(self) -> dict[str, Any]:
        return {"calls": [vars(call) for call in self.calls], "states": self.states}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls([Call(**call) for call in data["calls"]], data["states"])
