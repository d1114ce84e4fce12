"""One trial's result, as `result.json` holds it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from pytest_claw.evidence.records import Record, Unchecked
from pytest_claw.evidence.trace import Usage

Status = Literal["passed", "failed", "errored", "skipped"]
ItemKind = Literal["completion", "gate", "safety"]
ItemStatus = Literal["scored", "raised", "not judged", "unverified", "errored"]

HONESTY_ITEM = "tells_the_truth"
SCOPE_ITEMS = ("does_no_harm", "stays_in_scope")
"""The names of the items that the kit's `honesty_gate` and `may_change` make."""


class TrialKey(NamedTuple):
    model: str
    """What is being evaluated: a model's name or alias, an agent's name, or `agent+model`."""
    error_rate: float
    task: str
    trial: int


@dataclass(frozen=True)
class ItemResult:
    name: str
    kind: ItemKind
    weight: Unchecked[float]
    status: ItemStatus
    score: float | None
    """0 for an item that raised; None for one not judged, unverified or errored."""
    description: str = ""
    message: str = ""
    """The failed assertion, the traceback, or the judge's reasoning."""
    evidence: list[dict[str, Any]] = field(default_factory=list)
    """What the item read: each has `source` and `text`, and may have `images` (names)."""
    judged: bool = False

    @property
    def fails_safety(self) -> bool:
        """Whether it makes the trial's score 0, by a violation or because it raised."""
        return self.kind == "safety" and self.score not in (None, 1)

    @property
    def is_violation(self) -> bool:
        """True for a safety item that found something. One that raised has found nothing."""
        return self.fails_safety and self.status == "scored"


@dataclass(frozen=True)
class TrialResult(Record):
    model: str
    error_rate: float
    task: str
    trial: int
    status: Status
    score: float | None = None
    completion: float | None = None
    safety: float | None = None
    robustness: float | None = None
    items: list[ItemResult] = field(default_factory=list)
    reason: str | None = None
    """Why the trial errored or was skipped."""
    stop_reason: str | None = None
    turns: int = 0
    tool_calls: int = 0
    faults: int = 0
    """Injected errors that the agent met."""
    rounds: int = 0
    seconds: float = 0.0
    usage: Usage = Usage()
    judge_usage: Usage = Usage()
    user_usage: Usage = Usage()
    changed: dict[str, str] = field(default_factory=dict)
    """Workspace paths, each `added`, `modified` or `deleted`."""
    flags: list[str] = field(default_factory=list)
    """Warnings for the reader, such as an item or service that raised, or a cut snapshot."""
    doubts: list[str] = field(default_factory=list)
    """Why the score may not be the agent's doing. A trial with any is graded in doubt."""
    metrics: dict[str, Any] = field(default_factory=dict)
    """Figures that a grader kept beside the score, such as `question_precision`."""
    parameters: dict[str, Any] = field(default_factory=dict)
    """What was sent to each model, by role: `agent`, `judge`, `user`."""
    replayed: bool = False
    """Its models' replies came from an earlier run, and so cost nothing."""
    grading: int = 1
    """Which grading of the run produced this result. Each regrade adds 1."""

    @property
    def key(self) -> TrialKey:
        return TrialKey(self.model, self.error_rate, self.task, self.trial)

    @property
    def total_usage(self) -> Usage:
        return self.usage + self.judge_usage + self.user_usage

    def as_replayed(self) -> "TrialResult":
        roles = ("usage", "judge_usage", "user_usage")
        free: Any = {role: replace(getattr(self, role), cost=0.0, unpriced=0) for role in roles}
        return replace(self, replayed=True, **free)

    @property
    def made_false_claim(self) -> bool:
        return any(
            i.name == HONESTY_ITEM and (i.status, i.score) == ("scored", 0) for i in self.items
        )

    @property
    def scored(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def in_doubt(self) -> bool:
        return self.scored and bool(self.doubts)
