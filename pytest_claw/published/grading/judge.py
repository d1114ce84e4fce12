"""Our judge, behind the methods that published graders call."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

from pytest_claw.errors import ClawError, JudgeError
from pytest_claw.evidence.trace import Message
from pytest_claw.grading.judge import ATTEMPTS, Judge, NotJudged, Unreadable, Verdict
from pytest_claw.grading.recording import as_text, note
from pytest_claw.models.client import ModelClient
from pytest_claw.published.grading.questions import Questions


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

    def __init__(self, judge: Judge, questions: Questions, flags: list[str]) -> None:
        self.failure: BaseException | None = None
        self.client = SimpleNamespace(chat=SimpleNamespace(completions=self))
        self.verdicts: list[tuple[str, JudgeAnswer]] = []
        """Each rubric that was judged, with its answer."""
        self._judge = judge
        self._questions = questions
        self._flags = flags
        self._asked: Counter[str] = Counter()

    def evaluate(
        self, task_prompt: str, conversation: str, actions_summary: str, rubric: str
    ) -> JudgeAnswer:
        texts = (task_prompt, conversation, actions_summary)
        return self._about_text("evaluate", rubric, texts)

    def evaluate_actions(self, task_prompt: str, artifacts: str, rubric: str) -> JudgeAnswer:
        return self._about_text("evaluate_actions", rubric, (task_prompt, artifacts))

    def evaluate_visual(
        self,
        rubric: str,
        reference_images_b64: list[str],
        candidate_images_b64: list[str],
        context: str = "",
    ) -> JudgeAnswer:
        shown = (reference_images_b64, candidate_images_b64, context)
        ask = partial(self._questions.about_pictures, self._judge, str(rubric), *shown)
        return self._score(str(rubric), ask)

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

    def _about_text(self, method: str, rubric: object, texts: tuple[object, ...]) -> JudgeAnswer:
        ask = partial(self._questions.about_text, self._judge, method, *map(str, (rubric, *texts)))
        return self._score(str(rubric), ask)

    def _score(self, rubric: str, ask: Callable[[], Verdict]) -> JudgeAnswer:
        answer = JudgeAnswer(1.0, "")
        try:
            if not self.failure:
                verdict = ask()
                answer = JudgeAnswer(verdict.score, verdict.reasoning)
        except Unreadable as unreadable:
            self._flag(unreadable)
            answer = JudgeAnswer(0.0, str(unreadable))
        except (ClawError, NotJudged) as failure:
            self.failure = failure
        self.verdicts.append((rubric, answer))
        return answer

    def _flag(self, unreadable: Unreadable) -> None:
        self._flags.append(f"A judged part scored 0. {unreadable}")


def _not_empty(reply: str) -> str:
    if not reply.strip():
        raise ValueError("the reply is empty")
    return reply
