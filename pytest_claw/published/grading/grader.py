"""Calls a checkout's grader on one trial's saved evidence."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_claw.errors import Outage
from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.grading.recording import waiting
from pytest_claw.published import library
from pytest_claw.published.declarations import Declaration
from pytest_claw.published.definition import PublishedTask
from pytest_claw.published.grading import confinement, parts, transcript
from pytest_claw.published.grading.env_snapshot import env_snapshot
from pytest_claw.published.grading.judge import PublishedJudge
from pytest_claw.published.grading.questions import Questions
from pytest_claw.runs.result import ItemResult
from pytest_claw.user_code import locating_errors

if TYPE_CHECKING:
    from pytest_claw.trial.grading import Grading

_TRACE_ID = {"trace_id": "claw"}


class PublishedGrader:
    def __init__(
        self,
        task: PublishedTask,
        declarations: Sequence[Declaration],
        verifiers: Mapping[str, Path],
        answers: Mapping[str, Path],
        questions: Questions,
    ) -> None:
        self.task = task
        self.questions = questions
        self._declarations = declarations
        self._verifiers = verifiers
        self._answers = answers
        self._models = library.models_of(task.checkout)
        file = task.folder.resolve() / "grader.py"
        self._class = library.grader_class(task.checkout, file)
        self._parameters = inspect.signature(self._class.grade).parameters
        with locating_errors(task.file):
            self.definition = self._models.TaskDefinition.model_validate(
                task.written | {"task_file": str(task.file.resolve())}
            )
        self.sources = library.helpers_of(task.checkout)
        namespaces = library.namespaces_of(self._class)
        for namespace in namespaces:
            confinement.confine(namespace)
        self.sources += (own := [Path(namespace["__file__"]) for namespace in namespaces])
        self.inherited = sorted({*own} - {file})
        """The other files that the grader's methods come from."""
        self._rubric_names = parts.rubric_names(self._class, namespaces)

    def grade(self, grading: "Grading", judge: PublishedJudge) -> tuple[Any, list[ItemResult]]:
        """Returns the checkout's DimensionScores, and a row for each part of the grading."""
        models, plan, trace = self._models, grading.plan, grading.raw_trace
        try:
            with closing(WorkspaceArchive(plan.starting_workspace())) as start:
                attached = {name: start.read_bytes(name) for name in self.task.attachments}
            with waiting():
                snapshot = env_snapshot(self.task, plan, self._verifiers, self._answers)
        except OSError as error:  # Those that the agent can cause are entries of the snapshot.
            raise Outage(f"The evidence for the grader could not be gathered: {error}") from error
        opening, events = transcript.opening_of(self.task, attached)
        system_tools = {tool.spec.name for tool in plan.loaded.system_tools}
        messages = transcript.messages_of(trace, opening)
        dispatches = transcript.dispatches_of(trace, self._declarations, system_tools)
        optional = {
            "media_events": [models.MediaLoad(**event, **_TRACE_ID) for event in events],
            "env_snapshot": snapshot,
        }
        with confinement.running_programs_in(grading.sandbox):
            scores = self._class().grade(
                [models.TraceMessage(message=message, **_TRACE_ID) for message in messages],
                [models.ToolDispatch(**dispatch, **_TRACE_ID) for dispatch in dispatches],
                self.definition,
                audit_data=transcript.audit_of(grading.raw_audit, self._declarations),
                judge=judge,
                **{name: value for name, value in optional.items() if name in self._parameters},
            )
        rows = [
            parts.judged(rubric, answer.score, answer.reasoning, self._rubric_names)
            for rubric, answer in judge.verdicts
        ]
        return scores, list(parts.numbered([*rows, *parts.verified(snapshot)]))

    def own_figures(self, scores: Any) -> dict[str, float]:
        """The score by the checkout's own formula, and the threshold that its code passes at."""
        threshold = inspect.signature(self._models.is_pass).parameters["threshold"].default
        return {"score": float(self._models.compute_task_score(scores)), "threshold": threshold}
