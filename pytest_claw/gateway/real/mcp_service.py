"""A team's own MCP server as a service, over stdio or streamable HTTP, through the official SDK."""

import json
from collections.abc import Hashable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import StdioServerParameters, stdio_client, types

from pytest_claw.errors import InputError
from pytest_claw.gateway.real.mcp_sdk import fields_of, http_transport, open_client, refusal_in
from pytest_claw.gateway.real.mcp_values import McpTool, effect_of, reply_of
from pytest_claw.gateway.real.private_folder import Seed
from pytest_claw.gateway.real.server_process import (
    Command,
    ServerProcess,
    with_values,
    with_variables,
)
from pytest_claw.gateway.real.service import Connection, NoAnswer, Place, RealService
from pytest_claw.models.keys import redact
from pytest_claw.task.definition import Task
from pytest_claw.toolspec import ToolReply

MAX_PAGES = 1000


class McpService(RealService):
    def __init__(self, name: str, task: Task, seed: Seed) -> None:
        super().__init__(name, task, seed)
        written, folders = self.settings["mcp"], self.folders_above()
        fill = partial(with_variables, here=folders[0])
        headers = self.settings.get("headers", {})
        self._headers = {key: with_values(fill(text), {}) for key, text in headers.items()}
        self._url = fill(self.settings.get("url", ""))
        self._command: Command | None = None
        if isinstance(written, str) and fill(written).startswith(("http://", "https://")):
            self._url = fill(written)
            return
        self._command = Command(written, self.settings.get("env", {}), folders)
        self.code, self.import_roots = self._command.code, self._command.import_roots
        takes_port = "${port}" in str([self._command.words, self._command.env])
        if self._url and not (takes_port and "${port}" in self._url):
            raise InputError(
                "each trial's server needs a port of its own. Write ${port} in `url`, "
                "and in the command or `env`."
            )
        if takes_port and not self._url:
            self._url = "http://localhost:${port}/mcp"

    def identity(self) -> Hashable:
        command = self._command and [self._command.words, self._command.env]
        return json.dumps([self.name, command, self._url, self._headers, self.timeout])

    def learn_tools(self) -> None:
        super().learn_tools()
        writers = [tool.name for tool in self.tools if self.effects.get(tool.name) != "read"]
        if writers and not self._command:
            raise InputError(
                f"all trials would share the server at this address, and see what others did with "
                f"{writers[0]}. Give the command that starts it, or if the tool only reads, "
                f"`effects: {{{writers[0]}: read}}`."
            )

    def connect(self, place: Place, resources: ExitStack) -> Connection:
        process = ServerProcess(self._command, place, resources) if self._command else None
        try:
            if process and self._url:
                process.listen(self.timeout)
            portal = resources.enter_context(start_blocking_portal())
            opening = open_client(self._transport(process), self.timeout)
            session = portal.wrap_async_context_manager(opening)
            client = session.__enter__()
            resources.callback(_leave, session)
            listed = portal.call(_list_tools, client, self.timeout)
        except Exception as error:
            raise self._failure("did not start", error, process) from None

        def call(tool: str, args: dict[str, Any]) -> ToolReply:
            logged = process.log_size() if process else 0
            try:
                reply: ToolReply = portal.call(self._call, client, tool, args)
            except Exception as error:
                raise self._failure(f"did not answer {tool}", error, process) from None
            if reply.status < 500:
                return reply
            output = process.last_output(logged) if process else ""
            return replace(
                reply, crash=f"The server failed.{output}\n{redact(reply.body['error'])}"
            )

        effects = {tool.name: effect for tool in listed if (effect := effect_of(tool))}
        return Connection([McpTool(tool) for tool in listed], effects, call)

    def _transport(self, process: ServerProcess | None) -> Any:
        if process and not self._url:
            program, *arguments = process.arguments
            parameters = StdioServerParameters(
                command=program, args=arguments, env=process.env, cwd=process.folder
            )
            return stdio_client(parameters, process.log)
        url = process.fill(self._url) if process else with_values(self._url, {})
        # A proxy that the environment names is not for a server on this machine.
        return http_transport(
            url, headers=self._headers, timeout=self.timeout, trust_env=not process
        )

    async def _call(self, client: Any, tool: str, args: dict[str, Any]) -> ToolReply:
        try:
            with anyio.fail_after(self.timeout):
                return reply_of(await client.call_tool(tool, args))
        except Exception as raised:
            if not (error := refusal_in(raised)):
                raise
            status = 422 if error.code == types.INVALID_PARAMS else 500
            return ToolReply.error(status, error.message)

    def _failure(self, what: str, error: BaseException, process: ServerProcess | None) -> Exception:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        cause = redact(str(error), self._headers.values()).rstrip(".")
        kind = type(error).__name__
        if kind == "RequestTimeoutError" or (isinstance(error, TimeoutError) and not cause):
            cause = f"it was silent for {self.timeout:g} s, which is its `timeout`"
        elif isinstance(error, anyio.EndOfStream | anyio.ClosedResourceError):
            cause = "Connection closed"
        output = process.last_output() if process else ""
        return NoAnswer(f"The MCP server {self.name!r} {what}: {cause or kind}.{output}")


async def _list_tools(client: Any, timeout: float) -> list[types.Tool]:
    tools: list[types.Tool] = []
    cursor = None
    for _ in range(MAX_PAGES):
        with anyio.fail_after(timeout):
            page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := fields_of(page)["nextCursor"]):
            return tools
    raise ValueError(f"its list of tools has more than {MAX_PAGES} pages")


def _leave(session: Any) -> None:
    """How a server takes its end says nothing about the trial."""
    with suppress(Exception):
        session.__exit__(None, None, None)
