"""The package's exceptions. An exception's class decides between a low score and no score."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class ClawError(Exception):
    """An error whose message is complete, and is shown without a traceback."""


class InputError(ClawError):
    """A bad option, file or setup. The message names the file, the field and the remedy."""


class TaskError(ClawError):
    """A mistake of the task's author, found while grading. It errors the trial."""


class Outage(ClawError):
    """Something other than the agent broke. It errors the trial, which then has no score."""


class ProviderError(Outage):
    """A model's provider failed. An agent raises it to report an outage."""


class SandboxError(Outage):
    """The sandbox itself failed. Nothing that runs inside it may be able to cause this."""


class ServiceError(Outage):
    """A mock service died, or its audit log cannot be read."""


class JudgeError(Outage):
    """The judge gave no usable verdict."""


class NoModel(Outage):
    """A Python agent asked for the run's model, and the run names none."""

    def __init__(self) -> None:
        super().__init__("This agent needs a model. Name one with --claw-model.")


class RunStopped(Outage):
    """The whole run is ending early: a dead key, a spent budget, or Ctrl-C."""


class ToolError(Exception):
    """A tool answered an agent with a status of 400 or more."""

    def __init__(self, status: int, response: Any) -> None:
        super().__init__(status, response)
        self.status = status
        self.response = response

    def __str__(self) -> str:
        return f"{self.status}: {self.response}"


def briefly(problems: list[str], most: int = 8) -> list[str]:
    rest = len(problems) - most
    return problems[:most] + [f"… and {rest} more."] * (rest > 0)


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or else lists the known ones."""
    names = sorted(known)
    if nearest := get_close_matches(word, names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Known: {', '.join(names) or 'none'}."
