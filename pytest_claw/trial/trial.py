"""One trial from start to saved result. Every agent, sandbox and task format takes this path."""

import copy
import errno
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial

from pytest_claw.errors import ClawError, NoModel, Outage
from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.grading.items import Argument
from pytest_claw.grading.time_limits import Blocked, unless_blocked
from pytest_claw.models.keys import redact
from pytest_claw.runs.result import TrialResult
from pytest_claw.trial.cut_short import standing_violation
from pytest_claw.trial.execution import execute
from pytest_claw.trial.grading import Grading, describe_work
from pytest_claw.trial.own_state import OwnState
from pytest_claw.trial.plan import TrialPlan
from pytest_claw.trial.runtime import Agent


class Trial:
    """Call `work`, then `grade` and `grade_again` until `result` is set. None of them raises."""

    def __init__(self, plan: TrialPlan, own_state: OwnState) -> None:
        self.plan = plan
        self.grading: Grading | None = None
        self.result: TrialResult | None = None
        self.wants_quiet = False
        """True after a time limit in grading was reached: other trials may have been the cause."""
        self._own_state = own_state
        self._evidence = TraceRecord(), AuditLog([], {})
        self._suspected: TrialResult | None = None
        self._changed_before_outage: dict[str, str] = {}
        self._was_alone = False
        self._resources = ExitStack()
        self._abandoned = False
        self._just_ended = False
        self._saving = threading.Lock()

    def work(self, agent: Agent | None) -> None:
        """Runs the agent, unless its evidence is already saved. A regrade has no agent."""
        with self._erroring():
            evidence = self.plan.folder.evidence()
            can_grade = evidence and self._own_state.load() and not evidence[0].outage
            if agent is not None and not can_grade:
                if evidence:
                    self.plan.folder.discard_evidence()
                evidence = self._execute(agent)
            if evidence is None:
                raise Outage("There is no saved evidence to grade. Run it with --claw-resume.")
            self._evidence = evidence
            self._start_grading()

    def grade(self, arguments: Mapping[str, Argument]) -> None:
        """Sets `result`, unless it must be found out whose doing something was."""
        grading, result = self.grading, None
        assert grading is not None
        self._just_ended = False
        with self._erroring():
            with suppress(Blocked):
                result = unless_blocked(partial(grading.run, arguments))
            if result is None or (grading.timed_out and not self._was_alone):
                self.wants_quiet = True
                return
            if self._evidence[0].outage:
                result = self._if_violation(result)
            if result:
                self._own_state.save(result.items)
                self._save(result)

    def grade_again(self, arguments: Callable[[], Mapping[str, Argument]]) -> None:
        """Grades with new sandboxes and fixtures. Call it on the main thread."""
        self._was_alone |= self.wants_quiet
        self.wants_quiet = False
        with self._erroring():
            self._start_grading()
            self.grade(arguments())

    @property
    def saved_trace(self) -> TraceRecord | None:
        """The trace as it was read from the run folder, which one with an outage may not be."""
        trace = self._evidence[0]
        return None if trace.outage else trace

    def abandon(self) -> None:
        """Saves nothing from now on: what an interruption does to a trial is no verdict."""
        with self._saving:
            self._abandoned = True
            # Ctrl-C also reaches the subprocesses of a user's agent, and may be why it has ended.
            if self._just_ended and self.plan.model is None:
                self.plan.folder.discard_evidence()

    def close(self) -> None:
        self._resources.close()

    def _execute(self, agent: Agent) -> tuple[TraceRecord, AuditLog] | None:
        self._own_state.start_over()
        with self._resources:
            trace, audit = execute(self.plan, agent, self._resources)
            if trace.outage:
                return trace, audit
            self._save_evidence(trace, audit)
        return self.plan.folder.evidence()

    def _start_grading(self) -> None:
        plan = self.plan
        (trace, audit), workspace = self._evidence, plan.folder.snapshot
        if self._suspected:
            trace, workspace = TraceRecord(outage=trace.outage), plan.starting_workspace()
            untouched = copy.deepcopy({**plan.loaded.initial_states(), **audit.initial})
            audit = AuditLog([], untouched, initial=audit.initial)
        self.grading = Grading(plan, trace, audit, self._resources, self._own_state, workspace)

    def _if_violation(self, result: TrialResult) -> TrialResult | None:
        """Raises the outage unless a violation stands. None asks to grade an idle agent first."""
        if self._suspected:
            standing = standing_violation(self._suspected, idle=result)
        elif (standing := standing_violation(result, idle=None)) and not self._own_state.is_used:
            self._suspected = result
            return None
        if not standing:
            self._changed_before_outage = (self._suspected or result).changed
            if not self.plan.folder.evidence():
                self.plan.folder.snapshot.unlink(missing_ok=True)
            raise Outage(self._evidence[0].outage)
        self._save_evidence(*self._evidence)
        self._just_ended = False
        return standing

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
            if reason == str(NoModel()):  # By its text, since a trace keeps no more of an outage.
                if self.plan.is_asked_for:
                    self.plan.control.stop(reason)
                else:
                    work = replace(work, status="skipped")
            changed = self._changed_before_outage
            self._save(replace(work, reason=redact(reason), stop_reason=None, changed=changed))

    def _save_evidence(self, trace: TraceRecord, audit: AuditLog) -> None:
        with self._saving:
            if not self._abandoned:
                self.plan.folder.save_evidence(trace, audit)
                self._just_ended = True

    def _save(self, result: TrialResult) -> None:
        self.result = result = (
            result.as_replayed() if self.plan.manifest.settings.replay else result
        )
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
