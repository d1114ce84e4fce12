"""The `env` that a Python agent is handed: the documented part of a trial's runtime."""

import copy
import json
import threading
from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Any

from pytest_claw.agents.prompt import system_prompt
from pytest_claw.errors import ToolError
from pytest_claw.evidence.events import MessageAdded
from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.gateway import MAX_ARGUMENT_DEPTH
from pytest_claw.gateway.values import lenient_copy
from pytest_claw.trial.runtime import TrialRuntime, result_text

if TYPE_CHECKING:
    from pytest_claw.serving.api import Endpoints


class Env:
    def __init__(self, runtime: TrialRuntime, *, retries_faults: bool = False) -> None:
        self._runtime = runtime
        self._retries_faults = retries_faults
        self._endpoints: Endpoints | None = None
        self._lock = threading.Lock()

    @property
    def prompt(self) -> str:
        return self._runtime.task.prompt

    @property
    def today(self) -> date | None:
        return self._runtime.task.today

    @property
    def attachments(self) -> list[str]:
        """Workspace paths that go with the prompt."""
        return list(self._runtime.task.attachments)

    @property
    def model(self) -> str | None:
        """The name of the model that this trial's result is labelled with, if any."""
        return self._runtime.model.spec.model if self._runtime.model else None

    @property
    def instructions(self) -> str:
        """The system prompt that the built-in loop uses."""
        return system_prompt(self._runtime)

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The tools' schemas, in the chat-completions form."""
        return copy.deepcopy([spec.schema for spec in self._runtime.tools.values()])

    def call(self, name: str, /, **args: Any) -> Any:
        """The tool's decoded reply. Raises ToolError for a status of 400 or more."""
        call = self.attempt(name, args)
        while call.injected and self._retries_faults:
            call = self.attempt(name, args)
        response = copy.deepcopy(call.response)
        if not call.ok:
            raise ToolError(call.status, response)
        return response

    def look(self, name: str, /, **args: Any) -> tuple[Any, list[bytes]]:
        """Like `call`, for tools that show pictures: the reply, and each as PNG or JPEG."""
        call = self.attempt(name, args)
        if not call.ok:
            raise ToolError(call.status, copy.deepcopy(call.response))
        return copy.deepcopy(call.response), list(map(self._runtime.images.read, call.images))

    async def acall(self, name: str, /, **args: Any) -> Any:
        import asyncio

        return await asyncio.to_thread(lambda: self.call(name, **args))

    def attempt(self, name: str, args: dict[str, Any]) -> Call:
        """Makes one call, and writes it into the conversation as a model would have."""
        runtime, name = self._runtime, str(name)
        try:
            arguments = json.dumps(args, ensure_ascii=False, allow_nan=False)
        except (TypeError, ValueError):
            runtime.check()
            runtime.reject_call(name, args, lenient_copy(args, MAX_ARGUMENT_DEPTH))
            raise
        if call_id := runtime.proxy.claim(name, args):
            return runtime.call_tool(name, json.loads(arguments), call_id)
        call = runtime.call_tool(name, json.loads(arguments))
        function = {"name": call.tool, "arguments": arguments}
        request = {"id": call.id, "type": "function", "function": function}
        runtime.record(
            MessageAdded({"role": "assistant", "content": None, "tool_calls": [request]}),
            MessageAdded({"role": "tool", "tool_call_id": call.id, "content": result_text(call)}),
        )
        return call

    def ask(self, text: str) -> str | None:
        """The simulated user's reply, or None if there is no user or the user has finished."""
        runtime = self._runtime
        if runtime.proxy.requests:
            return runtime.ask_user(str(text))  # The proxy records both sides.
        runtime.record(MessageAdded({"role": "assistant", "content": str(text)}))
        reply = runtime.ask_user(str(text))
        if reply is not None:
            runtime.record(MessageAdded({"role": "user", "content": reply}))
        return reply

    def serve(self) -> "Endpoints":
        """Serves the tools over HTTP and MCP, and the model too, until the trial ends."""
        with self._lock, self._runtime.clock.paused():
            from pytest_claw.serving.api import serve_on_loopback

            self._runtime.check()
            self._endpoints = self._endpoints or serve_on_loopback(self._runtime, self.attempt)
            return self._endpoints

    def on_end(self, release: Callable[[], object]) -> None:
        """Calls `release` when the trial ends, even if the agent is still running then."""
        self._runtime.on_end(release)


def runtime_of(env: Env) -> TrialRuntime:
    """For the agents of `claw play` and `claw check`, which need more than users' agents get."""
    return env._runtime
