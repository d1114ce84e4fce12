"""The most downloaded skills, from ClawHub's listing API."""

import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import requests

from pytest_claw.errors import InputError, Outage
from pytest_claw.files import read_data, write_json
from pytest_claw.models.spec import without_credentials
from pytest_claw.release.progress import progress
from pytest_claw.release.signals import Signal, tidy, top
from pytest_claw.reporting.text import printable

PAGE_SIZE = 200
ATTEMPTS = 6
MAX_WAIT = 300
MAX_FRUITLESS_PAGES = 100
_RESUME = "Run the command again to go on from this page."


def most_downloaded(site: str, count: int, checkpoint: Path) -> list[Signal]:
    """Fetches the top skills. Each page is saved to `checkpoint`, so that a new run resumes."""
    url = f"{site.rstrip('/')}/api/v1/skills"
    cursor, found = _resumed(checkpoint, url)
    fruitless = 0
    with requests.Session() as session:
        session.headers["User-Agent"] = "pytest-claw"
        while len(found) < count:
            items, cursor = _page(session, url, cursor)
            before = len(found)
            # Counts move while we page, so a skill can turn up twice.
            for item in filter(lambda item: tidy(item.get("slug")), items):
                found.setdefault(_identity(item), _signal(item))
            progress(f"{min(len(found), count):,} of {count:,} skills")
            # A short page is not the end, nor is an empty one: only the cursor says so.
            if not cursor:
                break
            fruitless = 0 if len(found) > before else fruitless + 1
            if fruitless == MAX_FRUITLESS_PAGES:
                raise Outage(f"{site} sent {fruitless} pages in a row with no new skill.")
            saved = {identity: vars(signal) for identity, signal in found.items()}
            write_json(checkpoint, {"url": url, "cursor": cursor, "skills": saved})
    if not found:
        raise Outage(f"{site} lists no skills.")
    checkpoint.unlink(missing_ok=True)
    return _with_distinct_ids(top(list(found.values()), count))


def _identity(item: dict[str, Any]) -> str:
    """A slug is unique only for each publisher, whom the listing omits, so the time is added."""
    return f"{tidy(item['slug'])} {tidy(item.get('createdAt'))}"


def _with_distinct_ids(signals: list[Signal]) -> list[Signal]:
    seen = Counter[str]()
    distinct = []
    for signal in signals:
        seen[signal.id] += 1
        suffix = f"~{seen[signal.id]}" if seen[signal.id] > 1 else ""
        distinct.append(replace(signal, id=signal.id + suffix))
    return distinct


def _resumed(checkpoint: Path, url: str) -> tuple[str | None, dict[str, Signal]]:
    saved = read_data(checkpoint) if checkpoint.exists() else {}
    if saved.get("url") != url or "skills" not in saved:
        return None, {}
    return saved["cursor"], {key: Signal(**signal) for key, signal in saved["skills"].items()}


def _page(session: requests.Session, url: str, cursor: str | None) -> tuple[list[Any], str | None]:
    query = {"sort": "downloads", "limit": str(PAGE_SIZE), "cursor": cursor}
    shown = without_credentials(url)
    for attempt in range(1, ATTEMPTS + 1):
        wait = 2 ** (attempt - 1)
        try:
            response = session.get(url, params=query, timeout=60)
        except ValueError:
            raise InputError(f"{shown} is not an address like https://host.") from None
        except requests.RequestException as error:
            trouble = f"could not be reached ({type(error).__name__})"
        else:
            if response.ok:
                return _listing(response, shown)
            trouble = f"answered {response.status_code} ({printable(response.text.strip()[:200])})"
            if response.status_code != 429 and response.status_code < 500:
                raise Outage(f"{shown} {trouble}.")
            asked = response.headers.get("Retry-After", "")
            wait = int(asked) if asked.isdecimal() else wait
        if wait > MAX_WAIT:
            raise Outage(f"{shown} {trouble}, and asks for a wait of {wait} s. {_RESUME}")
        if attempt < ATTEMPTS:
            progress(f"The server {trouble}; waiting {wait} s")
            time.sleep(wait)
    raise Outage(f"{shown} {trouble}, {ATTEMPTS} times. {_RESUME}")


def _listing(response: requests.Response, shown: str) -> tuple[list[Any], str | None]:
    try:
        body = response.json()
    except (ValueError, RecursionError):
        body = None
    match body:
        case {"items": list(items), "nextCursor": str() | None as cursor}:
            return [item for item in items if isinstance(item, dict)], cursor
    raise Outage(f"{shown} did not answer with a listing, which has `items` and `nextCursor`.")


def _signal(item: dict[str, Any]) -> Signal:
    match item:
        case {"stats": {"downloads": int() | float() as downloads}} if 0 < downloads < 1e15:
            weight = float(downloads)
        case _:
            weight = 0.0
    slug = tidy(item.get("slug"))
    text = tidy(item.get("summary")) or tidy(item.get("description"))
    return Signal(slug, tidy(item.get("displayName")) or slug, text, weight)
