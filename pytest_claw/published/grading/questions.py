"""Puts a published grader's questions to our judge, in the checkout's words or in our own."""

import base64
import re
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from pytest_claw.evidence.trace import Message
from pytest_claw.grading.judge import Judge, JudgePrompt, Verdict
from pytest_claw.grading.verdicts import parse_verdict
from pytest_claw.media import pictures
from pytest_claw.media.confined import MediaError

_LEADING_SCORE = re.compile(
    r'(?s)\s*(?:```(?:json)?\s*)?\{\s*"score"\s*:\s*(0(?:\.\d+)?|1(?:\.0+)?)\s*,'
    r'\s*"reasoning"\s*:\s*"(.*)"\s*\}[\s`]*'
)
_SEVERITY = (
    "Be severe, and check each detail that the rubric names. Reference pictures are the truth. "
    "A candidate that looks good but has the wrong content scores 0.3 at most. Go above 0.5 only "
    "if most of the rubric is clearly met, and above 0.9 only if it is all but perfect. "
    "If the rubric says what to write as your reasoning, write exactly that."
)
_HEADINGS = {
    "evaluate": ("The task", "The conversation", "The actions taken"),
    "evaluate_actions": ("The task", "The agent's actions, from the services' audit log"),
}


class Questions(Protocol):
    def about_text(self, judge: Judge, method: str, rubric: str, *texts: str) -> Verdict: ...

    def about_pictures(
        self, judge: Judge, rubric: str, references: list[str], candidates: list[str], context: str
    ) -> Verdict: ...


class CheckoutQuestions:
    """`request` is from `prompts.judge_requests`."""

    def __init__(self, request: Callable[..., list[Message]]) -> None:
        self._request = request

    def about_text(self, judge: Judge, method: str, rubric: str, *texts: str) -> Verdict:
        prompt = JudgePrompt(lambda *pieces: self._request(method, *texts, rubric), _parse)
        return Verdict(*judge.rate(rubric, *texts, prompt=prompt))

    def about_pictures(
        self, judge: Judge, rubric: str, references: list[str], candidates: list[str], context: str
    ) -> Verdict:
        groups = [
            [each for each in _decoded(group) if isinstance(each, bytes)]
            for group in (references, candidates)
        ]

        def request(criterion: str, pieces: list[str | bytes]) -> list[Message]:
            # The checkout calls every picture a PNG, so ours are put in afterwards.
            blanks = ([""] * len(group) for group in groups)
            messages = self._request("evaluate_visual", rubric, *blanks, context)
            places = (part["image_url"] for part in _parts(messages) if "image_url" in part)
            shown = (piece for piece in pieces if isinstance(piece, bytes))
            for place, picture in zip(places, shown, strict=True):
                place["url"] = pictures.data_url(picture)
            return messages

        evidence = (context, *groups[0], *groups[1])
        return Verdict(*judge.rate(rubric, *evidence, prompt=JudgePrompt(request, _parse)))


class OwnQuestions:
    """For continuing a run that was made with pytest-claw's own prompts, as those of 0.2 were."""

    def about_text(self, judge: Judge, method: str, rubric: str, *texts: str) -> Verdict:
        headed = zip(_HEADINGS[method], texts, strict=True)
        return judge.score(rubric, *(f"{heading}:\n{text}" for heading, text in headed))

    def about_pictures(
        self, judge: Judge, rubric: str, references: list[str], candidates: list[str], context: str
    ) -> Verdict:
        return judge.score(
            f"{rubric}\n\n{_SEVERITY}",
            *([context] if context else []),
            *(f"Reference pictures: {len(references)}", *_decoded(references)),
            *(f"Candidate pictures: {len(candidates)}", *_decoded(candidates)),
        )


def _parse(reply: str, evidence: str) -> tuple[float, str]:
    """Also takes the asked-for form with stray quotes in its reasoning, as the harness does."""
    try:
        return parse_verdict(reply, evidence)
    except ValueError:
        match = _LEADING_SCORE.fullmatch(reply)
        if not match or '"score"' in match[2]:
            raise
        return float(match[1]), match[2]


def _parts(messages: list[Message]) -> Iterator[dict[str, Any]]:
    for message in messages:
        yield from message["content"] if isinstance(message["content"], list) else ()


def _decoded(encoded: list[str]) -> Iterator[str | bytes]:
    for each in encoded:
        try:
            yield pictures.for_model(pictures.decode(base64.b64decode(each)))
        except (MediaError, ValueError) as error:
            yield f"(One cannot be shown: {error}.)"
