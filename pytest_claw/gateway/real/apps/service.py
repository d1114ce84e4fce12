"""Starts an instance of an app in a process of its own, and passes requests on to it."""

import json
import re
import sys
from collections.abc import Hashable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection, HTTPException, InvalidURL
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote

from pytest_claw.errors import InputError, ServiceError
from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.effects import Effect
from pytest_claw.gateway.real.apps import host
from pytest_claw.gateway.real.apps.tools import AppTool, build_request, tools_of
from pytest_claw.gateway.real.private_folder import Seed
from pytest_claw.gateway.real.server_process import (
    Command,
    ServerProcess,
    with_values,
    with_variables,
)
from pytest_claw.gateway.real.service import Connection, NoAnswer, Place, RealService
from pytest_claw.gateway.rest.exchange import HttpReply, HttpRequest, current_request, keep_reply
from pytest_claw.gateway.rest.openapi.document import Document
from pytest_claw.gateway.rest.routes import METHODS, Field, find_route, other_requests, precedence
from pytest_claw.task.definition import Task
from pytest_claw.toolspec import ToolReply, ToolSpec

_EFFECTS: dict[str, Effect] = {"GET": "read", "DELETE": "destroy"}
_NOT_PASSED_ON = ("accept-encoding", "connection", "content-length", "expect", "transfer-encoding")
"""Without `accept-encoding`, the reply is not compressed, and so can be audited."""
_REFERENCE = re.compile(r"[\w.]+:[\w.]+(\(\))?")


class AppService(RealService):
    def __init__(self, name: str, task: Task, seed: Seed) -> None:
        super().__init__(name, task, seed)
        reference, folders = self.settings["app"], self.folders_above()
        if not _REFERENCE.fullmatch(reference):
            raise InputError(f"write `shop.main:app` or `shop:create_app()`, not {reference!r}.")
        if other := next((key for key in ("mcp", "url") if key in self.settings), None):
            raise InputError(f"an app takes no `{other}`.")
        state = self.settings.get("state", "")
        self._state_in_code = state if ":" in state else ""
        self.state_tool = None if self._state_in_code else state
        # -P keeps the private folder, which the agent's requests can write to, off the path.
        words = [
            sys.executable,
            "-P",
            "-m",
            host.__name__,
            reference,
            "${port}",
            self._state_in_code,
        ]
        self._command = Command(words, self.settings.get("env", {}), folders)
        self._command.find_module(reference.partition(":")[0])
        self.code, self.import_roots = self._command.code, self._command.import_roots
        written = self.settings.get("headers", {})
        self._headers = {
            k.lower(): with_values(with_variables(v, folders[0]), {}) for k, v in written.items()
        }
        self._document = (
            self._find(self.settings["openapi"]) if "openapi" in self.settings else None
        )
        self.code += filter(None, [self._document])

    def identity(self) -> Hashable:
        return json.dumps([self.name, self._command.words, self._command.env, self.timeout])

    def learn_tools(self) -> None:
        super().learn_tools()
        routes = (
            route for tool in self.tools if isinstance(tool, AppTool) for route in tool.routes
        )
        self.routes = sorted(routes, key=precedence)
        self.effects.setdefault(other_requests(self.name).name, _effect_of_other_request)

    def connect(self, place: Place, resources: ExitStack) -> Connection:
        process = ServerProcess(self._command, place, resources)
        process.arguments += [str(place.scratch), "serve" if self.tools else "list"]
        try:
            process.listen(self.timeout)
        except OSError as error:
            raise self._failure("did not start", error, process) from None
        tools = self.tools or self._read_tools(self._document or place.scratch / host.ROUTES_FILE)
        methods = {t.name: t.routes[0].method for t in tools if isinstance(t, AppTool)}
        effects = {name: _EFFECTS[method] for name, method in methods.items() if method in _EFFECTS}
        read_state = partial(self._read_state, process, place) if self._state_in_code else None
        return Connection(tools, effects, partial(self._call, process), read_state)

    def _find(self, written: str) -> Path:
        files = (folder / written for folder in self.folders_above())
        if not (file := next(filter(Path.is_file, files), None)):
            raise InputError(f"there is no file {written} in the task's folder or above it.")
        return file

    def _read_tools(self, document: Path) -> list[ToolSpec]:
        def refuse(problem: str) -> NoReturn:
            raise InputError(f"a route cannot be read: {problem}")

        tools = tools_of(self.name, Document(document).operations(("",), refuse))
        other = other_requests(self.name)
        other.offered = not tools
        return [*tools, other]

    def _call(self, process: ServerProcess, tool: str, args: dict[str, Any]) -> ToolReply:
        request = current_request() or self._request_for(tool, args)
        if request is None:
            return ToolReply.error(404, "There is no such route.")
        logged = process.log_size()
        try:
            reply = self._send(process, request)
        except (InvalidURL, ValueError):
            return ToolReply.error(400, "This is not a valid HTTP request.")
        keep_reply(reply)
        if reply.status < 500:
            return reply.as_tool_reply()
        return replace(reply.as_tool_reply(), crash=f"The app failed.{process.last_output(logged)}")

    def _request_for(self, tool: str, args: dict[str, Any]) -> HttpRequest | None:
        """None for a call that could reach a route without being audited under its name."""
        spec = next(each for each in self.tools if each.name == tool)
        if isinstance(spec, AppTool):
            request = spec.request(args)
            found = find_route(self.routes, request.method, request.target.partition("?")[0])
            if not found or found[0].tool != tool:
                return None
        elif spec.offered and (method := args.pop("method").upper()) in METHODS:
            path = "/" + quote(args.pop("path").lstrip("/"), "/?&=%", errors="replace")
            values: dict[Field, Any] = {("body", name): value for name, value in args.items()}
            request = build_request(method, path, values)
        else:
            return None
        return replace(request, headers={"host": "localhost", **request.headers, **self._headers})

    def _read_state(self, process: ServerProcess, place: Place) -> Any:
        reply = self._send(process, HttpRequest("GET", f"/{place.scratch.name}", {}, b""))
        if reply.status != 200:
            raise ServiceError(f"{self._state_in_code} cannot be read.{process.last_output()}")
        return json.loads(reply.body)

    def _send(self, process: ServerProcess, request: HttpRequest) -> HttpReply:
        """The agent's Host header stays, so that the app's redirects lead back to the gateway."""
        headers = {k: v for k, v in request.headers.items() if k not in _NOT_PASSED_ON}
        with closing(HTTPConnection("127.0.0.1", process.port, self.timeout)) as connection:
            try:
                connection.request(request.method, request.target, request.body or None, headers)
                reply = connection.getresponse()
                return HttpReply(reply.status, reply.getheaders(), reply.read())
            except InvalidURL:
                raise
            except (OSError, HTTPException) as error:
                raise self._failure("did not answer", error, process) from None

    def _failure(self, what: str, error: Exception, process: ServerProcess) -> ServiceError:
        cause, output = str(error).rstrip("."), process.last_output()
        kind = ServiceError if output.endswith(host.USE_OWN_FOLDER) else NoAnswer
        return kind(f"The app {self.name!r} {what}: {cause}.{output}")


def _effect_of_other_request(call: Call, state: Any) -> Effect:
    only_reads = str(call.args.get("method")).upper() in ("GET", "HEAD", "OPTIONS")
    return "read" if only_reads or call.status in (307, 308, 405) else "write"
