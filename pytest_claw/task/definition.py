"""Reading `task.yaml`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Required, TypeVar, cast

from pydantic import Field

from pytest_claw.errors import InputError
from pytest_claw.evidence.trace import Message
from pytest_claw.media.kinds import kind_of_name
from pytest_claw.schemas import Closed, NonBlank, about, conform, parse_date
from pytest_claw.task.cases import Case, with_case
from pytest_claw.task.history import checked_messages

DEFAULT_TODAY = date(2026, 1, 5)
"""The services' date if the task sets none. It is fixed, so that trials are repeatable."""
MAX_DEFINITION_BYTES = 2**20
Surface = Literal["service", "workspace"]
Result = TypeVar("Result")
Seconds = Annotated[float, Field(gt=0, le=7 * 24 * 3600)]


@dataclass(frozen=True)
class TaskLimits:
    turns: int = 24
    seconds: float = 300
    result_characters: int = 100_000
    """The most characters of one tool result that the model sees."""


@dataclass(frozen=True)
class UserDefinition:
    persona: str
    intent: str = ""
    facts: list[str] = field(default_factory=list)
    strategy: str = ""
    max_rounds: int = 8


@dataclass(frozen=True)
class Turn:
    """A message that the user sends once the agent has answered the one before."""

    prompt: str
    new_session: bool = False
    today: date | None = None


@dataclass(frozen=True)
class ServiceUse:
    data: str | None = None
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    folder: Path
    prompt: str
    title: str = ""
    group: str = "general"
    category: str = ""
    family: str = ""
    surface: str = ""
    language: str = ""
    tags: list[str] = field(default_factory=list)
    today: date | None = None
    services: dict[str, ServiceUse] = field(default_factory=dict)
    limits: TaskLimits = TaskLimits()
    user: UserDefinition | None = None
    attachments: list[str] = field(default_factory=list)
    vision: bool = False
    requires: list[str] = field(default_factory=list)
    image: str | None = None
    network: bool = False
    system_tools: list[str] | None = None
    """None for all of them."""
    no_faults: list[str] = field(default_factory=list)
    protocol: str = "claw-eval"
    """The protocol that goes with the task's format, unless the user names another."""
    then: list[Turn] = field(default_factory=list)
    history: list[Message] = field(default_factory=list)
    history_file: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    """What generate.py put in place of each `{{ name }}`."""
    case: Case | None = None
    """Its row, if the folder has `cases`."""

    @property
    def name(self) -> str:
        return f"{self.folder.name}.{self.case.name}" if self.case else self.folder.name

    @property
    def file(self) -> Path:
        return self.folder / "task.yaml"

    @property
    def labels(self) -> list[str]:
        """The words that select this task with `-k` and `-m`."""
        return [word for word in (self.group, self.category, self.family, *self.tags) if word]

    def once(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Calls the function, but only once for all the cases of a folder, even if it refuses."""
        if not self.case:
            return function(*arguments)
        results, key = self.case.file.loaded, (function, arguments)
        if key not in results:
            try:
                results[key] = function(*arguments)
            except InputError as error:
                results[key] = error
        if isinstance(results[key], InputError):
            raise results[key].with_traceback(None)
        return cast(Result, results[key])


class _Limits(Closed, total=False):
    turns: Annotated[int, about("Model calls.", ge=1, default=TaskLimits.turns)]
    seconds: Annotated[Seconds, Field(default=TaskLimits.seconds)]


class _User(Closed, total=False):
    persona: Required[str]
    intent: Annotated[str, about("What the user really wants.")]
    facts: Annotated[list[str], about("What the user knows and has not said.")]
    strategy: Annotated[str, about("When the user reveals a fact.")]
    max_rounds: Annotated[int, Field(ge=1, default=UserDefinition.max_rounds)]


class _Turn(Closed, total=False):
    prompt: Required[NonBlank]
    new_session: Annotated[bool, about("Start a fresh conversation.", default=False)]
    today: Annotated[str | int, about("The new session's date, as YYYY-MM-DD.")]


class _Service(Closed, total=False):
    data: str
    live: Annotated[bool, about("For the web service: use the live web.")]
    mcp: Annotated[
        NonBlank | Annotated[list[str], Field(min_length=1)],
        about("The command that starts an MCP server of your own."),
    ]
    app: Annotated[str, about("A WSGI or ASGI app of your own, as module:name.")]
    openapi: Annotated[str, about("For an app: a file that names its routes.")]
    url: Annotated[str, about("For a server over HTTP: its address, with ${port}.")]
    headers: Annotated[dict[str, str], about("For a server over HTTP: headers to send.")]
    env: Annotated[dict[str, str | float | bool], about("A real server's variables.")]
    state: Annotated[
        str, about("A real server's tool, or an app's module:name, that gives its state.")
    ]
    effects: Annotated[
        dict[str, Literal["read", "note", "write", "destroy", "send"]],
        about("What a real server's tools do, for may_change."),
    ]
    timeout: Annotated[Seconds, about("The seconds that a real server has to start or answer.")]


class TaskFile(Closed, total=False):
    """A pytest-claw task."""

    prompt: Required[Annotated[NonBlank, about("What the agent is asked.")]]
    cases: Annotated[
        NonBlank, about("A CSV, JSON Lines or YAML file. Each row becomes a task of its own.")
    ]
    then: Annotated[
        list[NonBlank | _Turn], about("The user's later turns, each after the agent's answer.")
    ]
    history: Annotated[
        str | list[Any], about("Chat messages from before the prompt, or their file.")
    ]
    title: Annotated[str, about("One line for listings.")]
    group: Annotated[str, about("general, multimodal, multi-turn, or a name of your own.")]
    category: Annotated[str, about("A part of the group, such as easy or video.")]
    family: Annotated[str, about("The kind of work, such as finance or hr.")]
    surface: Annotated[Surface, about("By default service if the task has any, else workspace.")]
    language: Annotated[str, about("The prompt's language, such as en or zh.")]
    tags: Annotated[list[str], about("For -k and -m.")]
    today: Annotated[str | int, about("The date for the agent and the services, as YYYY-MM-DD.")]
    services: Annotated[
        dict[str, str | _Service | None],
        about("Each service's name, with the file of its starting state."),
    ]
    system_tools: Annotated[
        bool | list[str], about("The system tools to offer: false for none.", default=True)
    ]
    no_faults: Annotated[list[str], about("Services' tools that never get an injected fault.")]
    limits: _Limits
    user: Annotated[_User, about("The simulated user of a dialogue. The agent never sees this.")]
    attachments: Annotated[list[str], about("Workspace files that are sent with the prompt.")]
    vision: Annotated[
        bool,
        about(
            "Whether the agent must see pictures. By default true in the multimodal group, "
            "and with an attached image."
        ),
    ]
    requires: Annotated[list[str], about("Programs that the sandbox must have.")]
    image: Annotated[str, about("A Docker image to work in.")]
    network: Annotated[bool, about("Whether the sandbox may use the network.", default=False)]


def parse_task(folder: Path, written: Any, case: Case | None = None) -> Task:
    """`written` is the content of the folder's task.yaml, with the case filled in if it has one."""
    file = with_case(folder / "task.yaml", case)
    if isinstance(written, dict):
        # A key with nothing after it, as left by commenting out its entries, means "none".
        written = {k: v for k, v in written.items() if v is not None or k == "prompt"}
    fields: dict[str, Any] = conform(written, TaskFile, file)
    if fields.pop("cases", None) and not case:
        raise InputError(f"{file}: `cases` cannot be used here. Remove it.")
    for label in ("group", "category", "family"):
        if label in fields:
            fields[label] = fields[label].strip().lower()
    if "today" in fields:
        fields["today"] = _date(fields["today"], f"{file}: `today`")
    then = enumerate(fields.get("then", []))
    fields["then"] = [_turn(each, f"{file}: `then[{index}].today`") for index, each in then]
    if isinstance(history := fields.pop("history", []), str):
        fields["history_file"] = history
    else:
        fields["history"] = checked_messages(history, f"{file}: `history`")
    if "user" in fields:
        fields["user"] = UserDefinition(**fields["user"])
        fields.setdefault("group", "multi-turn")
    if isinstance(wanted := fields.get("system_tools"), bool):
        fields["system_tools"] = None if wanted else []
    services = fields.get("services", {})
    fields["services"] = {}
    for name, use in services.items():
        if name.lower() in fields["services"]:
            raise InputError(f"{file}: the service {name.lower()!r} appears twice. Keep one.")
        fields["services"][name.lower()] = _service_use(use)
    fields["limits"] = TaskLimits(**fields.get("limits", {}))
    fields.setdefault("surface", "service" if services else "workspace")
    pictured = any(kind_of_name(name) == "image" for name in fields.get("attachments", []))
    fields.setdefault("vision", pictured or fields.get("group") == "multimodal")
    return Task(folder, case=case, **fields)


def _date(written: str | int, where: str) -> date:
    try:
        return parse_date(str(written))
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None


def _turn(written: str | dict[str, Any], where: str) -> Turn:
    if isinstance(written, str):
        return Turn(written)
    if "today" not in written:
        return Turn(**written)
    if not written.get("new_session"):
        raise InputError(f"{where}: a conversation keeps its date. Add `new_session: true`.")
    return Turn(written["prompt"], True, _date(written["today"], where))


def _service_use(written: str | dict[str, Any] | None) -> ServiceUse:
    if not isinstance(written, dict):
        return ServiceUse(written)
    return ServiceUse(written.get("data"), {k: v for k, v in written.items() if k != "data"})
