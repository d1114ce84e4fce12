"""Finds the programs that a grader's commands need, to report those that the sandbox lacks."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

_PLACEHOLDER = "\0"
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_LEADING_CD = re.compile(r"\A\s*cd [^;&|\n]+(?:&&|;)")
_PIPELINE_END = re.compile(r"[;\n(`#]|&&|(?<![<>|])&(?!>)")
_PROGRAM = re.compile(r"(?:\A|(?<!>)\|)\s*([A-Za-z][\w.+-]*)(?=[ \t|<>]|\Z)")
_DEFINES_A_FUNCTION = re.compile(r"\s*[\w.+-]+\s*\(")
_PROBE = re.compile(r"\b(?:command -v|which|type|hash)\s+(?:-\w+\s+)*([\w.+-]+)")


def programs_of(grader: Path) -> list[str]:
    """The programs that the file's `sandbox.run` commands are sure to start."""
    source = grader.read_bytes()
    if b"sandbox.run" not in source:
        return []
    commands = [
        _command_text(node.args[0])
        for node in _outside_branches(ast.parse(source))
        if isinstance(node, ast.Call) and node.args and ast.unparse(node.func) == "sandbox.run"
    ]
    # A grader that asks whether a program is there has a way to do without it.
    probed = {name for command in commands for name in _PROBE.findall(command)}
    return sorted({name for command in commands for name in _first_pipeline(command)} - probed)


def _outside_branches(tree: ast.AST) -> Iterator[ast.AST]:
    nodes = [tree]
    for node in nodes:
        yield node
        match node:
            case ast.If(test=first) | ast.IfExp(test=first) | ast.Match(subject=first):
                nodes.append(first)
            case ast.BoolOp(op=ast.Or(), values=[first, *_]):
                nodes.append(first)
            case ast.ExceptHandler():
                pass
            case _:
                nodes += ast.iter_child_nodes(node)


def _command_text(command: ast.expr) -> str:
    match command:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_command_text, parts))
    return _PLACEHOLDER


def _first_pipeline(command: str) -> list[str]:
    """The programs of the first pipeline. Later ones may be conditional, or use another PATH."""
    bare = _LEADING_CD.sub("", _QUOTED.sub(_PLACEHOLDER, command)).strip()
    if "||" in bare or _DEFINES_A_FUNCTION.match(bare):
        return []
    pipeline = _PIPELINE_END.split(bare, maxsplit=1)[0]
    # In `case x in a|b)` and `[[ $x =~ a|b ]]`, a bar is no pipe.
    return [] if re.search(r"\bcase |\[\[", pipeline) else _PROGRAM.findall(pipeline)
