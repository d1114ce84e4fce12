"""Runs any agent up to its deadline, and says how it ended."""

import contextvars
import inspect
import threading
import traceback
from collections.abc import Awaitable
from typing import Any

from pytest_claw.agents.env import Agent, Env
from pytest_claw.agents.workbench import Stopped
from pytest_claw.errors import Outage
from pytest_claw.evidence.trace import Trace

# Lets a command that the deadline killed return its output before the evidence is sealed.
GRACE_SECONDS = 1.0


def run_agent(agent: Agent, env: Env, *, debugging: bool = False) -> Trace:
    """An outage is left in `env.bench.outage`; whatever else happens is the agent's doing."""
    bench = env.bench
    bench.record({"role": "user", "content": env.prompt})
    if debugging:
        _attempt(agent, env)
        return bench.revoke()
    # A thread cannot be killed, so one that overruns is left behind with a revoked env.
    context = contextvars.copy_context()
    thread = threading.Thread(target=context.run, args=(_attempt, agent, env), daemon=True)
    thread.start()
    while thread.is_alive() and (left := bench.clock.left() + GRACE_SECONDS) > 0:
        thread.join(max(left, 0.05))
    overran = thread.is_alive()
    trace = bench.revoke()
    if overran:
        trace.stop_reason = "time_limit"
    return trace


def _attempt(agent: Agent, env: Env) -> None:
    bench, trace = env.bench, env.bench.trace
    try:
        with bench.watching():
            answer = agent(env)
            if inspect.isawaitable(answer):
                answer = _await(answer)
        trace.answer = "" if answer is None else str(answer)
    except Stopped as stopped:
        trace.stop_reason = stopped.reason
    except Outage:
        pass
    except BaseException as error:
        _blame(env, error)
    else:
        last = trace.messages[-1]
        if trace.answer and not trace.turns and last.get("content") != trace.answer:
            bench.record({"role": "assistant", "content": trace.answer})


def _blame(env: Env, error: BaseException) -> None:
    """Task groups wrap what their tasks raise, which must not hide an outage or a limit."""
    bench, causes = env.bench, [error]
    for cause in causes:
        if isinstance(cause, BaseExceptionGroup):
            causes += cause.exceptions
    if outage := next((cause for cause in causes if isinstance(cause, Outage)), None):
        bench.outage = bench.outage or outage
    elif stopped := next((cause for cause in causes if isinstance(cause, Stopped)), None):
        bench.trace.stop_reason = stopped.reason
    else:
        bench.trace.stop_reason = "crashed"
        frames = error.__traceback__ and error.__traceback__.tb_next
        bench.trace.traceback = "".join(traceback.format_exception(type(error), error, frames))


def _await(answer: Awaitable[Any]) -> Any:
    import asyncio

    async def wait() -> Any:
        return await answer

    return asyncio.run(wait())
