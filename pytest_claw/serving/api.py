"""A trial's HTTP routes: its tools over REST and MCP, and its model. All need its token."""

import secrets
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from pytest_claw.errors import InputError, NoModel, Outage, suggest
from pytest_claw.evidence.events import DoubtRaised, NoteAdded
from pytest_claw.evidence.trace import Call
from pytest_claw.extras import require
from pytest_claw.models.keys import redact
from pytest_claw.models.wires import WIRES
from pytest_claw.serving.proxy.embeddings import EmbeddingsProxy
from pytest_claw.serving.proxy.own_tools import OwnTools, parse_object
from pytest_claw.serving.proxy.proxy import ModelProxy
from pytest_claw.serving.proxy.transcript import Transcript
from pytest_claw.serving.routes import answer_route, speaks_http
from pytest_claw.serving.server import MAX_BODY_BYTES, Request, Response, Server
from pytest_claw.toolspec import ToolSpec
from pytest_claw.trial.runtime import Stopped, TrialRuntime, UseTool

_MODEL_ROUTES = {f"/v1{wire.route}": wire for wire in WIRES.values()}
_COUNTING_ROUTES = {f"/v1{w.counting_route}": w for w in WIRES.values() if w.counting_route}
_NO_ROUTE = "The agent asked the model proxy for something other than replies and embeddings."
_FAILED = "pytest-claw could not answer a request"


def require_mcp() -> None:
    require("mcp", "Serving tools over MCP")
    import_module("pytest_claw.serving.mcp_tools")  # Slow, so not during the first request.


class TrialApi:
    def __init__(self, runtime: TrialRuntime, tools: Mapping[str, ToolSpec], use: UseTool) -> None:
        self.token = f"claw-{secrets.token_hex(24)}"
        self.runtime = runtime
        self.tools = tools
        self.use = use
        self.mcp_used = False
        self._proxy: ModelProxy | None = None
        self._embeddings: EmbeddingsProxy | None = None

    def proxy_model(self, own_tools: OwnTools | None) -> None:
        """Serves the model too. `own_tools` is None if the agent's cannot touch the sandbox."""
        transcript = Transcript(self.runtime, self.tools, own_tools)
        self._proxy = self.runtime.proxy = ModelProxy(self.runtime, transcript)
        self._embeddings = EmbeddingsProxy(self.runtime, runs_commands=transcript.runs_commands)

    def handle(self, request: Request) -> Response:
        if not self._has_token(request):
            return Response.error(401, "Send this trial's token as `Authorization: Bearer TOKEN`.")
        return self.guarded(self._route, request)

    def guarded(self, answer: Callable[[Request], Response], request: Request) -> Response:
        """Answers while the trial lasts, and turns a failure of ours into a status."""
        try:
            with self.runtime.noting_outages():
                self.runtime.check()
                return answer(request)
        except (Stopped, Outage) as end:
            if isinstance(end, Stopped) and end.reason == "turn_limit":
                self.runtime.halt(end.reason)
            return Response.error(410, "The trial has ended.")
        except Exception:
            # No outage, or an agent could win an errored trial with an odd request.
            if not any(note.startswith(_FAILED) for note in self.runtime.trace.notes):
                self.runtime.record(NoteAdded(f"{_FAILED}:\n{redact(traceback.format_exc())}"))
            self.runtime.record(DoubtRaised(f"{_FAILED}."))
            return Response.error(500, f"{_FAILED}.")

    def _has_token(self, request: Request) -> bool:
        bearer = request.headers.get("authorization", "").rpartition(" ")[2]
        given = (bearer, request.headers.get("x-api-key", ""))
        return any(secrets.compare_digest(each.encode(), self.token.encode()) for each in given)

    def _route(self, request: Request) -> Response:
        path = request.path
        if request.is_too_large:
            return self._refuse_large(path)
        if path == "/mcp":
            from pytest_claw.serving.mcp_tools import answer

            self.mcp_used = True
            return answer(request, self.tools, self.use, self.runtime.images)
        if (request.method, path) == ("GET", "/tools"):
            return Response.json([spec.schema for spec in self.tools.values()])
        if request.method == "POST" and path.startswith("/tools/"):
            call = self._call(path.removeprefix("/tools/"), request.body)
            return Response.json(call.response, 200 if call.ok else call.status)
        if request.method == "POST" and path in _MODEL_ROUTES and self._proxy:
            return self._proxy.answer(_MODEL_ROUTES[path], request)
        if request.method == "POST" and path in _COUNTING_ROUTES and self._proxy:
            return self._proxy.count_tokens(_COUNTING_ROUTES[path], request)
        if request.method == "POST" and path.startswith("/v1/") and self._embeddings:
            if path == "/v1/embeddings":
                return self._embeddings.answer(request)
            self.runtime.record(DoubtRaised(_NO_ROUTE))
        return Response.error(404, "There is no such route. GET /tools lists the tools.")

    def _refuse_large(self, path: str) -> Response:
        if path.startswith("/tools/"):
            self.runtime.reject_call(path.removeprefix("/tools/"), "", {"raw_arguments": ""})
        elif path == "/mcp":
            self.runtime.record(DoubtRaised("A request over MCP was too large to be audited."))
        return Response.error(413, f"The limit is {MAX_BODY_BYTES // 2**20} MiB.")

    def _call(self, name: str, body: bytes) -> Call:
        written = body.decode("utf-8-sig", "replace")
        if (args := parse_object(written)) is not None:
            return self.use(name, args)
        written = written[:10_000]
        return self.runtime.reject_call(name, written, {"raw_arguments": written})


@dataclass(frozen=True)
class Endpoints:
    """Where a trial is served. The token is the key for tools and model alike."""

    url: str
    token: str
    _runtime: TrialRuntime
    _service_urls: Mapping[str, str]

    def __repr__(self) -> str:
        return f"Endpoints({self.url!r})"

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    @property
    def mcp_url(self) -> str:
        try:
            with self._runtime.clock.paused():
                require_mcp()
        except InputError as error:
            self._runtime.control.stop(str(error))
            self._runtime.check()
        return f"{self.url}/mcp"

    @property
    def model_url(self) -> str:
        """The base URL for an OpenAI client. An Anthropic client takes `url`."""
        if self._runtime.model is None:
            with self._runtime.noting_outages():
                raise NoModel
        return f"{self.url}/v1"

    def service_url(self, name: str) -> str:
        """The base URL of a service's routes, or a real MCP server's URL. It needs no token."""
        if name not in self._service_urls:
            problem = f"{self._runtime.task.file}: no service {name!r} with an address."
            with self._runtime.noting_outages():
                raise Outage(f"{problem} {suggest(name, self._service_urls)}")
        return self._service_urls[name]


def serve_on_loopback(runtime: TrialRuntime, use: UseTool) -> Endpoints:
    """For a Python agent, whose only way to the sandbox and the services is through our tools."""
    api = TrialApi(runtime, runtime.tools, use)
    if runtime.model:
        api.proxy_model(own_tools=None)
    # A port of its own lets a client keep its absolute paths and its Authorization header.
    service_urls = {}
    for name, service in runtime.gateway.services.items():
        if speaks_http(service):
            answer, path = partial(answer_route, service, use), ""
        elif name in runtime.task.services and "mcp" in runtime.task.services[name].options:
            from pytest_claw.serving.mcp_tools import answer_for_service

            answer, path = partial(answer_for_service, service, use, runtime.images), "/mcp"
        else:
            continue
        service_urls[name] = _listen(runtime, partial(api.guarded, answer)) + path
    return Endpoints(_listen(runtime, api.handle), api.token, runtime, service_urls)


def _listen(runtime: TrialRuntime, handle: Callable[[Request], Response]) -> str:
    with runtime.noting_outages():
        try:
            server = Server(handle)
        except OSError as error:
            raise Outage(f"The trial could not be served: {error}") from None
    runtime.on_end(server.close)
    return f"http://127.0.0.1:{server.address[1]}"
