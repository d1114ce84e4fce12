"""Runs any agent up to its deadline, and says how it ended."""

import contextvars
import threading
import traceback
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from types import FrameType

from pytest_claw.blame import Blame, blame_for_raising
from pytest_claw.errors import Outage, ProviderError
from pytest_claw.evidence.events import (
    AgentEnded,
    AnswerGiven,
    DoubtRaised,
    HistoryGiven,
    MessageAdded,
)
from pytest_claw.models.keys import redact
from pytest_claw.models.replies.markup import split_reasoning
from pytest_claw.models.replies.reply import ModelStop
from pytest_claw.stopwatch import SAMPLE_SECONDS
from pytest_claw.trial.client_errors import blame_for_crash
from pytest_claw.trial.doubts import doubts_about, is_in_model_client, memory_kills
from pytest_claw.trial.runtime import Agent, Stopped, TrialRuntime

# Lets a command that the deadline killed return its output before the evidence is sealed.
GRACE_SECONDS = 1.0
_OWN_CLIENT = "The time ran out in a call of the agent's own model client. Use env.serve()."


def run_agent(agent: Agent, runtime: TrialRuntime, *, debugging: bool = False) -> AgentEnded:
    """An outage is left in `runtime.outage`; whatever else happens is the agent's doing."""
    if runtime.task.history:
        runtime.record(HistoryGiven(runtime.task.history))
    runtime.turns.begin_first()
    runtime.record(MessageAdded({"role": "user", "content": runtime.task.prompt}))
    kills = memory_kills()
    try:
        ended = _attempt(agent, runtime) if debugging else _attempt_until_deadline(agent, runtime)
        runtime.record(*map(DoubtRaised, doubts_about(ended, runtime, kills)))
    finally:
        # After Ctrl-C too, or the agent would answer its killed command with a model call.
        seconds = runtime.revoke()
    return replace(AgentEnded(runtime.halted) if runtime.halted else ended, seconds=seconds)


def _attempt_until_deadline(agent: Agent, runtime: TrialRuntime) -> AgentEnded:
    """A thread cannot be killed, so one that overruns is left behind with its access revoked."""
    ended: Future[AgentEnded] = Future()
    # Trials that share their process are all on other threads.
    alone = threading.current_thread() is threading.main_thread()

    def attempt() -> None:
        try:
            ended.set_result(_attempt(agent, runtime, alone))
        except Exception as error:
            ended.set_exception(error)

    thread = threading.Thread(target=contextvars.copy_context().run, args=[attempt], daemon=True)
    thread.start()
    deadline = runtime.clock.limit
    while runtime.clock.used() < deadline + GRACE_SECONDS:
        if wait([ended], SAMPLE_SECONDS).done:
            return ended.result()
        if runtime.halted or runtime.outage or runtime.control.stop_reason:
            deadline = min(deadline, runtime.clock.used())
    runtime.proxy.blame()
    with suppress(Stopped, Outage):
        runtime.check()  # If the run was stopped, the agent has not had its full time.
    if not (runtime.halted or runtime.clock.wall) and is_in_model_client(thread):
        runtime.record(DoubtRaised(_OWN_CLIENT))
    runtime.halt("time_limit")
    return AgentEnded("time_limit")


def _attempt(agent: Agent, runtime: TrialRuntime, alone: bool = True) -> AgentEnded:
    runtime.clock.start(alone=alone)
    ended = AgentEnded("finished")
    try:
        record_answer(agent(runtime), runtime)
    except BaseException as error:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if isinstance(error, KeyboardInterrupt) and on_main_thread:
            raise
        runtime.proxy.drain()  # What the proxy knows of a failed request comes first.
        return _ending_of(error, runtime)
    runtime.proxy.drain()
    return ended


def record_answer(answer: str, runtime: TrialRuntime) -> None:
    """Without a model's replies in the conversation, the answer is added to it."""
    if runtime.proxy.requests:
        answer = split_reasoning(answer)[1]  # The agent got its model's reply as it came.
    runtime.record(AnswerGiven(answer))
    trace = runtime.trace
    if answer and not trace.turns and trace.messages[-1].get("content") != answer:
        runtime.record(MessageAdded({"role": "assistant", "content": answer}))


def _ending_of(error: BaseException, runtime: TrialRuntime) -> AgentEnded:
    """Task groups and frameworks wrap what is raised, which must not hide an outage or a limit."""
    causes = [error]
    for cause in causes:
        inner = cause.exceptions if isinstance(cause, BaseExceptionGroup) else [_cause_of(cause)]
        causes += [each for each in inner if each is not None and each not in causes]
    if outage := next((cause for cause in causes if isinstance(cause, Outage)), None):
        runtime.outage = runtime.outage or outage
        return AgentEnded("finished")
    if stopped := next((cause for cause in causes if isinstance(cause, Stopped)), None):
        if isinstance(stopped.__cause__, ModelStop):
            runtime.note_model_stop(stopped.__cause__)
        return AgentEnded(stopped.reason, stopped.traceback)
    if runtime.clock.left() <= 0:
        return AgentEnded("time_limit")  # It crashed because its tools were gone.
    report = redact(_traceback_from_agent(error))
    with suppress(Outage):
        runtime.settle(_blame_for_bug(error, runtime), Outage(f"pytest-claw failed:\n{report}"))
        # Once it is halted, it is our proxy that refuses its client.
        if not runtime.halted:
            _settle_client_errors(causes, runtime)
    return AgentEnded("crashed", report)


def _blame_for_bug(error: BaseException, runtime: TrialRuntime) -> Blame:
    """Our own loops never crash on purpose. A user's function may, also by misusing `env`."""
    if not runtime.runs_users_code:
        return blame_for_raising(error)
    *_, (innermost, _line) = traceback.walk_tb(error.__traceback__)
    is_our_mistake = _is_ours(innermost) and blame_for_raising(error) is Blame.OTHER
    return Blame.OTHER if is_our_mistake else Blame.AGENT


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("pytest_claw.")


def _cause_of(error: BaseException) -> BaseException | None:
    return error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _settle_client_errors(causes: list[BaseException], runtime: TrialRuntime) -> None:
    """Gives no score where the agent's own model client met an outage."""
    statuses = [call.status for call in runtime.trace.tool_calls]
    blames = [(blame_for_crash(cause, statuses), cause) for cause in causes]
    for wanted in (Blame.OTHER, Blame.UNKNOWN):
        if cause := next((each for blame, each in blames if blame is wanted), None):
            said = redact(" ".join(f"{type(cause).__name__}: {cause}".split()))[:400]
            runtime.settle(wanted, ProviderError(f"A request of the agent's own failed ({said})."))
            return


def _traceback_from_agent(error: BaseException) -> str:
    """Leaves out our own frames above the agent's."""
    frames = error.__traceback__
    while frames and _is_ours(frames.tb_frame):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames or error.__traceback__))
