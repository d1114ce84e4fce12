"""Finding a service by name: first in the task's project, then among the bundled ones."""

import hashlib
import inspect
import os
import re
import sys
import threading
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType

from pytest_claw.errors import InputError, suggest
from pytest_claw.files import read_text
from pytest_claw.gateway.service import Service
from pytest_claw.locations import BUNDLED

BUNDLED_SERVICES = BUNDLED / "services"

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_DICT_IN_A_UNION = (
    "this Python allows no `Annotated[...]` with a dict in a union. Write "
    "`Annotated[int | None, {...}]`, or `Limits(...)` from pytest_claw.gateway.records instead."
)
_importing = threading.RLock()


def find_service(name: str, start: Path) -> Service:
    """`start` is a task's folder. The search begins above it."""
    parents = Path(os.path.normpath(start.absolute())).parents
    folders = [*(parent / "services" for parent in parents), BUNDLED_SERVICES]
    for folder in folders if _NAME.fullmatch(name) else ():
        if (path := folder / f"{name}.py").is_file():
            with _importing:
                return _load(name, path, read_text(path))
    known = {known for folder in folders for known in _names_in(folder)}
    raise InputError(
        f"Unknown service {name!r}. {suggest(name.lower(), known)} "
        "A service of your own is a file services/NAME.py in a folder above the task."
    )


def bundled_services() -> list[Service]:
    return [find_service(name, BUNDLED_SERVICES) for name in _names_in(BUNDLED_SERVICES)]


def _names_in(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.py") if _NAME.fullmatch(path.stem))


@cache
def _load(name: str, path: Path, code: str) -> Service:
    module = _run(path, code)
    services = [value for value in vars(module).values() if isinstance(value, Service)]
    service = next((service for service in services if service.name == name), None)
    if service is None:
        raise InputError(
            f"{path}: defines no service named {name!r}. Add `service = Service({name!r})`."
        )
    service.source = path
    service.description = inspect.cleandoc(module.__doc__ or "")
    return service


def _run(path: Path, code: str) -> ModuleType:
    # Two projects may each have a mail.py, so the module is named after its whole path.
    module = ModuleType(f"claw_service_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    # Dataclasses and type hints look their module up here.
    sys.modules[module.__name__] = module
    try:
        exec(compile(code, path, "exec"), vars(module))
    except SyntaxError as error:
        where = f"{error.filename or path}, line {error.lineno or 1}"
        raise InputError(f"{where}: not valid Python: {error.msg}.") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f.lineno for f in reversed(frames) if f.filename == str(path)), 1)
        in_union = "unhashable" in str(error) and Path(frames[-1].filename).name == "typing.py"
        problem = _DICT_IN_A_UNION if in_union else f"{type(error).__name__}: {error}"
        raise InputError(f"{path}, line {line}: {problem}") from None
    return module
