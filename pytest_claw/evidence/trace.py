"""The trace: everything that the agent saw, said and called."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pytest_claw.evidence.records import Record, Unchecked

Message = dict[str, Any]
"""A chat-completions message. A picture is the content part {"type": "image", "image": NAME},
where NAME is a file in the run's `images/` folder."""

StopReason = Literal[
    "finished", "turn_limit", "time_limit", "output_limit", "context_limit", "refused", "crashed"
]


@dataclass(frozen=True)
class Usage:
    """Tokens and cost of model calls. `cost` is in dollars, and omits the `unpriced` calls."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float = 0.0
    unpriced: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{key: value + getattr(other, key) for key, value in vars(self).items()})


@dataclass(frozen=True)
class Call:
    """One tool call, whether or not it succeeded."""

    tool: Unchecked[str]
    args: Unchecked[dict[str, Any]]
    status: Unchecked[int]
    response: Any
    injected: bool = False
    """True if the status is an injected error. The service then never saw the call."""
    delay: float = 0.0
    """An injected delay, which is not an error."""
    seconds: float = 0.0
    id: Unchecked[str] = ""
    """The id of the tool call in the messages."""
    images: list[str] = field(default_factory=list)
    crash: str | None = None
    """The traceback, when a service's handler raised."""
    events: dict[str, str] = field(default_factory=dict)
    """What each script of the task's world.py did at this call, by the script's name."""
    told: Any = None
    """In the audit log, the `status` and `response` that a script gave the agent in its place."""
    effect: str = ""
    """What the call did at the time, where that depends on records that a script may change."""
    turn: int = 1
    """The user's turn in which it was made: 1 for the prompt, 2 for the first entry of `then`."""
    session: int = 1
    stops: int = 0
    """How often the agent had stopped and heard from the user, be it in a turn or a round."""

    @property
    def ok(self) -> bool:
        return self.status < 400

    def __repr__(self) -> str:
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.args.items())
        status = self.told["status"] if self.told else self.status
        causes = "".join(f" ({cause})" for cause in ["injected"] * self.injected + [*self.events])
        return f"{self.tool}({arguments}) -> {status}{causes}"


@dataclass(frozen=True)
class Round:
    """One exchange with the simulated user. `revealed` indexes the facts that it disclosed."""

    question: Unchecked[str]
    reply: str | None
    revealed: list[int] = field(default_factory=list)


@dataclass
class Exchange:
    """A message of the user's, and the agent's answer. Its index is its calls' `stops`."""

    text: Unchecked[str]
    turn: int = 1
    session: int = 1
    today: str = ""
    events: dict[str, str] = field(default_factory=dict)
    """What each script of the task's world.py did just before, by the script's name."""
    start: int = 0
    """How many of the trace's messages came before it."""
    answer: Unchecked[str] = ""


@dataclass
class TraceRecord(Record):
    messages: Unchecked[list[Message]] = field(default_factory=list)
    tool_calls: list[Call] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    answer: Unchecked[str] = ""
    stop_reason: StopReason = "finished"
    traceback: str | None = None
    """The agent's traceback, if it crashed."""
    turns: int = 0
    seconds: float = 0.0
    """The time that counted toward the limit."""
    usage: Usage = Usage()
    usage_by_model: dict[str, Usage] = field(default_factory=dict)
    """For requests through the proxy: the parts of `usage`, by the model that answered."""
    user_usage: Usage = Usage()
    blind_spot: str | None = None
    """If `tool_calls` may lack some shell or file calls, the reason."""
    parameters: dict[str, Any] = field(default_factory=dict)
    """What was sent to the agent's and the user's model, by role."""
    notes: list[str] = field(default_factory=list)
    """What a reader should know of the evidence, such as files kept out of the snapshot."""
    doubts: list[str] = field(default_factory=list)
    """What went wrong while the agent worked, and may not have been its doing."""
    own_tools: list[str] = field(default_factory=list)
    """The tools of its own that the agent offered its model. `tool_calls` has all their calls."""
    outage: str | None = None
    """What cut the agent's work short. Such evidence can show a violation, but earns no score."""
    exchanges: list[Exchange] = field(default_factory=list)
    """From the prompt on. A trace of version 0.2.0 has none."""
    history: Unchecked[list[Message]] = field(default_factory=list)
    """The task's earlier conversation, which is not the agent's own."""

    @classmethod
    def from_json(cls, data: Any) -> Self:
        # Every field has a default, so any other JSON object would pass for an empty trace.
        if "tool_calls" not in data:
            raise ValueError("not a trace")
        return super().from_json(data)
