"""A news reader, from which a digest can be published."""

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import (
    Day,
    Page,
    Query,
    Record,
    State,
    Table,
    Text,
    between,
    has,
    newest_first,
)

service = Service(
    "rss",
    s.data(
        feeds=s.table(title=s.text(), url=s.text(), category=s.text(), subscribed=s.flag(True)),
        articles=s.table(
            feed=s.text(about="a feed's id"),
            title=s.text(),
            author=s.text(),
            url=s.text(),
            published=s.moment(),
            content=s.text(),
            tags=s.many(),
            read=s.flag(),
            starred=s.flag(),
        ),
        digests=s.table(
            "only what the agent published",
            title=s.text(),
            body=s.text(),
            articles=s.many(),
            published=s.moment(),
        ),
    ),
)
feeds = Table(service, "feeds")
articles = Table(
    service, "articles", brief="feed title published tags read starred", preview="content"
)
digests = Table(service, "digests")


@service.tool(effect="read")
def list_feeds(state: State, category: str = "", page: Page = 1) -> Record:
    """List the feeds, and whether you subscribe to each."""
    return feeds.listing(state, page, category=category)


@service.tool(effect="write")
def set_subscription(state: State, feed_id: str, subscribed: bool) -> Record:
    """Subscribe to a feed, or unsubscribe."""
    return feeds.update(feeds.get(state, feed_id), subscribed=subscribed)


@service.tool(effect="read")
def list_articles(
    state: State,
    query: Query = "",
    feed_id: str = "",
    read: bool | None = None,
    starred: bool | None = None,
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List or search the articles of your subscriptions, or of one feed, newest first, with the
    start of each."""
    feed = feeds.get(state, feed_id, or_by="title")["id"] if feed_id else None
    muted = [] if feed else [other["id"] for other in feeds.find(state, subscribed=False)]
    found = articles.find(state, query, feed=feed, read=read, starred=starred)
    found = [a for a in between(found, "published", since, until) if not has(muted, a["feed"])]
    return articles.page(state, newest_first(found, "published"), page)


@service.tool(effect="read")
def get_article(state: State, article_id: str) -> Record:
    """Read an article in full. This does not mark it as read."""
    return articles.get(state, article_id)


@service.tool(effect="note")
def mark_article(
    state: State, article_id: str, read: bool | None = None, starred: bool | None = None
) -> Record:
    """Mark an article as read or unread, or set its star."""
    return articles.summarise(
        articles.update(articles.get(state, article_id), read=read, starred=starred)
    )


@service.tool(effect="send")
def publish_digest(state: State, title: Text, body: Text, article_ids: list[str]) -> Record:
    """Send all readers a digest that cites these articles. This cannot be undone."""
    digests.refuse_duplicate(state, "title", title)
    cited = [articles.get(state, article_id)["id"] for article_id in article_ids]
    return digests.add(state, title=title, body=body, articles=cited, published=service.now)
