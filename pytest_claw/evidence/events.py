"""What can happen in a trial, and the recorder that writes it into the trace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, assert_never

from pytest_claw.evidence.trace import (
    Call,
    Exchange,
    Message,
    Round,
    StopReason,
    TraceRecord,
    Usage,
)

Role = Literal["agent", "user"]


@dataclass(frozen=True)
class AttemptStarted:
    days: list[str]
    """Today, and the days of the earlier attempts whose replies this one may reuse."""


@dataclass(frozen=True)
class ModelAsked:
    """A request and its reply, from which a later attempt can answer the same request."""

    role: Role
    kept: int
    """How many parts it shares with the start of the role's previous request."""
    added: list[str]
    reply: Any
    seconds: float
    reused: bool = False


@dataclass(frozen=True)
class ConversationOpened:
    """A session's first messages as the model gets them. They replace the bare prompt."""

    messages: list[Message]


@dataclass(frozen=True)
class HistoryGiven:
    messages: list[Message]


@dataclass(frozen=True)
class UserSpoke:
    exchange: Exchange
    after: str
    """The agent's answer to the user's message before."""


@dataclass(frozen=True)
class MessageAdded:
    message: Message


@dataclass(frozen=True)
class ModelReplied:
    """One turn of the agent's model."""

    message: Message


@dataclass(frozen=True)
class ModelBilled:
    """Apart from the reply, since a request that fails can cost money too."""

    role: Role
    usage: Usage
    model: str = ""
    """The label of the model that answered, for a request through the proxy."""


@dataclass(frozen=True)
class ParametersSent:
    role: Role
    parameters: dict[str, Any]


@dataclass(frozen=True)
class CallStarted:
    call: Call


@dataclass(frozen=True)
class CallFinished:
    index: int
    call: Call


@dataclass(frozen=True)
class CallsUnseen:
    """The agent may make calls that the trace does not show."""

    why: str


@dataclass(frozen=True)
class OwnToolsOffered:
    """The agent offered its model tools that are not ours."""

    names: list[str]


@dataclass(frozen=True)
class UserReplied:
    round: Round


@dataclass(frozen=True)
class AnswerGiven:
    text: str


@dataclass(frozen=True)
class NoteAdded:
    text: str


@dataclass(frozen=True)
class DoubtRaised:
    """Something went wrong that may not be the agent's doing. The trial is graded in doubt."""

    cause: str


@dataclass(frozen=True)
class AgentEnded:
    reason: StopReason
    traceback: str | None = None
    seconds: float = 0.0


Event = (
    AttemptStarted
    | ModelAsked
    | ConversationOpened
    | HistoryGiven
    | UserSpoke
    | MessageAdded
    | ModelReplied
    | ModelBilled
    | ParametersSent
    | CallStarted
    | CallFinished
    | CallsUnseen
    | OwnToolsOffered
    | UserReplied
    | AnswerGiven
    | NoteAdded
    | DoubtRaised
    | AgentEnded
)


def _apply(event: Event, trace: TraceRecord) -> None:
    match event:
        case AttemptStarted() | ModelAsked():
            pass  # These are for the journal alone.
        case ConversationOpened(messages):
            trace.messages[trace.exchanges[-1].start if trace.exchanges else 0 :] = messages
        case HistoryGiven(messages):
            trace.history = messages
        case UserSpoke(exchange, after):
            _add_exchange(exchange, after, trace)
        case MessageAdded(message):
            trace.messages.append(message)
        case ModelReplied(message):
            trace.messages.append(message)
            trace.turns += 1
        case ModelBilled("agent", usage, model):
            trace.usage += usage
            if model:
                trace.usage_by_model[model] = trace.usage_by_model.get(model, Usage()) + usage
        case ModelBilled(_, usage):
            trace.user_usage += usage
        case ParametersSent(role, parameters):
            trace.parameters[role] = trace.parameters.get(role, {}) | parameters
        case CallStarted(call):
            trace.tool_calls.append(call)
        case CallFinished(index, call):
            trace.tool_calls[index] = call
        case CallsUnseen(why):
            trace.blind_spot = trace.blind_spot or why
        case OwnToolsOffered(names):
            trace.own_tools += names
        case UserReplied(round_):
            trace.rounds.append(round_)
        case AnswerGiven(text):
            trace.answer = text
            for newest in trace.exchanges[-1:]:
                newest.answer = text
        case NoteAdded(text):
            if text not in trace.notes:
                trace.notes.append(text)
        case DoubtRaised(cause):
            if cause not in trace.doubts:
                trace.doubts.append(cause)
        case AgentEnded(reason, traceback, seconds):
            trace.stop_reason, trace.traceback, trace.seconds = reason, traceback, seconds
        case _:
            assert_never(event)


def _add_exchange(exchange: Exchange, after: str, trace: TraceRecord) -> None:
    for before in trace.exchanges[-1:]:
        before.answer = after
        if before.turn != exchange.turn:
            trace.answer = ""  # Or an agent that now says nothing would seem to repeat it.
    trace.exchanges.append(replace(exchange, start=len(trace.messages)))


class Recorder:
    """The only writer of a trial's trace. It passes all events on to `journal`."""

    def __init__(self, journal: Callable[[Sequence[Event]], None] = lambda events: None) -> None:
        self.trace = TraceRecord()
        self._journal = journal

    def record(self, *events: Event) -> None:
        for event in events:
            _apply(event, self.trace)
        self._journal(events)
