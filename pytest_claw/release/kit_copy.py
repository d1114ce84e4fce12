"""A frozen task's own copy of `pytest_claw.kit`, so that an upgrade cannot change the task."""

import ast
import re
import shutil
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.task.code import blaming

_KIT = Path(__file__).parents[1] / "kit"
_COPY = "_claw_kit"
_IMPORT = re.compile(rb"(?<=\bfrom )pytest_claw\.kit\b")
_NOT_IMPORTED = ("workspace", "data", "hidden")


def include_kit(folder: Path) -> None:
    """Points the imports of a task that has just been copied at a kit in its own folder."""
    for file in sorted(folder.rglob("*.py")):
        path = file.relative_to(folder)
        if path.parts[0] in _NOT_IMPORTED:
            continue
        code, uses = _IMPORT.subn(("." * len(path.parts) + _COPY).encode(), file.read_bytes())
        if _imports_kit(code, Path(folder.name, path)):
            raise InputError(
                f"{Path(folder.name, path)}: a release cannot follow this import of the kit. "
                "Write `from pytest_claw.kit import NAME`."
            )
        if uses:
            file.write_bytes(code)
            (folder / _COPY).mkdir(exist_ok=True)
            for module in _KIT.glob("*.py"):
                shutil.copyfile(module, folder / _COPY / module.name)


def _imports_kit(code: bytes, path: Path) -> bool:
    with blaming(path):
        nodes = list(ast.walk(ast.parse(code, str(path))))
    names = [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
    names += [
        f"{n.module}.{a.name}" for n in nodes if isinstance(n, ast.ImportFrom) for a in n.names
    ]
    return any(name.split(".")[:2] == ["pytest_claw", "kit"] for name in names)
