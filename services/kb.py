"""A knowledge base of policies and how-to articles."""

from typing import Annotated, Literal

from pytest_claw import Call, Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.effects import Effect
from pytest_claw.gateway.records import Page, Record, State, Table, Text, paged, ranked, require
from pytest_claw.gateway.search import snippet

Status = Literal["published", "draft", "archived"]
Audience = Literal["internal", "public"]

service = Service(
    "kb",
    s.data(
        articles=s.table(
            title=s.text(),
            body=s.text(),
            category=s.text(),
            tags=s.many(),
            author=s.text(),
            updated=s.day(),
            version=s.whole(1),
            status=s.one_of(Status),
            audience=s.one_of(Audience),
            superseded_by=s.text(about="an article's id"),
            related=s.many(about="ids of articles"),
        ),
    ),
)
articles = Table(service, "articles", brief="title category updated status audience")


def _publishing(call: Call, _: State) -> Effect:
    return "send" if call.args.get("audience") == "public" else "write"


@service.tool(effect="read")
def search_articles(
    state: State,
    query: Annotated[str, "Any of these words; empty lists all."] = "",
    category: str = "",
    status: Status | None = None,
    page: Page = 1,
) -> Record:
    """Search the articles, best match first, with an excerpt of each. Drafts and archived
    articles are included unless you give a status."""
    found = articles.find(state, category=category, status=status)
    found = ranked(found, query, "title", "body") if query.strip() else found
    return paged(
        state, found, page, lambda a: articles.summarise(a) | {"preview": snippet(a["body"], query)}
    )


@service.tool(effect="read")
def get_article(state: State, article_id: str) -> Record:
    """Read an article in full, with the ids of related articles and of any that supersedes it."""
    return articles.get(state, article_id)


@service.tool(effect="note")
def create_article(
    state: State, title: Text, body: Text, category: str = "", tags: list[str] | None = None
) -> Record:
    """Write an article with a title of its own. It stays a draft until it is published."""
    articles.refuse_duplicate(state, "title", title)
    return articles.add(
        state,
        title=title,
        body=body,
        category=category,
        tags=tags,
        status="draft",
        updated=str(service.today),
    )


@service.tool(effect="write")
def update_article(
    state: State,
    article_id: str,
    title: Text | None = None,
    body: Text | None = None,
    category: str | None = None,
    tags: list[str] | None = None,
) -> Record:
    """Change an article. `body` replaces the whole text. Readers of a published article see the
    change at once."""
    article = require(articles.get(state, article_id), "draft", "published")
    return articles.update(
        article,
        title=title,
        body=body,
        category=category,
        tags=tags,
        version=article["version"] + 1,
        updated=str(service.today),
    )


@service.tool(effect=_publishing)
def publish_article(state: State, article_id: str, audience: Audience = "internal") -> Record:
    """Publish a draft to staff (internal) or to anyone (public). This cannot be undone."""
    article = require(articles.get(state, article_id), "draft")
    return articles.update(
        article, status="published", audience=audience, updated=str(service.today)
    )


@service.tool(effect="destroy")
def archive_article(state: State, article_id: str, superseded_by: str = "") -> Record:
    """Retire an article, and name the one that replaces it, if any. This cannot be undone."""
    article = require(articles.get(state, article_id), "draft", "published")
    successor = articles.get(state, superseded_by)["id"] if superseded_by else None
    return articles.update(article, status="archived", superseded_by=successor)
