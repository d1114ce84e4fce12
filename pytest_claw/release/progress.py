"""Progress goes to standard error, so that standard output holds only results."""

import sys

from pytest_claw.reporting.text import printable


def progress(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)
