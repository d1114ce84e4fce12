"""Masks the text that differs between two runs of the same work, such as timestamps."""

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cache, partial

_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
_TIME_AFTER_DAY = r"(?:,? \d{4})?(?:[T, ]+(?:at )?\d\d?:\d\d(?::[\d.,]+)?(?: [AP]M)?)?"
_ALWAYS = (
    r"(?<![\d:T])(?<!\d )\d\d:\d\d:\d\d(?:[.,]\d+)?",  # A time of day, not after a date.
    r"\b1[7-9]\d{8}(?:\d{3}){0,3}(?:\.\d+)?\b",  # Seconds since 1970, or their fractions.
    r"(?<![\d.])\d+\.\d+ ?(?:m?s|sec|seconds)\b|\b\d+ ?ms\b",  # A measured duration.
    r"\b0x[0-9a-f]{10,}|\b127\.0\.0\.1:\d{5}|\bclaw-[0-9a-f]{48}",  # Addresses, and our token.
    r"Started process \d+",  # From our Bash tool.
    r"Chunk ID: \w+|Wall time:? [\d.]+",  # From Codex CLI.
)


def masker(days: Iterable[str]) -> Callable[[str], str]:
    return cache(partial(_pattern(days).sub, "…"))


def times_in(text: str, days: Iterable[str]) -> set[str]:
    """The masked parts that are long enough not to turn up by chance, unlike `0.5s`."""
    return {found for found in _pattern(days).findall(text) if len(found) >= len("12:00:00")}


def _pattern(days: Iterable[str]) -> re.Pattern[str]:
    """Of dates, only the `days` on which the work ran are masked. Others are the task's own."""
    near = {date.fromisoformat(day) + timedelta(shift) for day in days for shift in (-1, 0, 1)}
    spellings = "|".join(sorted(spelling for day in near for spelling in _spellings(day)))
    dates = rf"{_WEEKDAY}(?<!\d)(?:{spellings})(?!\d){_TIME_AFTER_DAY}"
    return re.compile("|".join([dates, *_ALWAYS]))


def _spellings(day: date) -> list[str]:
    month, number = rf"{day:%b}[a-z]*", f"0?{day.day}"
    return [
        rf"{day.year}[-/]0?{day.month}[-/]{number}",
        rf"0?{day.month}/{number}/{day.year}",
        rf"{month} +{number}",
        rf"{number} {month} {day.year}",
    ]
