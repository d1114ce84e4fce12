"""Runs any agent up to its deadline, and says how it ended."""

import contextvars
import inspect
import threading
import traceback
from collections.abc import Awaitable
from contextlib import ExitStack, closing, suppress
from typing import Any

from pytest_claw.agents.env import Agent, Env
from pytest_claw.agents.workbench import Stopped, Workbench
from pytest_claw.errors import Outage
from pytest_claw.evidence.trace import Trace
from pytest_claw.models.keys import redact

# Lets a command that the deadline killed return its output before the evidence is sealed.
GRACE_SECONDS = 1.0
_LOOK_SECONDS = 0.25


def run_agent(agent: Agent, env: Env, *, debugging: bool = False) -> Trace:
    """An outage is left in `env.bench.outage`; whatever else happens is the agent's doing."""
    bench = env.bench
    bench.record({"role": "user", "content": env.prompt})
    with closing(env), ExitStack() as ending:
        # After Ctrl-C too, or the agent would answer its killed command with a model call.
        ending.callback(bench.revoke)
        if debugging:
            _attempt(agent, env)
        elif not _ends_in_time(agent, env):
            if env.proxy:
                env.proxy.blame()
            with suppress(Stopped, Outage):
                bench.check()  # If the run was stopped, the agent has not had its full time.
            bench.halt("time_limit")
        trace = bench.revoke()
    if bench.halted:
        trace.stop_reason, trace.traceback = bench.halted, None
    if bench.model and not trace.turns:
        trace.parameters = {"agent": {}} | trace.parameters  # It may have a client of its own.
    return trace


def _ends_in_time(agent: Agent, env: Env) -> bool:
    """A thread cannot be killed, so one that overruns is left behind with a revoked env."""
    bench, context = env.bench, contextvars.copy_context()
    thread = threading.Thread(target=context.run, args=(_attempt, agent, env), daemon=True)
    thread.start()
    deadline = bench.clock.limit
    while thread.is_alive() and bench.clock.used() < deadline + GRACE_SECONDS:
        thread.join(_LOOK_SECONDS)
        if bench.halted or bench.outage or bench.control.stop_reason:
            deadline = min(deadline, bench.clock.used())
    return not thread.is_alive()


def _attempt(agent: Agent, env: Env) -> None:
    bench, trace = env.bench, env.bench.trace
    try:
        with bench.watching():
            answer = agent(env)
            if inspect.isawaitable(answer):
                answer = _await(answer, env)
        trace.answer = "" if answer is None else str(answer)
    except BaseException as error:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if isinstance(error, KeyboardInterrupt) and on_main_thread:
            raise
        _blame(bench, error)
    else:
        if trace.answer and not trace.turns and trace.messages[-1].get("content") != trace.answer:
            bench.record({"role": "assistant", "content": trace.answer})
    if env.proxy:
        env.proxy.drain()


def _blame(bench: Workbench, error: BaseException) -> None:
    """Task groups and frameworks wrap what is raised, which must not hide an outage or a limit."""
    causes = [error]
    for cause in causes:
        inner = cause.exceptions if isinstance(cause, BaseExceptionGroup) else [cause.__cause__]
        causes += [each for each in inner if each is not None and each not in causes]
    if outage := next((cause for cause in causes if isinstance(cause, Outage)), None):
        bench.outage = bench.outage or outage
    elif stopped := next((cause for cause in causes if isinstance(cause, Stopped)), None):
        bench.trace.stop_reason = stopped.reason
    elif bench.clock.left() <= 0:
        bench.trace.stop_reason = "time_limit"  # Its tools were gone, and so it fell over.
    else:
        bench.trace.stop_reason = "crashed"
        frames = error.__traceback__ and error.__traceback__.tb_next
        lines = traceback.format_exception(type(error), error, frames)
        bench.trace.traceback = redact("".join(lines))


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
