"""Reads a grader's source, to find checks that would give full marks whatever the agent did."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from pytest_claw.errors import InputError

_Function = Callable[..., Any]
# Calls on these only read, so an item that drops their values has checked nothing.
_ONLY_READ = {"trace", "audit", "services", "task", "metrics", "re", "math", "print", "len", "bool"}


def refuse_unused_checks(file: Path) -> None:
    """Rejects a check with no `assert` or `return`, which would always give full marks."""
    if line := _line_of_unused_check(file.read_bytes()):
        raise InputError(
            f"{file}, line {line}: this check is thrown away. Put `assert` or `return` before it."
        )


@lru_cache(maxsize=16)
def _line_of_unused_check(source: bytes) -> int | None:
    statements: list[ast.AST] = [ast.parse(source)]
    own: set[str] = set()
    for node in statements:
        own |= {node.name} if isinstance(node, ast.FunctionDef) else set()
        if isinstance(node, ast.Expr) and _is_a_check(node.value, own):
            return node.lineno
        statements += (n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr))
    return None


def _is_a_check(expression: ast.expr, own_functions: set[str]) -> bool:
    match expression:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()) | ast.Attribute(attr="score"):
            return True
        case ast.BoolOp(values=[*_, last]):
            return _is_a_check(last, own_functions)
        case ast.Call(func=ast.Name(id="all" | "any" | "near" | "isinstance" as name)):
            return name not in own_functions
        case ast.Call(func=ast.Attribute(attr=method, value=owner)):
            searches = method in ("search", "match", "fullmatch") and ast.unparse(owner) == "re"
            return searches or method in ("exists", "startswith", "endswith", "isclose")
    return False


def returns_a_value(function: _Function) -> bool:
    """Whether the function has a `return` with something other than None after it."""
    if inspect.unwrap(function).__code__.co_name == "<lambda>":
        return True
    definition = _definition(function)
    return any(
        isinstance(node, ast.Return) and node.value and ast.unparse(node.value) != "None"
        for node in (_own_nodes(definition) if definition else ())
    )


def can_pass(item: _Function) -> bool:
    """False if the item returns only 0 or False, and ends in an assert: passing it gives None."""
    definition = _definition(item)
    if definition is None or hasattr(item, "__wrapped__") or not returns_a_value(item):
        return True
    values = (node.value for node in _own_nodes(definition) if isinstance(node, ast.Return))
    scores = any(v and not (isinstance(v, ast.Constant) and not v.value) for v in values)
    return scores or not any(isinstance(node, ast.Assert) for node in definition.body[-1:])


def can_fail(item: _Function, our_fixtures: set[str]) -> bool:
    """False if the item is sure to give full marks: neither it nor a helper checks anything."""
    definition = _definition(item)
    if definition is None or returns_a_value(item) or hasattr(item, "__wrapped__"):
        return True
    calls = any(isinstance(node, ast.Call) for node in _own_nodes(definition))
    # An item may do no more than name a fixture of the author's that asserts.
    by_fixture = not calls and not our_fixtures.issuperset(inspect.signature(item).parameters)
    return by_fixture or _checks(item, set())


def _checks(function: _Function, seen: set[_Function]) -> bool:
    definition = _definition(function)
    if definition is None or function in seen:
        return definition is None
    seen.add(function)
    nodes = [node for statement in definition.body for node in ast.walk(statement)]
    dropped = {node.value for node in nodes if isinstance(node, ast.Expr)}
    dropped |= {node.context_expr for node in nodes if isinstance(node, ast.withitem)}
    for node in nodes:
        if isinstance(node, ast.Assert | ast.Raise):
            return True
        if isinstance(node, ast.Call):
            root, target = _resolve(node.func, inspect.unwrap(function).__globals__)
            if _is_a_helper(target):
                if _checks(target, seen):
                    return True
            elif node in dropped and root not in _ONLY_READ:
                return True  # It is called for its effect, which may be to raise.
    return False


def _resolve(callee: ast.expr, names: dict[str, Any]) -> tuple[str, Any]:
    """The name that an expression starts with, and the global that it stands for, if any."""
    match callee:
        case ast.Name(id=name):
            return name, names.get(name)
        case ast.Attribute(value=owner, attr=name):
            root, found = _resolve(owner, names)
            return root, getattr(found, name, None) if isinstance(found, ModuleType) else None
        case ast.Subscript(value=owner) | ast.Call(func=owner):
            return _resolve(owner, names)[0], None
    return "", None


def _is_a_helper(value: Any) -> bool:
    if not inspect.isfunction(value):
        return False
    return str(value.__module__).partition(".")[0] not in sys.stdlib_module_names


def searches_text(function: _Function) -> bool:
    """Whether the function, or a helper that it names, uses regular expressions."""
    pending = [inspect.unwrap(function)]
    for each in pending:
        for name in _names(each.__code__):
            value = each.__globals__.get(name)
            if name in ("re", "search", "match", "fullmatch", "findall", "finditer", "sub"):
                return True
            if _is_a_helper(value) and value not in pending:
                pending.append(value)
    return False


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _own_nodes(definition: ast.FunctionDef) -> list[ast.AST]:
    nodes: list[ast.AST] = [*definition.body]
    for node in nodes:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            nodes += ast.iter_child_nodes(node)
    return nodes


def _definition(function: _Function) -> ast.FunctionDef | None:
    code = inspect.unwrap(function).__code__
    try:
        return _definitions(Path(code.co_filename).read_bytes()).get(code.co_firstlineno)
    except (OSError, SyntaxError):
        return None


@lru_cache(maxsize=16)
def _definitions(source: bytes) -> dict[int, ast.FunctionDef]:
    """A file's functions by their first line, which is that of the first decorator."""
    statements: list[ast.AST] = [ast.parse(source)]
    for node in statements:
        statements += (n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr))
    functions = (node for node in statements if isinstance(node, ast.FunctionDef))
    return {min([f.lineno, *(d.lineno for d in f.decorator_list)]): f for f in functions}
