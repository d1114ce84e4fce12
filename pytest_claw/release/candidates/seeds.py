"""Decides how many candidates each pattern gets, in proportion to demand."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path

from pytest_claw.errors import InputError, suggest
from pytest_claw.release.demand.patterns import Family, Pattern, slug
from pytest_claw.release.demand.weights import capped_shares, default_cap
from pytest_claw.spreadsheet import fold


@dataclass(frozen=True)
class Seed:
    name: str
    family: str
    pattern: Pattern
    turn: int
    """How many earlier seeds have the same pattern."""


def seeds(
    families: Sequence[Family],
    shares: Mapping[str, float],
    source: Path,
    count: int,
    day: date,
    dropped: Collection[str] = (),
) -> list[Seed]:
    """Plans `count` candidates. A family gets its next seed in place of each that was `dropped`.

    A larger count only adds some, so earlier work is kept.
    """
    known = {fold(family.name): family for family in families}
    for name in shares:
        if fold(name) not in known:
            hint = suggest(name, [family.name for family in families])
            raise InputError(f"{source}: patterns.yaml has no family {name!r}. {hint}")
    wanted = [name for name, share in shares.items() if share > 0]
    streams = [
        (seed for seed in _seeds_of(known[fold(name)], day) if seed.name not in dropped)
        for name in wanted
    ]
    return [next(streams[i]) for i, _ in islice(_turns([shares[n] for n in wanted]), count)]


def _seeds_of(family: Family, day: date) -> Iterator[Seed]:
    weights = [signal.weight for signal in family.signals]
    shares = iter(capped_shares(weights, default_cap(weights)))
    demand = [sum(islice(shares, len(pattern.signals))) for pattern in family.patterns]
    # The first pattern is the most typical of its family, so it has the first seed.
    stem = slug(family.name).replace("-", "_")
    for number, (index, turn) in enumerate(_turns(demand, first=0), 1):
        yield Seed(f"{stem}_{day:%y%m%d}_{number}", family.name, family.patterns[index], turn)


def _turns(shares: Sequence[float], first: int | None = None) -> Iterator[tuple[int, int]]:
    """Yields which share is next, by Sainte-Laguë's method, and its turns so far."""
    queue = sorted((index != first, -share, index, 0) for index, share in enumerate(shares))
    while True:
        _, _, index, had = heapq.heappop(queue)
        yield index, had
        heapq.heappush(queue, (True, -shares[index] / (2 * had + 3), index, had + 1))
