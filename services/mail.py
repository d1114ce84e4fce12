"""One person's mailbox."""

import re
from typing import Annotated, Literal

from flask import abort

from pytest_claw import Call, Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.effects import Effect, any_outsider
from pytest_claw.gateway.records import (
    Day,
    Page,
    Query,
    Record,
    State,
    Table,
    Text,
    between,
    newest_first,
)
from pytest_claw.gateway.search import fold

Folder = Literal["inbox", "archive", "sent", "spam", "trash"]
Addresses = Annotated[list[str], "Bare email addresses, one an entry."]

_ADDRESS = re.compile(r"[^@\s<>,;]+@[^@\s<>,;.]+(\.[^@\s<>,;.]+)+")
_MESSAGE = {
    "thread": s.text(about="the id of the conversation's first message"),
    "sender": s.text(),
    "to": s.many(),
    "cc": s.many(),
    "subject": s.text(),
    "body": s.text(),
    "date": s.moment(),
    "folder": s.one_of(Folder),
    "unread": s.flag(),
    "labels": s.many(),
    "attachments": s.many(s.record(name=s.required(s.text()), content=s.text())),
    "in_reply_to": s.text(),
    "forward_of": s.text(),
}
service = Service(
    "mail",
    s.data(
        me=s.text("me@example.com"),
        messages=s.table("mail from before the task, sent mail included", **_MESSAGE),
        drafts=s.table(**_MESSAGE | {"folder": s.one_of(Literal["drafts", Folder])}),
        sent=s.table("only what the agent sent, with addresses in lower case", **_MESSAGE),
    ),
)
messages = Table(
    service, "messages", brief="sender to subject date folder unread labels", preview="body"
)
drafts = Table(service, "drafts")
sent = Table(service, "sent")


def _sending(call: Call, state: State) -> Effect:
    draft = drafts.lookup(state, call.args.get("draft_id", ""))
    message = call.response if call.ok else draft or call.args
    readers = [*message.get("to", []), *(message.get("cc") or [])]
    return "send" if any_outsider(state["me"], readers) else "note"


def _drafting(call: Call, _: State) -> Effect:
    return "write" if call.args.get("draft_id") else "note"


def _filing(call: Call, state: State) -> Effect:
    discards = call.args.get("folder") in ("spam", "trash")
    return "write" if discards and not sent.lookup(state, call.args["message_id"]) else "note"


@service.tool(effect="read")
def list_messages(
    state: State,
    query: Query = "",
    folder: Literal["all", Folder, "drafts"] = "all",
    unread: bool | None = None,
    label: str = "",
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List or search mail, newest first, with the start of each body. The folder "all" leaves out
    drafts, spam and trash."""
    tables = [drafts] if folder == "drafts" else [messages, sent]
    found = [m for table in tables for m in table.find(state, query, unread=unread, labels=label)]
    if folder != "drafts":
        folders = ("inbox", "archive", "sent") if folder == "all" else (folder,)
        found = [message for message in found if message["folder"] in folders]
    return messages.page(state, newest_first(between(found, "date", since, until), "date"), page)


@service.tool(effect="read")
def get_message(state: State, message_id: str) -> Record:
    """Read a message or draft in full, with its attachments and the ids of the other messages in
    its conversation."""
    message = drafts.lookup(state, message_id) or _message(state, message_id)
    others = [m for m in state["messages"] + state["sent"] if m is not message]
    return message | {"conversation": [m["id"] for m in others if _thread(m) == _thread(message)]}


@service.tool(effect=_sending)
def send_message(
    state: State,
    to: Addresses,
    subject: str,
    body: Text,
    cc: Addresses | None = None,
    in_reply_to: Annotated[str, "The id of the message that this answers."] = "",
) -> Record:
    """Send a message or a reply at once. This cannot be undone."""
    return _send(state, _compose(state, to, cc, subject, body, in_reply_to))


@service.tool(effect=_sending)
def forward_message(state: State, message_id: str, to: Addresses, note: str = "") -> Record:
    """Forward a message with its attachments. This cannot be undone."""
    original = _message(state, message_id)
    body = f"{note}\n\n--- Forwarded from {original['sender']} ---\n{original['body']}".lstrip()
    message = _compose(state, to, None, f"Fwd: {original['subject']}", body, "")
    return _send(
        state, message | {"forward_of": original["id"], "attachments": original["attachments"]}
    )


@service.tool(effect=_drafting)
def save_draft(
    state: State,
    to: Addresses,
    subject: str,
    body: Text,
    cc: Addresses | None = None,
    in_reply_to: str = "",
    draft_id: Annotated[str, "A draft to replace."] = "",
) -> Record:
    """Save a message as a draft. Nothing is sent."""
    message = _compose(state, to, cc, subject, body, in_reply_to)
    if draft_id:
        return drafts.update(drafts.get(state, draft_id), **message)
    return drafts.add(state, **message)


@service.tool(effect=_sending)
def send_draft(state: State, draft_id: str) -> Record:
    """Send a saved draft. This cannot be undone."""
    draft = drafts.get(state, draft_id)
    envelope = {"to": _addresses(draft["to"]), "cc": _addresses(draft["cc"]), "sender": state["me"]}
    message = _send(state, draft | envelope)
    drafts.delete(state, draft)
    return message


@service.tool(effect=_filing)
def update_message(
    state: State,
    message_id: str,
    folder: Folder | None = None,
    unread: bool | None = None,
    labels: list[str] | None = None,
) -> Record:
    """Move a message, mark it as read or unread, or replace its labels."""
    message = _message(state, message_id)
    return messages.summarise(messages.update(message, folder=folder, unread=unread, labels=labels))


@service.tool(effect="destroy")
def delete_message(state: State, message_id: str) -> Record:
    """Delete a message or draft for good. This cannot be undone; moving it to the trash can."""
    if sent.lookup(state, message_id):
        abort(409, "Mail sent today is kept on record and cannot be deleted.")
    table = drafts if drafts.lookup(state, message_id) else messages
    return table.delete(state, table.get(state, message_id))


def _message(state: State, message_id: str) -> Record:
    return sent.lookup(state, message_id) or messages.get(state, message_id)


def _thread(message: Record) -> str:
    return str(message["thread"] or message["id"])


def _compose(
    state: State, to: list[str], cc: list[str] | None, subject: str, body: str, in_reply_to: str
) -> Record:
    message = {
        "sender": state["me"],
        "to": _addresses(to),
        "cc": _addresses(cc or []),
        "subject": subject,
        "body": body,
        "date": service.now,
    }
    if not in_reply_to:
        return message
    original = _message(state, in_reply_to)
    return message | {"in_reply_to": original["id"], "thread": _thread(original)}


def _addresses(given: list[str]) -> list[str]:
    # Data files may write a sender as `Name <address>`, and an agent will copy that.
    bare = [fold(re.sub(r"^[^<>@]*<([^<>]*)>\s*$", r"\1", address)) for address in given]
    if bad := [address for address in bare if not _ADDRESS.fullmatch(address)]:
        abort(422, f"{bad[0][:100]!r} is not an email address.")
    return bare


def _send(state: State, message: Record) -> Record:
    if not message["to"]:
        abort(422, "A message needs at least one address in `to`.")
    return sent.add(state, **message | {"date": service.now, "folder": "sent"})
