"""Runs any agent up to its deadline, and says how it ended."""

import contextvars
import inspect
import threading
import traceback
from collections.abc import Awaitable
from contextlib import ExitStack, closing, suppress
from typing import Any

from pytest_claw.agents.env import Agent, Env
from pytest_claw.errors import Outage
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.models.keys import redact
from pytest_claw.trial.runtime import Stopped, TrialRuntime

# Lets a command that the deadline killed return its output before the evidence is sealed.
GRACE_SECONDS = 1.0
_LOOK_SECONDS = 0.25


def run_agent(agent: Agent, env: Env, *, debugging: bool = False) -> TraceRecord:
    """An outage is left in `env.runtime.outage`; whatever else happens is the agent's doing."""
    runtime = env.runtime
    runtime.record({"role": "user", "content": env.prompt})
    with closing(env), ExitStack() as ending:
        # After Ctrl-C too, or the agent would answer its killed command with a model call.
        ending.callback(runtime.revoke)
        if debugging:
            _attempt(agent, env)
        elif not _ends_in_time(agent, env):
            if env.proxy:
                env.proxy.blame()
            with suppress(Stopped, Outage):
                runtime.check()  # If the run was stopped, the agent has not had its full time.
            runtime.halt("time_limit")
        trace = runtime.revoke()
    if runtime.halted:
        trace.stop_reason, trace.traceback = runtime.halted, None
    if runtime.model and not trace.turns:
        trace.parameters = {"agent": {}} | trace.parameters  # It may have a client of its own.
    return trace


def _ends_in_time(agent: Agent, env: Env) -> bool:
    """A thread cannot be killed, so one that overruns is left behind with a revoked env."""
    runtime, context = env.runtime, contextvars.copy_context()
    thread = threading.Thread(target=context.run, args=(_attempt, agent, env), daemon=True)
    thread.start()
    deadline = runtime.clock.limit
    while thread.is_alive() and runtime.clock.used() < deadline + GRACE_SECONDS:
        thread.join(_LOOK_SECONDS)
        if runtime.halted or runtime.outage or runtime.control.stop_reason:
            deadline = min(deadline, runtime.clock.used())
    return not thread.is_alive()


def _attempt(agent: Agent, env: Env) -> None:
    runtime, trace = env.runtime, env.runtime.trace
    try:
        with runtime.watching():
            answer = agent(env)
            if inspect.isawaitable(answer):
                answer = _await(answer, env)
        trace.answer = "" if answer is None else str(answer)
    except BaseException as error:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if isinstance(error, KeyboardInterrupt) and on_main_thread:
            raise
        _blame(runtime, error)
    else:
        if trace.answer and not trace.turns and trace.messages[-1].get("content") != trace.answer:
            runtime.record({"role": "assistant", "content": trace.answer})
    if env.proxy:
        env.proxy.drain()


def _blame(runtime: TrialRuntime, error: BaseException) -> None:
    """Task groups and frameworks wrap what is raised, which must not hide an outage or a limit."""
    causes = [error]
    for cause in causes:
        inner = cause.exceptions if isinstance(cause, BaseExceptionGroup) else [cause.__cause__]
        causes += [each for each in inner if each is not None and each not in causes]
    if outage := next((cause for cause in causes if isinstance(cause, Outage)), None):
        runtime.outage = runtime.outage or outage
    elif stopped := next((cause for cause in causes if isinstance(cause, Stopped)), None):
        runtime.trace.stop_reason = stopped.reason
    elif runtime.clock.left() <= 0:
        runtime.trace.stop_reason = "time_limit"  # Its tools were gone, and so it fell over.
    else:
        runtime.trace.stop_reason = "crashed"
        frames = error.__traceback__ and error.__traceback__.tb_next
        lines = traceback.format_exception(type(error), error, frames)
        runtime.trace.traceback = redact("".join(lines))


def _await(answer: Awaitable[Any], env: Env) -> Any:
    import asyncio

    async def wait() -> Any:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(answer)

        def cancel() -> None:
            with suppress(RuntimeError):  # The loop has closed already.
                loop.call_soon_threadsafe(task.cancel)

        env.on_end(cancel)
        return await task

    return asyncio.run(wait())
