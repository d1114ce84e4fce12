"""Where a trial is among the user's turns: the prompt, and then each entry of `then`."""

from collections.abc import Callable
from typing import Any

from pytest_claw.evidence.events import Event, UserSpoke
from pytest_claw.evidence.trace import Exchange
from pytest_claw.gateway.gateway import Gateway
from pytest_claw.task.definition import Task, Turn


class Turns:
    def __init__(self, task: Task, gateway: Gateway, record: Callable[[Event], None]) -> None:
        self._turns = [Turn(task.prompt), *task.then]
        self._gateway = gateway
        self._record = record
        self.number = self.session = 1
        self.stops = 0
        """How often the agent has stopped and then heard from the user."""
        self.today = task.today

    @property
    def prompt(self) -> str:
        return self._turns[self.number - 1].prompt

    @property
    def upcoming(self) -> Turn | None:
        return self._turns[self.number] if self.number < len(self._turns) else None

    @property
    def follow_up(self) -> str | None:
        """The next turn's message, if it belongs to the present conversation."""
        turn = self.upcoming
        return turn.prompt if turn and not turn.new_session else None

    @property
    def place(self) -> dict[str, Any]:
        """The fields of a `Call` that say when it was made."""
        return {"turn": self.number, "session": self.session, "stops": self.stops}

    def begin_first(self) -> None:
        self._announce(self.prompt, "", {})

    def begin_next(self, answer: str) -> None:
        """Every later turn and session begins here. `answer` ended the turn before."""
        turn = self._turns[self.number]
        self.number += 1
        self.session += turn.new_session
        self.today = turn.today or self.today
        self.stops += 1
        self._announce(turn.prompt, answer, self._gateway.begin_turn(self.number, turn.today))

    def add_reply(self, text: str, answer: str) -> None:
        """The simulated user says `text`, after the agent's `answer`."""
        self.stops += 1
        self._announce(text, answer, {})

    def _announce(self, text: str, answer: str, events: dict[str, str]) -> None:
        self._gateway.place = self.place
        exchange = Exchange(text, self.number, self.session, str(self.today or ""), events)
        self._record(UserSpoke(exchange, answer))
