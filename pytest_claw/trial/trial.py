"""One trial from start to saved result. Every agent, sandbox and task format takes this path."""

import errno
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from pytest_claw.errors import ClawError, Outage
from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.grading.items import Argument
from pytest_claw.models.keys import redact
from pytest_claw.runs.result import TrialResult
from pytest_claw.trial.execution import execute
from pytest_claw.trial.grading import Grading, describe_work
from pytest_claw.trial.plan import TrialPlan
from pytest_claw.trial.runtime import Agent


class Trial:
    """Call `work`, then `grade` if `grading` is set. Neither raises: see `result`."""

    def __init__(self, plan: TrialPlan) -> None:
        self.plan = plan
        self.grading: Grading | None = None
        self.result: TrialResult | None = None
        self._resources = ExitStack()
        self._abandoned = False
        self._just_ended = False
        self._saving = threading.Lock()

    def work(self, agent: Agent | None) -> None:
        """Runs the agent, unless its evidence is already saved. A regrade has no agent."""
        folder = self.plan.folder
        with self._erroring():
            evidence = folder.evidence()
            if evidence is None and agent is not None:
                with self._resources:
                    self._save_evidence(*execute(self.plan, agent, self._resources))
                evidence = folder.evidence()
            if evidence is None:
                raise Outage("There is no saved evidence to grade. Run it with --claw-resume.")
            self.grading = Grading(self.plan, *evidence, self._resources)

    def grade(self, arguments: Mapping[str, Argument]) -> None:
        assert self.grading is not None
        self._just_ended = False
        with self._erroring():
            self._save(self.grading.run(arguments))

    def abandon(self) -> None:
        """Saves nothing from now on: what an interruption does to a trial is no verdict."""
        with self._saving:
            self._abandoned = True
            # Ctrl-C also reaches the subprocesses of a user's agent, and may be why it has ended.
            if self._just_ended and self.plan.model is None:
                self.plan.folder.discard_evidence()

    def close(self) -> None:
        self._resources.close()

    @contextmanager
    def _erroring(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            known = isinstance(error, ClawError | OSError)
            reason = str(error) if known else f"A bug in pytest-claw:\n{traceback.format_exc()}"
            if isinstance(error, OSError):
                self._stop_if_disk_is_full(error)
            work = describe_work(self.plan, self.plan.folder.unfinished() or TraceRecord())
            self._save(replace(work, reason=redact(reason), stop_reason=None))

    def _save_evidence(self, trace: TraceRecord, audit: AuditLog) -> None:
        with self._saving:
            if not self._abandoned:
                self.plan.folder.save_evidence(trace, audit)
                self._just_ended = True

    def _save(self, result: TrialResult) -> None:
        self.result = result
        if self._abandoned:
            return
        try:
            self.plan.folder.save_result(result)
        except OSError as error:
            self._stop_if_disk_is_full(error)
            reason = f"The result could not be saved: {error}"
            self.result = TrialResult(*result.key, status="errored", reason=reason)

    def _stop_if_disk_is_full(self, error: OSError) -> None:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS):
            self.plan.control.stop(f"{self.plan.run.path} cannot be written: {error.strerror}.")
