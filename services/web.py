"""The web: the task's recorded pages or, with the option `live`, the real one."""

from typing import Annotated
from urllib.parse import unquote

from flask import abort

from pytest_claw import Service
from pytest_claw.gateway import live_web
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import Limits, Page, Record, State, paged_text, ranked
from pytest_claw.gateway.search import snippet

_MAX_REDIRECTS = 5
_SNIPPET_LENGTH = 200

_PAGE = s.record(
    url=s.required(s.text()),
    title=s.text(),
    content=s.text(about="plain text or Markdown"),
    published=s.day(),
    snippet=s.text(about="for search results; by default an excerpt"),
    tags=s.many(about="more words to find it by; never shown"),
    listed=s.flag(True, "false keeps it out of search results"),
    status=s.whole(200, "400 or more makes fetching it fail"),
    redirect=s.text(about="another page's URL"),
    extras=s.mapping(),
)
service = Service(
    "web",
    s.record(pages=s.many(_PAGE, unique="url")),
    missing=lambda options: live_web.missing() if options.get("live") else None,
)


@service.tool(name="WebSearch", effect="read")
def search(
    state: State,
    query: Annotated[str, Limits(pattern=r"\S", maxLength=500)],
    max_results: Annotated[int, Limits(minimum=1, maximum=20)] = 5,
) -> Record:
    """Search the web. Gives the title, URL and a short excerpt of each result, best first. Read a
    page with WebFetch."""
    if service.options.get("live"):
        return {"results": live_web.search(query, max_results)}
    listed = [page for page in state["pages"] if page["listed"] and not page["redirect"]]
    found = ranked(listed, query, "title", "content")
    return {"results": [_result(page, query) for page in found[:max_results]]}


@service.tool(name="WebFetch", effect="read")
def fetch(state: State, url: str, page: Page = 1) -> Record:
    """Read the text of a web page. A long one comes in several pages."""
    found = _live_page(state, url) if service.options.get("live") else _recorded_page(state, url)
    details = {field: found[field] for field in ("url", "title", "published", "extras")}
    return details | paged_text(found["content"], page)


def _result(page: Record, query: str) -> Record:
    excerpt = page["snippet"] or snippet(page["content"], query, _SNIPPET_LENGTH)
    return {field: page[field] for field in ("title", "url", "published")} | {"snippet": excerpt}


def _recorded_page(state: State, url: str) -> Record:
    pages: dict[str, Record] = {_identity(page["url"]): page for page in state["pages"]}
    for _ in range(_MAX_REDIRECTS + 1):
        page = pages.get(_identity(url)) or abort(404, f"There is no page at {url[:200]}.")
        if page["status"] >= 400:
            live_web.fail(page["status"], f"The site answered {page['status']}.")
        if not page["redirect"]:
            return page
        url = page["redirect"]
    return abort(502, "Too many redirects.")


def _live_page(state: State, url: str) -> Record:
    # Keeping the page makes its parts fit together, and shows graders what the agent could read.
    fetched: Record = state.setdefault("fetched", {})
    if url not in fetched:
        fetched[url] = live_web.fetch(url) | {"extras": {}}
    return dict(fetched[url])


def _identity(url: str) -> str:
    """Without what seldom makes another page: scheme, www, a last slash, and the fragment."""
    address = unquote(url.strip().partition("#")[0])
    host, _, path = address.split("://", 1)[-1].partition("/")
    return f"{host.lower().removeprefix('www.')}/{path.rstrip('/')}"
