"""What came of a proxied request, in a form that the trial's journal can keep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pytest_claw.evidence.trace import StopReason, Usage
from pytest_claw.models.raw import RawResponse
from pytest_claw.models.replies.reply import ModelStop, SavedStop
from pytest_claw.models.wires.base import HistoryEntry, Json, Turn
from pytest_claw.serving.server import Response
from pytest_claw.trial.model_calls import settings_part
from pytest_claw.trial.playback import Parts, part

SETTINGS = """temperature top_p max_tokens max_completion_tokens max_output_tokens reasoning
reasoning_effort thinking output_config""".split()  # noqa: SIM905
"""The fields of a request that are recorded, since they can change a score."""


@dataclass(frozen=True)
class RequestOutcome:
    status: int
    content: str
    content_type: str
    turn: Turn | None = None
    stop: SavedStop | StopReason | None = None
    """How the trial ends if the agent gets no further."""
    usage: Usage = Usage()
    """That of all attempts."""

    @staticmethod
    def of(response: RawResponse) -> "RequestOutcome":
        turn = response.outcome if isinstance(response.outcome, Turn) else None
        content = response.content.decode(errors="replace")
        return RequestOutcome(response.status, content, response.content_type, turn)

    @staticmethod
    def error(status: int, message: str) -> "RequestOutcome":
        response = Response.error(status, message)
        return RequestOutcome(status, response.body.decode(), response.content_type)

    def with_ending(self, ending: ModelStop | StopReason | None, usage: Usage) -> "RequestOutcome":
        stop = SavedStop.of(ending) if isinstance(ending, ModelStop) else ending
        return replace(self, stop=stop, usage=usage)

    @property
    def ending(self) -> ModelStop | StopReason | None:
        return self.stop.restored() if isinstance(self.stop, SavedStop) else self.stop

    @property
    def response(self) -> Response:
        return Response(self.status, self.content.encode(), self.content_type)


def parts_of(body: Json, history: Sequence[HistoryEntry], is_mapped: bool) -> Parts:
    """What must be the same for a saved outcome to answer a request. Session ids need not be."""
    names = [*SETTINGS, "tools", *["model"] * is_mapped]
    settings = {name: body[name] for name in names if name in body}
    return [settings_part(settings), *(part(entry.role, entry.text) for entry in history)]
