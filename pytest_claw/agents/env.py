"""What an agent is handed. An agent is a callable from this to its final answer."""

import copy
import json
from collections.abc import Awaitable, Callable
from datetime import date
from typing import Any

from pytest_claw.agents.prompt import system_prompt
from pytest_claw.agents.workbench import Workbench, result_text
from pytest_claw.errors import ToolError
from pytest_claw.evidence.trace import Call


class Env:
    def __init__(self, bench: Workbench, *, retries_faults: bool = False) -> None:
        self.bench = bench
        self._retries_faults = retries_faults

    @property
    def prompt(self) -> str:
        return self.bench.task.prompt

    @property
    def today(self) -> date | None:
        return self.bench.task.today

    @property
    def attachments(self) -> list[str]:
        """Workspace paths that go with the prompt."""
        return list(self.bench.task.attachments)

    @property
    def instructions(self) -> str:
        """The system prompt that the built-in loop uses."""
        return system_prompt(self.bench)

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The tools' schemas, in the chat-completions form."""
        return copy.deepcopy([spec.schema for spec in self.bench.tools.values()])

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
        return copy.deepcopy(call.response), list(map(self.bench.images.read, call.images))

    async def acall(self, name: str, /, **args: Any) -> Any:
        import asyncio

        return await asyncio.to_thread(lambda: self.call(name, **args))

    def attempt(self, name: str, args: dict[str, Any]) -> Call:
        """Makes one call, and writes it into the conversation as a model would have."""
        arguments = json.dumps(args, ensure_ascii=False, allow_nan=False)
        call = self.bench.use(name, json.loads(arguments))
        function = {"name": name, "arguments": arguments}
        request = {"id": call.id, "type": "function", "function": function}
        self.bench.record(
            {"role": "assistant", "content": None, "tool_calls": [request]},
            {"role": "tool", "tool_call_id": call.id, "content": result_text(call)},
        )
        return call

    def ask(self, text: str) -> str | None:
        """The simulated user's reply, or None if there is no user or the user has finished."""
        self.bench.record({"role": "assistant", "content": str(text)})
        reply = self.bench.ask(str(text))
        if reply is not None:
            self.bench.record({"role": "user", "content": reply})
        return reply


Agent = Callable[[Env], str | Awaitable[str | None] | None]
