"""The live web for the `web` service: searching with ddgs, reading pages with trafilatura."""

import re
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, NoReturn

from flask import abort
from werkzeug.exceptions import default_exceptions

from pytest_claw.errors import ServiceError
from pytest_claw.gateway.live_web.public_http import FetchError, download

_SEARCH_SECONDS = 10
# Any working search engine has results for this.
_CONTROL_QUERY = "weather forecast"
# ddgs also asks these, and they answer when every search engine blocks us.
_ENCYCLOPAEDIA = re.compile(r"https?://([\w-]+\.)*(wikipedia\.org|grokipedia\.com)/")


def missing() -> str | None:
    if all(find_spec(library) for library in ("ddgs", "trafilatura")):
        return None
    return (
        'The live web needs the `web` extra: run `pip install ".[web]"` in a clone of '
        "pytest-claw, or `pip install ddgs trafilatura`."
    )


def search(query: str, max_results: int) -> list[dict[str, Any]]:
    """Searches the web. Raises ServiceError if the search is down.

    ddgs raises the same error for an outage and for no results, so a control query decides.
    """
    with suppress(Exception):
        if _has_engine_results(results := _query_ddgs(query, max_results)):
            return results
    try:
        control = _query_ddgs(_CONTROL_QUERY, 10)
    except Exception as error:
        raise ServiceError(f"The live web search is not answering: {error}") from error
    if not _has_engine_results(control):
        raise ServiceError("The live web search is not answering: every search engine is blocked.")
    try:
        return _query_ddgs(query, max_results)
    except Exception:
        return []


def fetch(url: str) -> dict[str, Any]:
    """A page's `url`, `title`, `published` and `content`; else an error reply for the agent."""
    import trafilatura
    from charset_normalizer import from_bytes

    try:
        reply = download(url)
    except FetchError as error:
        fail(error.status, str(error))
    is_html = "html" in reply.media_type
    if not is_html and not reply.media_type.startswith("text/") and not _is_data(reply.media_type):
        abort(415, f"That is {reply.media_type}, not a page of text.")
    text = str(from_bytes(reply.body).best() or "")
    page = {"url": reply.url, "title": "", "published": None, "content": text}
    if not is_html:
        return page
    details = trafilatura.extract_metadata(text, extensive=False)
    content = trafilatura.extract(text, reply.url, output_format="markdown", include_links=True)
    return page | {
        "title": details.title or "",
        "published": details.date,
        "content": content or "",
    }


def fail(status: int, message: str) -> NoReturn:
    """Passes a site's failure on to the agent. Sites use codes that Flask lacks."""
    abort(status if status in default_exceptions else 502, description=message)


def _is_data(media_type: str) -> bool:
    return media_type.endswith(("json", "xml"))


def _has_engine_results(results: list[dict[str, Any]]) -> bool:
    return any(not _ENCYCLOPAEDIA.match(result["url"]) for result in results)


def _query_ddgs(query: str, max_results: int) -> list[dict[str, Any]]:
    from ddgs import DDGS

    hits = DDGS(timeout=_SEARCH_SECONDS).text(query, max_results=max_results)
    return [
        {"title": hit["title"], "url": hit["href"], "published": None, "snippet": hit["body"]}
        for hit in hits
    ]
