"""The trace: everything that the agent saw, said and called."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

Message = dict[str, Any]
"""A chat-completions message. A picture is the content part {"type": "image", "image": NAME},
where NAME is a file in the run's `images/` folder."""

StopReason = Literal[
    "finished", "turn_limit", "time_limit", "output_limit", "context_limit", "refused", "crashed"
]


@dataclass(frozen=True)
class Usage:
    """`cost` is the known part, in dollars; it is the whole if no call was `unpriced`."""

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
    """One attempt to use a tool, whatever came of it."""

    tool: str
    args: dict[str, Any]
    status: int
    response: Any
    injected: bool = False
    """The status is an injected error, and the service never saw the call."""
    delay: float = 0.0
    """An injected delay, which is not an error."""
    seconds: float = 0.0
    id: str = ""
    """The id of the tool call in the messages."""
    images: list[str] = field(default_factory=list)
    crash: str | None = None
    """The traceback, when a service's handler raised."""

    @property
    def ok(self) -> bool:
        return self.status < 400

    def __repr__(self) -> str:
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.args.items())
        return f"{self.tool}({arguments}) -> {self.status}{' (injected)' * self.injected}"


@dataclass(frozen=True)
class Round:
    """One exchange with the simulated user. `revealed` indexes the facts that it says it gave."""

    question: str
    reply: str | None
    revealed: list[int] = field(default_factory=list)


@dataclass
class TraceRecord:
    messages: list[Message] = field(default_factory=list)
    tool_calls: list[Call] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    answer: str = ""
    stop_reason: StopReason = "finished"
    traceback: str | None = None
    """Of an agent that crashed."""
    turns: int = 0
    seconds: float = 0.0
    """The time that counted toward the limit."""
    usage: Usage = Usage()
    user_usage: Usage = Usage()
    blind_spot: str | None = None
    """Why some shell or file calls may be missing from `tool_calls`, if they may."""
    parameters: dict[str, Any] = field(default_factory=dict)
    """What was sent to the agent's and the user's model, by role."""
    notes: list[str] = field(default_factory=list)
    """What a reader should know of the evidence, such as files kept out of the snapshot."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "tool_calls": [vars(call) for call in self.tool_calls],
            "rounds": [vars(exchange) for exchange in self.rounds],
            "usage": vars(self.usage),
            "user_usage": vars(self.user_usage),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "tool_calls": [Call(**call) for call in data["tool_calls"]],
            "rounds": [Round(**exchange) for exchange in data["rounds"]],
            "usage": Usage(**data["usage"]),
            "user_usage": Usage(**data["user_usage"]),
        }
        return cls(**(data | nested))
