"""A task's service declarations, resolved against its checkout."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from pytest_claw.errors import InputError
from pytest_claw.files import read_data
from pytest_claw.published.definition import PublishedTask
from pytest_claw.published.suites import LIVE
from pytest_claw.toolspec import ToolSpec

DEFAULT_TODAY = date(2026, 3, 20)
"""Both suites' records cluster around this day."""

_COMMAND = re.compile(r"python3? +(\S+\.py)")
_PATH_VARIABLE = re.compile(r".*_(FIXTURES|DIR|PAYLOADS)")
_DATED_RECORDS = {"gmail": "date", "notes": "created_at"}


class Route(NamedTuple):
    method: str
    path: str


@dataclass(frozen=True)
class Declaration:
    name: str
    server: Path
    port: int
    variables: dict[str, str]
    data: list[Path]
    """The files and folders that it reads its records from."""
    tools: list[ToolSpec]
    routes: dict[str, Route]
    """Each tool's route, by the tool's name."""
    audit: Route | None

    @property
    def kind(self) -> str:
        return self.server.parent.name

    @property
    def uses_live_web(self) -> bool:
        return self.kind.startswith("web_real")

    def url(self, tool: str) -> str:
        return f"http://localhost:{self.port}{self.routes[tool].path}"


def declared_tools(task: PublishedTask) -> dict[str, ToolSpec]:
    no_parameters = {"type": "object", "properties": {}}
    return {
        tool["name"]: ToolSpec(
            tool["name"], tool["description"], tool.get("input_schema") or no_parameters
        )
        for tool in task.listed("tools")
    }


def declarations_of(task: PublishedTask) -> list[Declaration]:
    root, tools, declarations = task.checkout.root, declared_tools(task), []
    for service in task.listed("services"):
        command = _COMMAND.fullmatch(service["command"].strip())
        if command is None:
            raise InputError(
                f"{task.file}: the service {service['name']} must be one Python file, started as "
                "`python mock_services/NAME/server.py`."
            )
        server, variables = root / command[1], service.get("env", {})
        if server.parent.name == "documents":  # Its own default is the host's current folder.
            variables = {"DOCUMENTS_BASE_DIR": str(task.folder.resolve())} | variables
        paths = {k: root / v for k, v in variables.items() if _PATH_VARIABLE.fullmatch(k)}
        routes = {
            endpoint["tool_name"]: Route(endpoint.get("method", "POST").upper(), url.path)
            for endpoint in task.listed("tool_endpoints")
            if (url := urlsplit(endpoint["url"])).netloc.endswith(f":{service['port']}")
            and endpoint["tool_name"] in tools
        }
        reset = urlsplit(service.get("reset_endpoint", "")).path
        # A server's default records are those of the task that it was first written for.
        default = task.folder.resolve() / "fixtures" / server.parent.name
        declarations.append(
            Declaration(
                service["name"],
                server,
                service["port"],
                variables | {name: str(path) for name, path in paths.items()},
                list(paths.values()) or sorted(default.glob("*")),
                [spec for name, spec in tools.items() if name in routes],
                routes,
                Route("GET", reset.rpartition("/")[0] + "/audit") if reset else None,
            )
        )
    return declarations


def services_today(task: PublishedTask, declarations: list[Declaration]) -> date:
    """The date to give the services, so that their records look as recent as was intended."""
    if task.today:
        return task.today
    for kind, field in _DATED_RECORDS.items():
        files = [file for each in declarations if each.kind == kind for file in each.data]
        if days := [day for file in files for day in _days(file, field)]:
            return min(max(days), DEFAULT_TODAY) if task.checkout.suite == LIVE else max(days)
    return DEFAULT_TODAY


def _days(file: Path, field: str) -> list[date]:
    try:
        return [date.fromisoformat(row[field][:10]) for row in read_data(file) if row.get(field)]
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{file}: must be a list of records with an ISO `{field}`.") from None
