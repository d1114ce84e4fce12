"""Rubric helpers for dialogue tasks: what came out, and how well the agent asked."""

import re
from bisect import bisect_left
from functools import cached_property
from typing import Any

from pytest_claw.errors import TaskError
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.grading.judge import Judge, NotJudged, Verdict
from pytest_claw.grading.recording import current, note, unscorable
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
_GAVE = """\
The user told the assistant these facts:{facts}

A fact counts if the user gave its substance, the figure or choice that an answer would depend on, \
in any words or language, or plainly confirmed it when asked. Only the "user" fields are the \
user's words: what the assistant guessed, assumed or says that it was told does not count. The \
score is the share of the facts that count."""


class Dialogue:
    def __init__(
        self, task: Task, trace: TraceRecord, judge: Judge, metrics: dict[str, Any]
    ) -> None:
        if task.user is None:
            raise unscorable(TaskError("`dialogue` needs a `user:` section in task.yaml."))
        self._prompt, self._user, self._has_turns = task.prompt, task.user, bool(task.then)
        self._trace = trace
        self._judge = judge
        self._metrics = metrics
        self._shares: dict[tuple[str, int], float | None] = {}

    @property
    def revealed(self) -> list[str]:
        """The facts that the user gave away, in the task's order."""
        facts = self._revealed()
        note("dialogue.revealed", facts)
        return facts

    @property
    def conclusion(self) -> str:
        """Everything that the agent said after the user gave the last new fact."""
        facts, rounds = self._revealed(), self._trace.rounds
        informed = bisect_left(range(len(rounds)), True, key=lambda count: self._gave(facts, count))
        said = [exchange.question for exchange in rounds[informed:]]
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
        """Judged: did each turn bring the conversation closer to what the user wanted?"""
        return self._judged("trajectory", _TRAJECTORY)

    def question_precision(self) -> Verdict:
        """The mean of clarification and trajectory. `claw analyze` correlates it with Pass^k."""
        first, second = self.clarification(), self.trajectory()
        second.used = True
        try:
            mean = (first.score + second.score) / 2
        except NotJudged:
            return Verdict(None)
        self._metrics["question_precision"] = mean
        return Verdict(mean, f"Clarification: {first.reasoning}\nTrajectory: {second.reasoning}")

    def _revealed(self) -> list[str]:
        return [fact for fact in self._user.facts if self._gave([fact], len(self._trace.rounds))]

    def _gave(self, facts: list[str], count: int) -> bool:
        """Whether the user gave all of `facts` in the first `count` rounds."""
        rounds = [exchange for exchange in self._trace.rounds[:count] if exchange.reply]
        # A scripted user's `revealed` tags are exact, while a model's are not, so a judge reads a
        # model's replies. A fixed judge cannot read, so it uses the tags too.
        if not self._trace.user_usage.calls or isinstance(self._judge.model, float):
            told = {self._user.facts[index] for exchange in rounds for index in exchange.revealed}
            return told.issuperset(facts)
        said = "\n".join(exchange.reply or "" for exchange in rounds)
        open_facts = [fact for fact in facts if not _quotes(said, fact)]
        if not open_facts or not rounds:
            return not open_facts
        criterion = _GAVE.format(facts="".join(f"\n- {fact}" for fact in open_facts))
        key = criterion, len(rounds)
        current().judged = True
        if key not in self._shares:
            # As JSON, so that the agent cannot write a turn of the user's into its own.
            turns = [{"assistant": each.question, "user": each.reply} for each in rounds]
            self._shares[key] = self._judge.rate(criterion, turns)[0]
        if (share := self._shares[key]) is None:
            raise NotJudged
        return (1 - share) * len(open_facts) <= 0.5

    @cached_property
    def _transcript(self) -> str:
        if self._has_turns:
            said = (
                f"USER: {e.text.strip()}\n\nASSISTANT: {e.answer}" for e in self._trace.exchanges
            )
            return "\n\n".join(said)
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


def _quotes(text: str, fact: str) -> bool:
    """Whether `text` has `fact` in whole words and numbers: `of 5` is not in `of 5,000`."""
    whole = rf"(?<![a-z0-9-])(?<!\d[.,]){re.escape(fact.strip())}(?![a-z0-9]|[.,]\d)"
    return bool(re.search(whole, text, re.IGNORECASE))
