"""The `env` that a Python agent is handed: the documented part of a trial's runtime."""

import copy
import json
import threading
from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Any

from pytest_claw.agents.conversation import call_messages, messages_so_far, prompt_so_far
from pytest_claw.agents.prompt import system_prompt
from pytest_claw.errors import ToolError
from pytest_claw.evidence.events import MessageAdded
from pytest_claw.evidence.trace import Call, Message
from pytest_claw.gateway.gateway import MAX_ARGUMENT_DEPTH
from pytest_claw.gateway.values import lenient_copy
from pytest_claw.trial.runtime import TrialRuntime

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
        """The user's message. After any earlier ones of the session, all of them as one text."""
        return prompt_so_far(self._runtime)

    @property
    def messages(self) -> list[Message]:
        """The session in the chat-completions form, up to the user's newest message."""
        return messages_so_far(self._runtime)

    @property
    def turn(self) -> int:
        """1 for the task's prompt, 2 for the first entry of `then`, and so on."""
        return self._runtime.turns.number

    @property
    def session(self) -> int:
        return self._runtime.turns.session

    @property
    def today(self) -> date | None:
        return self._runtime.turns.today

    @property
    def attachments(self) -> list[str]:
        """Workspace paths that go with the prompt."""
        return list(self._runtime.task.attachments) if self.session == 1 else []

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
        runtime.record(*map(MessageAdded, call_messages(call, arguments)))
        return call

    def ask(self, text: str) -> str | None:
        """The user's next message in this conversation, or None if there is none."""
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
