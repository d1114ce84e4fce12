"""Calls a checkout's grader on one trial's saved evidence."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_claw.errors import Outage
from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.published import confinement, library, transcript
from pytest_claw.published.declarations import Declaration
from pytest_claw.published.definition import PublishedTask
from pytest_claw.published.env_snapshot import env_snapshot
from pytest_claw.published.judge import PublishedJudge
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
    ) -> None:
        self.task = task
        self._declarations = declarations
        self._verifiers = verifiers
        self._answers = answers
        self._models = library.models_of(task.checkout)
        self._class = library.grader_class(task.checkout, task.folder.resolve() / "grader.py")
        self._parameters = inspect.signature(self._class.grade).parameters
        with locating_errors(task.file):
            self._definition = self._models.TaskDefinition.model_validate(
                task.written | {"task_file": str(task.file.resolve())}
            )
        self.sources = library.helpers_of(task.checkout)
        for namespace in library.namespaces_of(self._class):
            confinement.confine(namespace)
            self.sources.append(Path(namespace["__file__"]))

    def grade(self, grading: "Grading", judge: PublishedJudge) -> Any:
        """Returns the checkout's DimensionScores."""
        models, plan, trace = self._models, grading.plan, grading.raw_trace
        try:
            with closing(WorkspaceArchive(plan.starting_workspace())) as start:
                opening, events = transcript.opening_of(self.task, start)
            snapshot = env_snapshot(self.task, plan, self._verifiers, self._answers)
        except OSError as error:  # Those that the agent can cause are entries of the snapshot.
            raise Outage(f"The evidence for the grader could not be gathered: {error}") from error
        system_tools = {tool.spec.name for tool in plan.loaded.system_tools}
        messages = transcript.messages_of(trace, opening)
        dispatches = transcript.dispatches_of(trace, self._declarations, system_tools)
        optional = {
            "media_events": [models.MediaLoad(**event, **_TRACE_ID) for event in events],
            "env_snapshot": snapshot,
        }
        with confinement.running_programs_in(grading.sandbox):
            return self._class().grade(
                [models.TraceMessage(message=message, **_TRACE_ID) for message in messages],
                [models.ToolDispatch(**dispatch, **_TRACE_ID) for dispatch in dispatches],
                self._definition,
                audit_data=transcript.audit_of(grading.raw_audit, self._declarations),
                judge=judge,
                **{name: value for name, value in optional.items() if name in self._parameters},
            )

    def task_score(self, scores: Any) -> float:
        """By the checkout's own formula."""
        return float(self._models.compute_task_score(scores))
