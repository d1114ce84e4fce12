"""Runs an agent that is a Python function of `env`, sync or async."""

import inspect
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pytest_claw.agents.conversation import take_turns
from pytest_claw.agents.env import Env
from pytest_claw.agents.same_agent import record_system_prompt
from pytest_claw.trial.runtime import TrialRuntime

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_CANCEL_SECONDS = 10

AgentFunction = Callable[[Env], str | Awaitable[str | None] | None]


@dataclass(frozen=True)
class PythonAgent:
    function: AgentFunction
    retries_faults: bool = False
    loop: "AbstractEventLoop | None" = None
    """The idle loop of its async fixtures, if it has any."""

    def __call__(self, runtime: TrialRuntime) -> str:
        runtime.runs_users_code = True
        env = Env(runtime, retries_faults=self.retries_faults)
        return take_turns(runtime, lambda: self._answer(env, runtime))

    def _answer(self, env: Env, runtime: TrialRuntime) -> str:
        try:
            answer = self.function(env)
            if inspect.isawaitable(answer):
                answer = _await(answer, runtime, self.loop)
        finally:
            if env.session == 1:
                record_system_prompt(runtime)
        return "" if answer is None else str(answer)


def _await(answer: Awaitable[Any], runtime: TrialRuntime, given: "AbstractEventLoop | None") -> Any:
    import asyncio

    async def wait() -> Any:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(answer)

        def cancel() -> None:
            with suppress(RuntimeError):  # The loop has closed already.
                loop.call_soon_threadsafe(task.cancel)

        runtime.on_end(cancel)
        return await task

    if given is None:
        return asyncio.run(wait())
    # The fixtures are torn down on this loop, so a cancelled agent must have left it by then.
    left = threading.Event()
    runtime.on_end(lambda: left.wait(_CANCEL_SECONDS))
    try:
        return given.run_until_complete(wait())
    finally:
        left.set()
