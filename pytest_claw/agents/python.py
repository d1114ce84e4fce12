"""Runs an agent that is a Python function of `env`, sync or async."""

import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pytest_claw.agents.env import Env
from pytest_claw.trial.runtime import TrialRuntime

AgentFunction = Callable[[Env], str | Awaitable[str | None] | None]


@dataclass(frozen=True)
class PythonAgent:
    function: AgentFunction
    retries_faults: bool = False

    def __call__(self, runtime: TrialRuntime) -> str:
        answer = self.function(Env(runtime, retries_faults=self.retries_faults))
        if inspect.isawaitable(answer):
            answer = _await(answer, runtime)
        return "" if answer is None else str(answer)


def _await(answer: Awaitable[Any], runtime: TrialRuntime) -> Any:
    import asyncio

    async def wait() -> Any:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(answer)

        def cancel() -> None:
            with suppress(RuntimeError):  # The loop has closed already.
                loop.call_soon_threadsafe(task.cancel)

        runtime.on_end(cancel)
        return await task

    return asyncio.run(wait())
