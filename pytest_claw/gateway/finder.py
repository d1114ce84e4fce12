"""Finds a service by name: first in the task's project, then among the bundled ones."""

import inspect
import json
import os
import re
import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from pytest_claw.errors import InputError, suggest
from pytest_claw.files import read_text
from pytest_claw.gateway.real.private_folder import Seed
from pytest_claw.gateway.real.service import RealService
from pytest_claw.gateway.service import Service
from pytest_claw.locations import BUNDLED
from pytest_claw.task.code import generated_files
from pytest_claw.task.contents import fingerprint
from pytest_claw.task.definition import Task
from pytest_claw.task.placeholders import filled_files, templates_among
from pytest_claw.user_code import helpers_of, import_file, without_bytecode

BUNDLED_SERVICES = BUNDLED / "services"

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_DICT_IN_A_UNION = (
    ". Some Pythons allow no `Annotated[...]` with a dict in a union. Write "
    "`Annotated[int | None, {...}]`, or `Limits(...)` from pytest_claw.gateway.records instead."
)
_REAL_KINDS = ("mcp", "app")
_OF_REAL_SERVERS = ("url", "headers", "env", "state", "effects", "timeout", "openapi")
_importing = threading.RLock()


def services_of(task: Task, generated: Mapping[str, bytes] | None = None) -> list[Service]:
    """A task's mocks and real servers. `generated` has the files that the task's code makes."""
    services: list[Service] = []
    for name, use in task.services.items():
        try:
            if is_real(use.options):
                services.append(_real_service(name, task, generated))
            elif key := next((key for key in _OF_REAL_SERVERS if key in use.options), None):
                raise InputError(f"`{key}` is for a real server, but {name} names none.")
            else:
                services.append(task.once(find_service, name, task.folder))
        except InputError as error:
            where = f"services.{name}" if is_real(use.options) else "services"
            raise InputError(f"{task.file}: `{where}`: {error}") from None
    return services


def is_real(options: Mapping[str, object]) -> bool:
    return any(kind in options for kind in _REAL_KINDS)


def _real_service(name: str, task: Task, generated: Mapping[str, bytes] | None) -> RealService:
    data = task.services[name].data
    if generated is None and data and not (task.folder / data).exists():
        generated = generated_files(task.folder, 0)
    seed = Seed.at(task.folder, data, generated or {})
    if task.case and data:
        folder = (task.folder / data).parent if seed.is_one_file else task.folder / data
        templates = templates_among(seed.files, task.case.file)
        seed = replace(seed, files={**seed.files, **filled_files(templates, folder, task.case)})
    service = _kind_of(task.services[name].options)(name, task, seed)
    service.learn_tools()
    return service


def _kind_of(options: Mapping[str, object]) -> type[RealService]:
    if "app" in options:
        from pytest_claw.gateway.real.apps.service import AppService

        return AppService
    from pytest_claw.extras import require

    require("mcp", "an MCP server")
    from pytest_claw.gateway.real.mcp_service import McpService

    return McpService


def find_service(name: str, start: Path) -> Service:
    """Loads the nearest services/NAME.py above `start`, which is a task's folder."""
    parents = Path(os.path.normpath(start.absolute())).parents
    folders = [*(parent / "services" for parent in parents), BUNDLED_SERVICES]
    for folder in folders if _NAME.fullmatch(name) else ():
        if (path := folder / f"{name}.py").is_file():
            code = [read_text(file) for file in (path, *helpers_of(path).values())]
            with _importing:
                return _load(name, path, "\0".join(code))
    known = {known for folder in folders for known in _names_in(folder)}
    raise InputError(
        f"Unknown service {name!r}. {suggest(name.lower(), known)} "
        "A service of your own is a file services/NAME.py in a folder above the task."
    )


def bundled_services() -> list[Service]:
    return [find_service(name, BUNDLED_SERVICES) for name in _names_in(BUNDLED_SERVICES)]


def code_of(services: Iterable[Service]) -> dict[str, Path]:
    """The files that make up the services' hash, under the names that it gives them."""
    files = {}
    for service in services:
        files[service.name] = service.source
        files |= {f"{service.name}/{name}": file for name, file in service.helpers.items()}
    return {name: file.resolve() for name, file in files.items()}


def hash_in_0_2(services: Iterable[Service]) -> str:
    """The services' hash as version 0.2.0 saved it, so that its runs resume after an upgrade.

    The bundled services are part of the product, and changed with it. A user's own must not have.
    """
    digests = json.loads(Path(__file__).with_name("bundled-0.2.0.json").read_bytes())
    code, folder = code_of(services), (BUNDLED / "services").resolve()
    ours = {name: digests.get(name) for name, file in code.items() if file.parent == folder}
    return fingerprint(None, code, ours)


def _names_in(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.py") if _NAME.fullmatch(path.stem))


@cache
def _load(name: str, path: Path, code: str) -> Service:
    """Loads a service once for each state of `code`, the text of its file and its helpers."""
    try:
        with without_bytecode():
            module = import_file(path, version=code)
    except InputError as error:
        hint = _DICT_IN_A_UNION if "unhashable type: 'dict'" in str(error) else ""
        raise InputError(f"{error}{hint}") from None
    services = [value for value in vars(module).values() if isinstance(value, Service)]
    service = next((service for service in services if service.name == name), None)
    if service is None:
        raise InputError(
            f"{path}: defines no service named {name!r}. Add `service = Service({name!r})`."
        )
    service.source, service.helpers = path, helpers_of(path)
    service.description = inspect.cleandoc(module.__doc__ or "")
    return service
