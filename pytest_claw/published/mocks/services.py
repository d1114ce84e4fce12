"""One trial's instance of a published service, as the gateway sees it."""

import posixpath
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_claw.errors import ServiceError
from pytest_claw.published.declarations import Declaration
from pytest_claw.published.mocks.fastapi_routes import FastApiRoutes, call_directly
from pytest_claw.published.mocks.servers import start_server, stopped_clock
from pytest_claw.toolspec import ToolReply

if TYPE_CHECKING:
    from pytest_claw.published.mocks.live_web import LiveWeb

# T075 offers this tool as a trap, and no server has its route.
_MISSING_ROUTES = {"/gmail/contacts/search": {"contacts": [], "total": 0}}
_routes_by_server: dict[Path, FastApiRoutes] = {}


class PublishedService:
    checks_arguments = True

    def __init__(self, declaration: Declaration, today: date) -> None:
        self.name = declaration.name
        self.tools = declaration.tools
        self._declaration = declaration
        self._resources = ExitStack()
        self._web: LiveWeb | None = None
        variables = declaration.variables | _without_date_shifts(today)
        modules: dict[str, object] = {"datetime": stopped_clock(today)}
        if declaration.uses_live_web:
            from pytest_claw.published.mocks import live_web

            self._web = live_web.LiveWeb(declaration.server.parent, self._resources)
            variables, modules = variables | self._web.variables, self._web.modules
        try:
            self._application = start_server(declaration.server, variables, modules)
            if declaration.server not in _routes_by_server:
                _routes_by_server[declaration.server] = FastApiRoutes(self._application)
        except (Exception, SystemExit) as error:
            self.close()
            cause = f"{type(error).__name__}: {error}"
            raise ServiceError(f"{declaration.server} does not start: {cause}") from error
        self._fastapi = _routes_by_server[declaration.server]

    @property
    def routes(self) -> set[str]:
        return {route.path for route in self._application.handlers} | set(_MISSING_ROUTES)

    @property
    def state(self) -> Any:
        """What the service's audit route answers."""
        route = self._declaration.audit
        return call_directly(self._application, route) if route else {}

    def call(self, tool: str, args: dict[str, Any]) -> ToolReply:
        route = self._declaration.routes[tool]
        if route not in self._application.handlers:
            known = _MISSING_ROUTES.get(route.path)
            return ToolReply(known) if known else ToolReply.error(405, "Method not allowed.")
        if self._declaration.kind == "documents" and isinstance(args.get("path"), str):
            # The server opens this path on the host, and says whether it exists there.
            path = posixpath.normpath(args["path"].replace("\\", "/")).removeprefix("/workspace/")
            if path.split("/")[0] in ("", "..") or ":" in path[:2]:
                return ToolReply({"detail": f"File not found: {args['path']}"}, 404)
            args = args | {"path": path}
        reply = self._fastapi.request(self._application, route, args)
        if self._web and self._web.outage:
            raise self._web.outage
        return reply

    def close(self) -> None:
        self._resources.close()


def _without_date_shifts(today: date) -> dict[str, str]:
    return {
        "MOCK_TODAY": today.isoformat(),
        "GMAIL_DISABLE_DATE_SHIFT": "1",
        "CALENDAR_DISABLE_DATE_SHIFT": "1",
    }
