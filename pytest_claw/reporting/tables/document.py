"""Tables and paragraphs, written for a terminal, as Markdown or as LaTeX."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from tabulate import tabulate

from pytest_claw.reporting import text

_NARROWEST_NAME = 24
# What an `article` page holds in the style below, in characters and in rows.
_LATEX_WIDTH, _LATEX_ROWS = 84, 45
_LATEX_STYLE = r"\footnotesize\setlength{\tabcolsep}{4pt}"
_MARKDOWN = re.compile(r"[\\`*_|<>&$~!]|\](?=[(\[:])|^[#+-](?=\s)")
_LINKED = re.compile(
    r"""(?<! [^\s\\`|] ) ( [^\s\\`|]*
    (?: @ (?! (?<=Pass@) \d+ [.,;)]* (?!\S) ) | \#\d | gh-\d | :// | www\. | :[\w+-]+: )
    [^\s\\`|]* (?<![.,;)]) )""",
    re.VERBOSE | re.IGNORECASE,
)
"""A word in which GitHub may find a mention, an issue, an address or an emoji.

A backslash does not stop that, but a code span does. The word has nothing that could end the span.
"""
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
class TextTable:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """How many columns, from the left, say what the row is about."""


@dataclass(frozen=True)
class Bullets:
    title: str
    entries: Sequence[str]


class Command(str):
    """A command to copy. It is never wrapped in a terminal."""


Block = TextTable | Bullets | str


def for_terminal(blocks: Iterable[Block], width: int) -> str:
    def fill(words: str, indent: str = "") -> str:
        plain = text.printable(words)
        return textwrap.fill(plain, width, subsequent_indent=indent, break_on_hyphens=False)

    def write(block: Block) -> str:
        if isinstance(block, TextTable):
            pieces = _split_to_fit(_shortened(block, width), width)
            grids = (text.grid(piece.headers, piece.rows, piece.text_columns) for piece in pieces)
            return fill(block.title) + "\n" + "\n\n".join(grids)
        if isinstance(block, Bullets):
            return "\n".join([block.title, *(fill(f"- {entry}", "  ") for entry in block.entries)])
        return text.printable(block) if isinstance(block, Command) else fill(block)

    return "\n\n".join(map(write, blocks))


def _columns(table: TextTable) -> list[list[str]]:
    return [list(column) for column in zip(table.headers, *table.rows, strict=True)]


def _size(columns: list[list[str]]) -> int:
    return sum(max(map(len, column)) + 2 for column in columns) - 2


def _with_columns(table: TextTable, columns: list[list[str]]) -> TextTable:
    headers, *rows = zip(*columns, strict=True)
    return replace(table, headers=headers, rows=rows)


def _shortened(table: TextTable, width: int) -> TextTable:
    columns = _columns(table)
    for column in sorted(columns[: table.text_columns], key=lambda column: -_size([column])):
        room = max(_size([column]) - (_size(columns) - width), _NARROWEST_NAME)
        short = text.short_names(column, room)
        column[:] = [short[name] for name in column]
    return _with_columns(table, columns)


def _split_to_fit(table: TextTable, width: int) -> list[TextTable]:
    """Splits a table into pieces that fit the width, each repeating the text columns."""
    columns = _columns(table)
    names, figures = columns[: table.text_columns], columns[table.text_columns :]
    pieces: list[list[list[str]]] = [[]]
    for column in figures:
        if pieces[-1] and _size([*names, *pieces[-1], column]) > width:
            pieces.append([])
        pieces[-1].append(column)
    return [_with_columns(table, names + piece) for piece in pieces]


def as_markdown(blocks: Iterable[Block]) -> str:
    def escape(words: str) -> str:
        return "".join(
            f"`{part}`" if index % 2 else _MARKDOWN.sub(r"\\\g<0>", part)
            for index, part in enumerate(_LINKED.split(text.printable(words)))
        )

    def write(block: Block) -> str:
        if isinstance(block, str):
            return escape(block)
        if isinstance(block, TextTable):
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
        first, *rest = (
            f"{_LATEX_STYLE}\n"
            + _tabulated(replace(piece, rows=piece.rows[i : i + _LATEX_ROWS]), "latex_raw", escape)
            for piece in _split_to_fit(block, _LATEX_WIDTH)
            for i in range(0, len(piece.rows), _LATEX_ROWS)
        )
        title = escape(block.title)
        if not rest:
            return f"\\begin{{table}}\n\\centering\n\\caption{{{title}}}\n{first}\n\\end{{table}}"
        # A float cannot run over several pages.
        parts = [f"{title}\\par\\nopagebreak\n{first}", *rest]
        return "\n".join(f"\\begin{{center}}\n{part}\n\\end{{center}}" for part in parts)

    return "\n\n".join(map(write, blocks))


def _tabulated(table: TextTable, style: str, escape: Callable[[str], str]) -> str:
    align = ["left" if i < table.text_columns else "right" for i in range(len(table.headers))]
    rows = [[escape(cell) for cell in row] for row in table.rows]
    headers = [escape(header) for header in table.headers]
    return tabulate(rows, headers, style, disable_numparse=True, colalign=align)
