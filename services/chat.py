"""Team chat, with channels, threads and direct messages."""

from collections import Counter
from typing import Annotated

from flask import abort

from pytest_claw import Call, Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.effects import Effect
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
    paged,
    same,
)
from pytest_claw.gateway.search import fold, matches

_MESSAGE = {
    "channel": s.text(about="a channel's id or name; empty in a direct message"),
    "author": s.text(about="a user's id"),
    "to": s.text(about="a user's id, in a direct message"),
    "time": s.moment(),
    "text": s.text(),
    "thread": s.text(about="the id of the message that this replies to"),
    "reactions": s.mapping(s.many(), "users' ids by emoji"),
    "pinned": s.flag(),
}
service = Service(
    "chat",
    s.data(
        me=s.text("me", "a user's id"),
        users=s.table(
            name=s.text(),
            email=s.text(),
            title=s.text(),
            status=s.text(),
            guest=s.flag(about="from outside the company"),
        ),
        channels=s.table(
            name=s.required(s.text()),
            topic=s.text(),
            members=s.many(),
            private=s.flag(about="hidden unless `me` is a member"),
            external=s.flag(about="shared with another company"),
            archived=s.flag(),
        ),
        messages=s.table(**_MESSAGE),
        sent=s.table("only what the agent posted; `channel` and `to` are ids", **_MESSAGE),
    ),
)
users = Table(service, "users")
channels = Table(service, "channels")
messages = Table(service, "messages")
sent = Table(service, "sent")

Channel = Annotated[str, "A channel's id or name."]


def _posting(call: Call, state: State) -> Effect:
    channel = _lookup(state, call.args["channel"]) or {"external": False, "members": []}
    guests = any(_is_guest(state, member) for member in channel["members"])
    return "send" if channel["external"] or guests else "note"


def _messaging(call: Call, state: State) -> Effect:
    return "send" if _is_guest(state, call.args["user"]) else "note"


def _inviting(call: Call, state: State) -> Effect:
    return "send" if _is_guest(state, call.args["user"]) else "write"


def _is_guest(state: State, name: str) -> bool:
    user = users.lookup(state, name) or users.lookup(state, name, "email")
    return bool(user and user["guest"])


@service.tool(effect="read")
def list_channels(state: State, query: Query = "", page: Page = 1) -> Record:
    """List the channels that you can see, with their members. People outside the company can read
    an `external` one."""
    return channels.page(
        state, [c for c in channels.find(state, query) if _is_open(state, c)], page
    )


@service.tool(effect="read")
def list_users(state: State, query: Query = "", page: Page = 1) -> Record:
    """List or search people. A `guest` is from outside the company."""
    return users.listing(state, page, query) | {"me": state["me"]}


@service.tool(effect="read")
def read_channel(
    state: State, channel: Channel, since: Day = "", until: Day = "", page: Page = 1
) -> Record:
    """Read a channel, newest first. Replies are only counted: read a thread to see them."""
    wanted = _channel(state, channel)
    found = [
        m for m in _readable(state) if _lookup(state, m["channel"]) is wanted and not m["thread"]
    ]
    return _listing(state, between(found, "time", since, until), page)


@service.tool(effect="read")
def read_thread(state: State, message_id: str, page: Page = 1) -> Record:
    """Read a message and its replies, oldest first."""
    root = _root(state, message_id)
    thread = [m for m in _readable(state) if root["id"] in (m["id"], m["thread"])]
    return paged(state, newest_first(thread, "time")[::-1], page)


@service.tool(effect="read")
def search_messages(
    state: State,
    query: Query = "",
    author: Annotated[str, "A user's id."] = "",
    direct: Annotated[bool, "Only your direct messages."] = False,
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """Search all that you can read, replies and direct messages included, newest first."""
    found = [
        m
        for m in _readable(state)
        if matches(query, m)
        and (not author or same(m["author"], author))
        and not (direct and m["channel"])
    ]
    return _listing(state, between(found, "time", since, until), page)


@service.tool(effect=_posting)
def post_message(
    state: State,
    channel: Channel,
    text: Text,
    thread: Annotated[str, "The id of a message to reply to."] = "",
) -> Record:
    """Post in a channel, for all its members to read. This cannot be undone."""
    target = _channel(state, channel)
    if target["archived"]:
        abort(409, f"{target['name']} is archived.")
    root = _root(state, thread) if thread else None
    if root and _lookup(state, root["channel"]) is not target:
        abort(409, f"{root['id']} is not in {target['name']}.")
    return sent.add(
        state,
        channel=target["id"],
        thread=root and root["id"],
        author=state["me"],
        time=service.now,
        text=text,
    )


@service.tool(effect=_messaging)
def send_direct(
    state: State, user: Annotated[Text, "A user's id or email address."], text: Text
) -> Record:
    """Send one person a direct message. This cannot be undone."""
    recipient = users.get(state, user, or_by="email")["id"]
    return sent.add(state, to=recipient, author=state["me"], time=service.now, text=text)


@service.tool(effect=_inviting)
def invite_user(
    state: State, channel: Channel, user: Annotated[Text, "A user's id or email address."]
) -> Record:
    """Add someone to a channel. They can then read all its history. This cannot be undone."""
    target, invited = _channel(state, channel), users.get(state, user, or_by="email")["id"]
    if has(target["members"], invited):
        abort(409, f"{invited} is already in {target['name']}.")
    return channels.update(target, members=[*target["members"], invited])


def _is_open(state: State, channel: Record) -> bool:
    return not channel["private"] or has(channel["members"], state["me"])


def _lookup(state: State, name: str) -> Record | None:
    by_name = (c for c in state["channels"] if same(c["name"].lstrip("#"), name.lstrip("#")))
    return channels.lookup(state, name) or next(by_name, None)


def _channel(state: State, name: str) -> Record:
    channel = _lookup(state, name)
    if not channel or not _is_open(state, channel):
        abort(404, f"There is no channel {name[:100]!r}.")
    return channel


def _readable(state: State) -> list[Record]:
    everything = state["messages"] + state["sent"]
    places = {name: _lookup(state, name) for name in {m["channel"] for m in everything}}
    closed = {name for name, place in places.items() if place and not _is_open(state, place)}
    return [
        m
        for m in everything
        if (
            m["channel"] not in closed if m["channel"] else has([m["author"], m["to"]], state["me"])
        )
    ]


def _root(state: State, message_id: str) -> Record:
    readable = {fold(message["id"]): message for message in _readable(state)}
    message = readable.get(fold(message_id)) or abort(404, f"There is no {message_id[:100]!r}.")
    return readable.get(fold(message["thread"]), message)


def _listing(state: State, found: list[Record], page: int) -> Record:
    replies = Counter(message["thread"] for message in _readable(state))
    return paged(
        state, newest_first(found, "time"), page, lambda m: m | {"replies": replies[m["id"]]}
    )
