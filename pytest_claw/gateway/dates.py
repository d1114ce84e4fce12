"""Normalises services' dates and times to ISO text, which sorts and compares correctly."""

from pytest_claw.schemas import parse_moment

_MAX_LENGTH = 100


def spell_moment(text: str) -> str:
    """YYYY-MM-DDTHH:MM, with seconds only if there are any; else a ValueError."""
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"{text[:40]!r}... is not a date. Write it as YYYY-MM-DD.")
    moment = parse_moment(text.strip())
    # Services share one local time. Converting, or dropping the offset, could each be wrong.
    if moment.utcoffset():
        raise ValueError(f"{text!r} has a UTC offset. Write the local time without one.")
    return moment.replace(tzinfo=None).isoformat("T", "seconds" if moment.second else "minutes")


def spell_day(text: str) -> str:
    """YYYY-MM-DD; else a ValueError."""
    return spell_moment(text)[:10]
