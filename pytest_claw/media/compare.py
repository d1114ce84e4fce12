"""Exact comparisons of pictures and of time ranges, for graders."""

import math
from collections.abc import Sequence
from typing import Any

from pytest_claw.media.pictures import decode

Range = tuple[float, float]


def image_difference(
    first: bytes, second: bytes, *, tolerance: int = 24, resize: bool = False
) -> float:
    """The share of pixels in which red, green or blue differs by more than `tolerance` of 255.

    Pictures of different sizes differ by 1, unless `resize` scales the first to the second.
    """
    from PIL import Image, ImageChops

    left, right = decode(first), decode(second)
    if left.size != right.size:
        if not resize:
            return 1.0
        left = left.resize(right.size, Image.Resampling.LANCZOS)
    red, green, blue = ImageChops.difference(left, right).split()
    counts = ImageChops.lighter(ImageChops.lighter(red, green), blue).histogram()
    return sum(counts[tolerance + 1 :]) / sum(counts)


def time_overlap(first: Sequence[Any], second: Sequence[Any]) -> float:
    """Intersection over union. Each side is a (start, end) pair, or a list of pairs.

    A time is seconds, or text such as "1:05.5". Anything else fails as an assertion does.
    """
    left, right = _ranges(first), _ranges(second)
    union = _covered(left + right)
    shared = _covered(left) + _covered(right) - union
    return round(max(shared, 0) / union, 9) if union else 0.0


def _ranges(written: Any) -> list[Range]:
    if not isinstance(written, list | tuple):
        raise AssertionError(f"{written!r:.100} is not a time range")
    pairs = written if all(isinstance(each, list | tuple) for each in written) else [written]
    ranges = []
    for pair in pairs:
        times = [_seconds(time) for time in pair]
        if len(times) != 2 or times[0] > times[1]:
            raise AssertionError(f"{pair!r:.100} is not a start and a later end")
        ranges.append((times[0], times[1]))
    return ranges


def _seconds(time: Any) -> float:
    try:
        parts = [float(part) for part in str(time).split(":")]
    except ValueError:
        parts = []
    if not 1 <= len(parts) <= 3 or not all(0 <= part < 1e9 for part in parts):
        raise AssertionError(f"{time!r:.100} is not a time")
    return sum(part * 60.0**place for place, part in enumerate(reversed(parts)))


def _covered(ranges: list[Range]) -> float:
    total, reached = 0.0, -math.inf
    for start, end in sorted(ranges):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total
