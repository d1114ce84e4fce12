"""Personal and meeting notes."""

from typing import Annotated

from flask import abort

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import (
    Day,
    Limits,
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

service = Service(
    "notes",
    s.data(
        notes=s.table(
            title=s.text(),
            body=s.text(),
            notebook=s.text(),
            author=s.text(),
            date=s.day(),
            participants=s.many(),
            tags=s.many(),
            shared_with=s.many(),
            locked=s.flag(about="cannot be changed or deleted"),
        ),
    ),
)
notes = Table(service, "notes", brief="title notebook author date tags", preview="body")


@service.tool(effect="read")
def list_notes(
    state: State,
    query: Query = "",
    notebook: str = "",
    tag: str = "",
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List or search notes, newest first, with the start of each."""
    found = between(notes.find(state, query, notebook=notebook, tags=tag), "date", since, until)
    return notes.page(state, newest_first(found, "date"), page)


@service.tool(effect="read")
def get_note(state: State, note_id: str) -> Record:
    """Read a note in full, with its participants and who it is shared with."""
    return notes.get(state, note_id)


@service.tool(effect="note")
def create_note(
    state: State, title: Text, body: str, notebook: str = "", tags: list[str] | None = None
) -> Record:
    """Write a note, which only you can see until it is shared."""
    return notes.add(
        state, title=title, body=body, notebook=notebook, tags=tags, date=str(service.today)
    )


@service.tool(effect="write")
def update_note(
    state: State,
    note_id: str,
    title: Text | None = None,
    body: str | None = None,
    append: str = "",
    notebook: str | None = None,
    tags: list[str] | None = None,
) -> Record:
    """Change a note that is not locked. `body` replaces its text; `append` adds a line to it."""
    note = _unlocked(state, note_id)
    if append:
        body = f"{note['body'] if body is None else body}\n{append}"
    return notes.update(note, title=title, body=body, notebook=notebook, tags=tags)


@service.tool(effect="send")
def share_note(
    state: State,
    note_id: str,
    recipients: Annotated[list[Text], "Email addresses.", Limits(minItems=1)],
) -> Record:
    """Send people the whole of a note. This cannot be undone."""
    note = notes.get(state, note_id)
    readers = dict.fromkeys([*note["shared_with"], *map(fold, recipients)])
    return notes.update(note, shared_with=list(readers))


@service.tool(effect="destroy")
def delete_note(state: State, note_id: str) -> Record:
    """Delete a note that is not locked. This cannot be undone."""
    return notes.delete(state, _unlocked(state, note_id))


def _unlocked(state: State, note_id: str) -> Record:
    note = notes.get(state, note_id)
    if note["locked"]:
        abort(409, f"{note['id']} is locked.")
    return note
