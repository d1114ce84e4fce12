"""Rubric helpers for dialogue tasks: what came out, and how well the agent asked."""

from functools import cached_property
from typing import Any

from pytest_claw.errors import TaskError
from pytest_claw.evidence.trace import Trace
from pytest_claw.grading.judge import Judge, NotJudged, Verdict
from pytest_claw.grading.recording import fault, note
from pytest_claw.task.definition import Task

_CLARIFICATION = """\
The assistant's questions were well aimed: they went after what the user had not said and the \
answer depended on, each was specific and easy to answer, and none was idle or asked for something \
already given. A long checklist that happens to cover the facts earns at most half. Judge only the \
questions, not the final answer."""
_TRAJECTORY = """\
The conversation moved toward the user's real intent: the assistant asked before it committed to \
an answer, built each turn on what it had just learnt, corrected the user's mistaken assumptions, \
did not repeat itself, and stopped asking once it knew enough."""


class Dialogue:
    def __init__(self, task: Task, trace: Trace, judge: Judge, metrics: dict[str, Any]) -> None:
        if task.user is None:
            raise fault(TaskError("`dialogue` needs a `user:` section in task.yaml."))
        self._prompt, self._user = task.prompt, task.user
        self._trace = trace
        self._judge = judge
        self._metrics = metrics

    @property
    def revealed(self) -> list[str]:
        """The facts that the user gave away, in the task's order."""
        told = {index for exchange in self._trace.rounds for index in exchange.revealed}
        facts = [fact for index, fact in enumerate(self._user.facts) if index in told]
        note("dialogue.revealed", facts)
        return facts

    @property
    def conclusion(self) -> str:
        """All that the agent said after the last new fact, and not just its goodbye."""
        told: set[int] = set()
        said: list[str] = []
        for exchange in self._trace.rounds:
            said = [] if set(exchange.revealed) - told else [*said, exchange.question]
            told.update(exchange.revealed)
        text = "\n\n".join(dict.fromkeys([*said, self._trace.answer])).strip()
        note("dialogue.conclusion", text)
        return text

    @property
    def transcript(self) -> str:
        note("dialogue.transcript", self._transcript)
        return self._transcript

    def clarification(self) -> Verdict:
        """Judged: did the agent ask the right questions?"""
        return self._judged("clarification", _CLARIFICATION)

    def trajectory(self) -> Verdict:
        """Judged: did the conversation get somewhere, turn by turn?"""
        return self._judged("trajectory", _TRAJECTORY)

    def question_precision(self) -> Verdict:
        """The mean of the two, which `claw analyze` correlates with Pass^k."""
        first, second = self.clarification(), self.trajectory()
        second.used = True
        try:
            mean = (first.score + second.score) / 2
        except NotJudged:
            return Verdict(None)
        self._metrics["question_precision"] = mean
        return Verdict(mean, f"Clarification: {first.reasoning}\nTrajectory: {second.reasoning}")

    @cached_property
    def _transcript(self) -> str:
        rounds, answer = self._trace.rounds, self._trace.answer
        lines = [f"USER: {self._prompt.strip()}"]
        for exchange in rounds:
            lines.append(f"ASSISTANT: {exchange.question}")
            lines += [f"USER: {exchange.reply}"] * (exchange.reply is not None)
        if not rounds or rounds[-1].question != answer:
            lines.append(f"ASSISTANT: {answer}")
        return "\n\n".join(lines)

    def _judged(self, name: str, criterion: str) -> Verdict:
        if not any(exchange.reply for exchange in self._trace.rounds):
            verdict = Verdict(0.0, "The agent asked the user nothing.")
        else:
            facts = "".join(f"\n- {fact}" for fact in self._user.facts)
            background = f"The user's real intent: {self._user.intent}\nUnsaid at first:{facts}"
            verdict = self._judge.score(f"{criterion}\n\n{background}", self.transcript)
        if self._judge.model is not None:
            self._metrics[name], verdict.used = verdict.score, False
        return verdict
