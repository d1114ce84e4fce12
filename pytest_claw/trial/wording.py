"""What a task's format tells the agent and the simulated user, in place of our own words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pytest_claw.evidence.trace import Round, TraceRecord, Usage
from pytest_claw.models.replies.reply import Reply
from pytest_claw.toolspec import ToolSpec

Complete = Callable[..., Reply]
"""Asks the user's model, with the arguments of `ModelClient.complete`."""


class User(Protocol):
    """The simulated user of one trial."""

    def reply(self, text: str, bill: Callable[[Usage], None]) -> Round:
        """A round whose `reply` is None once the user has finished."""


@dataclass(frozen=True)
class Wording:
    """Each part that is left empty is pytest-claw's own."""

    source: str = ""
    """Names where the wording comes from, and changes when it does. Runs are compared by it."""
    system_prompt: str = ""
    instructions: str = ""
    """An addition to our own system prompt."""
    opening: str = ""
    """The text of the first message, with the attached documents. Pictures are added to it."""
    tools: Sequence[ToolSpec] = ()
    """The tools that are offered, in their order."""
    fault_bodies: Mapping[int, Any] = field(default_factory=dict)
    """What an injected error says, by its status."""
    shows_status: bool = True
    """Whether the model is told a failed call's status, beside its body."""
    user: Callable[[Complete, TraceRecord], User] | None = None
