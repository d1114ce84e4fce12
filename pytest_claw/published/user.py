"""The simulated user of a published dialogue, asked with the checkout's own prompt."""

from collections.abc import Callable
from typing import Any

from pytest_claw.evidence.trace import Message, Round, TraceRecord, Usage
from pytest_claw.published.grading import transcript
from pytest_claw.task.definition import UserDefinition
from pytest_claw.trial.user import write_as_user
from pytest_claw.trial.wording import Complete

_FINISHED = "[DONE]"


class PublishedUser:
    def __init__(
        self,
        definition: UserDefinition,
        opening: list[dict[str, Any]],
        request: Callable[[str, list[dict[str, Any]]], list[Message]],
        complete: Complete,
        trace: TraceRecord,
    ) -> None:
        self._persona = definition.persona
        self._rounds_left = definition.max_rounds
        self._opening = opening
        self._request = request
        self._complete = complete
        self._trace = trace

    def reply(self, text: str, bill: Callable[[Usage], None]) -> Round:
        if not self._rounds_left:
            return Round(text, None)
        self._rounds_left -= 1
        conversation = transcript.ending_in(
            text, transcript.messages_of(self._trace, self._opening)
        )
        written = write_as_user(self._complete, self._request(self._persona, conversation), bill)
        if _FINISHED in written:
            self._rounds_left = 0
            return Round(text, None)
        return Round(text, transcript.USER_MARKER + written)
