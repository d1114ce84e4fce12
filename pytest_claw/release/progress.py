"""Working through a long stage, and showing how far it has come."""

import sys
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from pytest_claw.reporting.text import printable

Job = TypeVar("Job")
Result = TypeVar("Result")


def progress(message: str) -> None:
    """Prints to standard error, so that standard output holds only results."""
    print(printable(message), file=sys.stderr, flush=True)


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job], width: int) -> Iterator[Result]:
    """Yields results as they finish. Unlike an executor's, these threads do not delay Ctrl-C."""
    with ThreadPool(width) as pool:
        yield from pool.imap_unordered(work, jobs)
