"""Shares of demand, and the file in which a person can change them."""

from collections.abc import Mapping, Sequence
from math import fsum
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.files import write_bytes
from pytest_claw.release.amounts import read_amounts
from pytest_claw.spreadsheet import csv_text, fold, read_sheet


def default_cap(weights: Sequence[float]) -> float:
    """The default cap: 2%, or more with so few signals that 2% would make them all equal."""
    return max(0.02, min(2 / max(sum(weight > 0 for weight in weights), 1), 0.25))


def capped_shares(weights: Sequence[float], cap: float) -> list[float]:
    """Shares in proportion to `weights`, except that none exceeds `cap`. The excess is spread."""
    rising = sorted(weight for weight in weights if weight > 0)
    if not rising:
        return [1 / len(weights)] * len(weights)
    # Where the cap is below an equal share, equal shares are the nearest thing to it.
    ceiling, below = rising[0], 0.0
    for index, weight in enumerate(rising):
        above = len(rising) - index
        if weight * (1 - cap * above) > cap * below:
            ceiling = cap * below / (1 - cap * above) or ceiling
            break
        ceiling, below = weight, below + weight
    total = fsum(min(weight, ceiling) for weight in weights)
    return [min(weight, ceiling) / total for weight in weights]


def save_weights(path: Path, shares: Mapping[str, float], *, force: bool) -> bool:
    """Writes the shares. False if the file has other ones, which are kept as a person's edits."""
    rows = [(family, f"{share:.4%}") for family, share in shares.items()]
    content = csv_text([("family", "share"), *rows]).encode()
    if force or not path.exists():
        write_bytes(path, content)
    return path.read_bytes() == content


def read_weights(path: Path) -> dict[str, float]:
    """Reads the shares and scales them to sum to 1, so that a person can edit just one."""
    sheet = read_sheet(path, ["family"])
    names = [fold(name) for name in sheet.header]
    column = next((names.index(name) for name in ("share", "weight") if name in names), None)
    if column is None:
        raise InputError(f"{path}: needs a column named 'share'.")
    families: dict[str, str] = {}
    cells = {}
    for line, row in sheet.rows:
        family = row[names.index("family")]
        if fold(family) in ("total", "totals", "grandtotal", "sum"):
            continue
        if not fold(family) or fold(family) in families:
            cause = f"{family!r} appears twice" if fold(family) else "the row names no family"
            raise InputError(f"{path}, line {line}: {cause}.")
        families[fold(family)], cells[line] = family, row[column]
    if len({cell.endswith("%") for cell in cells.values() if cell.strip("0.,")}) > 1:
        line = next(n for n, cell in cells.items() if cell.strip("0.,") and cell[-1] != "%")
        raise InputError(f"{path}, line {line}: {cells[line]!r} lacks the % that other rows have.")
    amounts = read_amounts(path, cells)
    if not (total := fsum(amounts)):
        raise InputError(f"{path}: no family has a share above 0.")
    return {name: amount / total for name, amount in zip(families.values(), amounts, strict=True)}
