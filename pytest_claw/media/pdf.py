"""PDF pages, decoded by poppler."""

import re
from typing import TYPE_CHECKING

from pytest_claw.media.confined import Job, OutOfRange, absolute, untrusted_output
from pytest_claw.media.pictures import decode

if TYPE_CHECKING:
    from PIL.Image import Image


def page_count(job: Job, path: str) -> int:
    # The last match, since a title can hold a line that looks the same.
    with untrusted_output():
        return int(re.findall(r"(?m)^Pages: +(\d{1,9})$", job.text("pdfinfo", absolute(path)))[-1])


def page(job: Job, path: str, number: int, longest_side: int) -> "Image":
    only = ("-f", number, "-l", number, "-singlefile", "-cropbox")
    rendered = job.binary("pdftoppm", *only, "-scale-to", longest_side, absolute(path))
    return decode(rendered, (longest_side + 1) ** 2)


def texts(job: Job, path: str, first: int, last: int) -> list[str]:
    """The text of each page."""
    pages = ("-f", first, "-l", last)
    text = job.text("pdftotext", *pages, "-layout", "-enc", "UTF-8", absolute(path), "-")
    return [each.rstrip() for each in text.removesuffix("\f").split("\f", last - first)]


def parse_pages(written: str, total: int, limit: int) -> tuple[list[int], bool]:
    """The first `limit` pages of a list such as "1-3, 7, 10-", and whether it names more."""
    pages: dict[int, None] = {}
    for part in re.split("[,;，、]", written.strip("[] ") or "1-"):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:([-–~])\s*(\d{1,9})?\s*)?", part)
        if not match:
            raise OutOfRange(f"{part[:40]!r} is not a page or a range. Write pages as in 1-3,7")
        first = int(match[1])
        last = min(int(match[3] or total), total) if match[2] else first
        if not 1 <= first <= last <= total:
            raise OutOfRange(f"There is no page {part.strip()}: the pages are 1-{total}")
        pages |= dict.fromkeys(range(first, min(last, first + limit) + 1))
    return list(pages)[:limit], len(pages) > limit
