"""The services' side of a trial: every request, and the state that the agent left."""

from dataclasses import dataclass, field
from typing import Any

from pytest_claw.evidence.records import Record
from pytest_claw.evidence.trace import Call

UNREADABLE = "$unreadable"
"""The only key of a state that the agent's calls have made unreadable. Its value is the cause."""


@dataclass(frozen=True)
class AuditLog(Record):
    calls: list[Call]
    states: dict[str, Any]
    """Each service's final state, by the service's name."""
    baselines: dict[str, Any] = field(default_factory=dict)
    """For each service that world.py changed, its starting state with only those changes."""
    initial: dict[str, Any] = field(default_factory=dict)
    """Each real server's state at the start. A mock's is in the task."""


def why_unreadable(state: Any) -> str | None:
    return state.get(UNREADABLE) if isinstance(state, dict) else None
