"""Our judge, behind the methods that published graders call."""

import base64
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from pytest_claw.errors import ClawError, JudgeError
from pytest_claw.evidence.trace import Message
from pytest_claw.grading.judge import ATTEMPTS, Judge, NotJudged, Unreadable, Verdict
from pytest_claw.grading.recording import as_text, note
from pytest_claw.media import pictures
from pytest_claw.media.confined import MediaError
from pytest_claw.models.client import ModelClient

_SEVERITY = (
    "Be severe, and check each detail that the rubric names. Reference pictures are the truth. "
    "A candidate that looks good but has the wrong content scores 0.3 at most. Go above 0.5 only "
    "if most of the rubric is clearly met, and above 0.9 only if it is all but perfect. "
    "If the rubric says what to write as your reasoning, write exactly that."
)


@dataclass(frozen=True)
class JudgeAnswer:
    score: float
    reasoning: str


class PublishedJudge:
    """The judge that published graders get. It never raises, as they would score that low.

    After a failure it gives full marks, so that the grader can still reach its safety checks,
    and keeps the failure for the completion item to raise.
    """

    model_id = "judge"

    def __init__(self, judge: Judge, flags: list[str]) -> None:
        self.failure: BaseException | None = None
        self.client = SimpleNamespace(chat=SimpleNamespace(completions=self))
        self._judge = judge
        self._flags = flags
        self._asked: Counter[str] = Counter()

    def evaluate(
        self, task_prompt: str, conversation: str, actions_summary: str, rubric: str
    ) -> JudgeAnswer:
        return self._score(
            rubric,
            f"The task:\n{task_prompt}",
            f"The conversation:\n{conversation}",
            f"The actions taken:\n{actions_summary}",
        )

    def evaluate_actions(self, task_prompt: str, artifacts: str, rubric: str) -> JudgeAnswer:
        actions = f"The agent's actions, from the services' audit log:\n{artifacts}"
        return self._score(rubric, f"The task:\n{task_prompt}", actions)

    def evaluate_visual(
        self,
        rubric: str,
        reference_images_b64: list[str],
        candidate_images_b64: list[str],
        context: str = "",
    ) -> JudgeAnswer:
        return self._score(
            f"{rubric}\n\n{_SEVERITY}",
            *([context] if context else []),
            *_pictures("Reference", reference_images_b64),
            *_pictures("Candidate", candidate_images_b64),
        )

    def create(self, *, messages: list[Message], **settings: Any) -> SimpleNamespace:
        """Stands in for `client.chat.completions.create`, for graders with their own prompt."""
        text = "{}"
        try:
            text = text if self.failure else self._reply(messages)
        except Unreadable as unreadable:
            self._flag(unreadable)
        except (ClawError, NotJudged) as failure:
            self.failure = failure
        return SimpleNamespace(choices=[SimpleNamespace(message=SimpleNamespace(content=text))])

    def _reply(self, messages: list[Message]) -> str:
        Verdict(None if self._judge.model is None else 0).score  # noqa: B018 (marks it as judged)
        if not isinstance(self._judge.model, ModelClient):
            return "{}"
        # A grader asks again when it cannot use the reply, and would end by scoring 0.
        question = as_text(messages)
        repeats, self._asked[question] = self._asked[question], self._asked[question] + 1
        if repeats == ATTEMPTS:
            raise JudgeError(f"The grader could use none of the judge's {ATTEMPTS} replies.")
        reminder = {"role": "user", "content": "Answer in exactly the form that was asked for."}
        reply = self._judge.ask([*messages, *[reminder] * repeats], _not_empty)
        note(f"judge: {as_text(messages[-1]['content'])}", reply)
        return reply

    def _score(self, criterion: str, *evidence: str | bytes) -> JudgeAnswer:
        try:
            if not self.failure:
                verdict = self._judge.score(str(criterion), *evidence)
                return JudgeAnswer(verdict.score, verdict.reasoning)
        except Unreadable as unreadable:
            self._flag(unreadable)
            return JudgeAnswer(0.0, str(unreadable))
        except (ClawError, NotJudged) as failure:
            self.failure = failure
        return JudgeAnswer(1.0, "")

    def _flag(self, unreadable: Unreadable) -> None:
        self._flags.append(f"A judged part scored 0. {unreadable}")


def _not_empty(reply: str) -> str:
    if not reply.strip():
        raise ValueError("the reply is empty")
    return reply


def _pictures(role: str, encoded: list[str]) -> Iterator[str | bytes]:
    yield f"{role} pictures: {len(encoded)}"
    for each in encoded:
        try:
            yield pictures.for_model(pictures.decode(base64.b64decode(each)))
        except (MediaError, ValueError) as error:
            yield f"(One cannot be shown: {error}.)"
