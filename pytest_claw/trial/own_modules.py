"""Hashes the modules that a Python agent or a grader imports, and the variables that they read."""

import ast
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pytest_claw.models.keys import SECRET_NAME
from pytest_claw.task.contents import fingerprint

_VARIABLE = re.compile(r"""\b(?:environ(?:\.get\(|\[)|getenv\()\s*["'](\w+)["']""")
_ABSOLUTE_IMPORT = re.compile(rb"(?m)^\s*(?:from|import) +([A-Za-z_]\w*)")
_NOT_OWN = {"pytest_claw", *sys.stdlib_module_names}
_NOT_BEHAVIOUR = re.compile(
    r"(URL|URI|DSN|HOST|PORT|BASE|ENDPOINT|PROXY|PATH|DIR|HOME|PASS|PWD)$|^(PYTEST|CLAW)_", re.I
)
"""Variables that say where things are. Like keys, they may change before a resume."""


def modules_hash(start: Path, *other_roots: Path) -> str:
    """Covers what `start` imports, other than installed packages, even inside a function.

    Of a conftest.py, which holds more than the agent, it covers only the imports and variables.
    """
    roots = [*other_roots, *_roots(start)]
    files, variables = [start.resolve()], set()
    for file in files:
        source = file.read_bytes()
        variables |= set(_VARIABLE.findall(source.decode(errors="replace")))
        files += [
            each for each in dict.fromkeys(_imported(file, source, roots)) if each not in files
        ]
    kept = sorted(n for n in variables if not (SECRET_NAME.search(n) or _NOT_BEHAVIOUR.search(n)))
    files = [file for file in files if file.name != "conftest.py"]
    # Files are named by content, since their folders differ from one machine to the next.
    contents = sorted(fingerprint(None, {file.name: file}) for file in files)
    return fingerprint([contents, {name: os.getenv(name) for name in kept}], {})


def outside_modules_hash(grader: Path) -> str:
    """Empty for the usual grader, which imports none. Looking first spares parsing thousands."""
    imported = {name.decode() for name in _ABSOLUTE_IMPORT.findall(grader.read_bytes())}
    # The task's other hashes cover a link by its text alone.
    linked = [path.resolve() for path in grader.parent.glob("*.py") if path.is_symlink()]
    starts = [grader] * bool(imported - _NOT_OWN - {"pytest"}) + sorted(linked)
    return "".join(map(modules_hash, starts))


def _roots(start: Path) -> list[Path]:
    """The folders that absolute imports start from, less those of Python and its packages."""
    installed = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    folders = (Path(entry).absolute() for entry in (str(start.parent), ".", *sys.path))
    return [each for each in dict.fromkeys(folders) if not any(map(each.is_relative_to, installed))]


def _imported(file: Path, source: bytes, roots: list[Path]) -> Iterator[Path]:
    for level, name in _imports(source):
        parts = [part for part in name.split(".") if part]
        if not level and parts[0] in _NOT_OWN:
            continue
        for end in range(1, len(parts) + 1):
            folders = file.parents[level - 1 : level] if level else roots
            modules = (folder.joinpath(*parts[:end]) for folder in folders)
            forms = (f for m in modules for f in (m / "__init__.py", m.with_name(f"{m.name}.py")))
            if found := next(filter(Path.is_file, forms), None):
                yield found.resolve()


def _imports(source: bytes) -> Iterator[tuple[int, str]]:
    """Each import's number of leading dots, and its full name."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from ((0, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((node.level, f"{node.module or ''}.{a.name}") for a in node.names)
