"""Tables and paragraphs, written for a terminal, as Markdown or as LaTeX."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from tabulate import tabulate

from pytest_claw.reporting import text

_NARROWEST_NAME = 24
_MARKDOWN = re.compile(r"[\\`*_|<>&$~!]|\](?=[(\[:])|^[#+-](?=\s)")
_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the \\ that ends a row, LaTeX would read either as that command's argument.
    "[": "{[}",
    "*": "{*}",
}


@dataclass(frozen=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """How many columns, from the left, say what the row is about."""


@dataclass(frozen=True)
class Bullets:
    title: str
    entries: Sequence[str]


Block = Table | Bullets | str


def for_terminal(blocks: Iterable[Block], width: int) -> str:
    def fill(words: str, indent: str = "") -> str:
        plain = text.printable(words)
        return textwrap.fill(plain, width, subsequent_indent=indent, break_on_hyphens=False)

    def write(block: Block) -> str:
        if isinstance(block, Table):
            return fill(block.title) + "\n" + "\n\n".join(_folded(block, width))
        if isinstance(block, Bullets):
            return "\n".join([block.title, *(fill(f"- {entry}", "  ") for entry in block.entries)])
        return fill(block)

    return "\n\n".join(map(write, blocks))


def _folded(table: Table, width: int) -> Iterator[str]:
    """The table in as many pieces as it takes to fit, each with the text columns again."""
    columns = [list(column) for column in zip(table.headers, *table.rows, strict=True)]
    names, figures = columns[: table.text_columns], columns[table.text_columns :]

    def size(part: list[list[str]]) -> int:
        return sum(max(map(len, column)) + 2 for column in part) - 2

    for column in sorted(names, key=lambda column: -size([column])):
        room = max(size([column]) - (size(columns) - width), _NARROWEST_NAME)
        short = text.short_names(column, room)
        column[:] = [short[name] for name in column]
    pieces: list[list[list[str]]] = [[]]
    for column in figures:
        if pieces[-1] and size([*names, *pieces[-1], column]) > width:
            pieces.append([])
        pieces[-1].append(column)
    for piece in pieces:
        header, *rows = zip(*names, *piece, strict=True)
        yield text.grid(header, rows, table.text_columns)


def as_markdown(blocks: Iterable[Block]) -> str:
    def escape(words: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text.printable(words))

    def write(block: Block) -> str:
        if isinstance(block, str):
            return escape(block)
        if isinstance(block, Table):
            return f"### {escape(block.title)}\n\n{_tabulated(block, 'pipe', escape)}"
        return f"### {escape(block.title)}\n" + "".join(f"\n- {escape(e)}" for e in block.entries)

    return "\n\n".join(map(write, blocks))


def as_latex(blocks: Iterable[Block]) -> str:
    def escape(words: str) -> str:
        return text.printable(words).translate(str.maketrans(_LATEX))

    def write(block: Block) -> str:
        if isinstance(block, str):
            return escape(block)
        if isinstance(block, Bullets):
            return escape(f"{block.title}: {'; '.join(block.entries)}.")
        caption, body = escape(block.title), _tabulated(block, "latex_raw", escape)
        return f"\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n{body}\n\\end{{table}}"

    return "\n\n".join(map(write, blocks))


def _tabulated(table: Table, style: str, escape: Callable[[str], str]) -> str:
    align = ["left" if i < table.text_columns else "right" for i in range(len(table.headers))]
    rows = [[escape(cell) for cell in row] for row in table.rows]
    headers = [escape(header) for header in table.headers]
    return tabulate(rows, headers, style, disable_numparse=True, colalign=align)
