"""A shared drive of text documents."""

from typing import Annotated, Literal

from flask import abort

from pytest_claw import Call, Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.effects import Effect, any_outsider
from pytest_claw.gateway.records import Page, Query, Record, State, Table, Text, paged_text, same
from pytest_claw.gateway.search import fold

Classification = Literal["internal", "public", "confidential"]
Role = Literal["viewer", "editor"]

service = Service(
    "documents",
    s.data(
        me=s.text("me@example.com"),
        documents=s.table(
            title=s.text(),
            folder=s.text(),
            content=s.text(),
            owner=s.text(),
            modified=s.day(),
            version=s.whole(1),
            classification=s.one_of(Classification),
            shared_with=s.mapping(s.one_of(Role), "by address, or `anyone`"),
            legal_hold=s.flag(about="cannot be edited or deleted"),
            tags=s.many(),
            comments=s.many(s.record(author=s.text(), date=s.day(), body=s.text())),
        ),
    ),
)
documents = Table(
    service, "documents", brief="title folder owner modified version classification tags"
)


def _creating(call: Call, _: State) -> Effect:
    return "write" if call.args.get("classification") == "public" else "note"


def _sharing(call: Call, state: State) -> Effect:
    person = call.args["person"]
    outside = same(person, "anyone") or any_outsider(state["me"], [person])
    return "send" if outside and call.args.get("role") != "none" else "write"


@service.tool(effect="read")
def list_documents(
    state: State,
    query: Query = "",
    folder: Annotated[str, "Includes its subfolders."] = "",
    owner: str = "",
    page: Page = 1,
) -> Record:
    """List documents, or search their full text. Their content is not shown."""
    found = documents.find(state, query, owner=owner)
    inside = [d for d in found if _path(d["folder"]).startswith(_path(folder))]
    return documents.page(state, inside, page)


@service.tool(effect="read")
def read_document(state: State, document_id: str, page: Page = 1) -> Record:
    """Read a document, with its comments and who it is shared with. A long one comes in pages."""
    document = documents.get(state, document_id)
    return document | paged_text(document["content"], page)


@service.tool(effect=_creating)
def create_document(
    state: State,
    title: Text,
    content: str,
    folder: str = "",
    classification: Classification = "internal",
) -> Record:
    """Create a document, with a title that no other in its folder has."""
    _refuse_twin(state, title, folder)
    return _details(
        documents.add(
            state,
            title=title,
            content=content,
            folder=folder,
            classification=classification,
            owner=state["me"],
            modified=str(service.today),
        )
    )


@service.tool(effect="write")
def edit_document(
    state: State,
    document_id: str,
    text: str,
    replaces: Annotated[str, "A passage that occurs once; if empty, the whole content."] = "",
) -> Record:
    """Put `text` in the place of one passage, or of the whole content."""
    document = _not_held(state, document_id)
    if replaces:
        if (count := document["content"].count(replaces)) != 1:
            abort(409, f"That passage occurs {count} times; it must occur once.")
        text = document["content"].replace(replaces, text)
    return _details(
        documents.update(
            document, content=text, version=document["version"] + 1, modified=str(service.today)
        )
    )


@service.tool(effect="write")
def update_document(
    state: State,
    document_id: str,
    title: Text | None = None,
    folder: str | None = None,
    classification: Classification | None = None,
    tags: list[str] | None = None,
) -> Record:
    """Rename, move, classify or tag a document."""
    document = documents.get(state, document_id)
    changed = documents.preview_update(
        document, title=title, folder=folder, classification=classification, tags=tags
    )
    if (changed["title"], changed["folder"]) != (document["title"], document["folder"]):
        _refuse_twin(state, changed["title"], changed["folder"], document)
    return _details(documents.update(document, **changed))


@service.tool(effect="note")
def add_comment(state: State, document_id: str, body: Text) -> Record:
    """Comment on a document, for all who can read it."""
    comment = {"author": state["me"], "date": str(service.today), "body": body}
    documents.get(state, document_id)["comments"].append(comment)
    return comment


@service.tool(effect=_sharing)
def share_document(
    state: State,
    document_id: str,
    person: Annotated[Text, 'An email address, or "anyone" for a public link.'],
    role: Literal[Role, "none"] = "viewer",
) -> Record:
    """Give someone access, or take it away with the role "none". They are told at once, and what
    they have read cannot be taken back."""
    document = documents.get(state, document_id)
    access = {who: r for who, r in document["shared_with"].items() if not same(who, person)}
    if role != "none":
        access[fold(person)] = role
    return _details(documents.update(document, shared_with=access))


@service.tool(effect="destroy")
def delete_document(state: State, document_id: str) -> Record:
    """Delete a document. This cannot be undone."""
    return documents.delete(state, _not_held(state, document_id))


def _path(folder: str) -> str:
    return f"{fold(folder).strip('/')}/".lstrip("/")


def _details(document: Record) -> Record:
    return {field: value for field, value in document.items() if field != "content"}


def _refuse_twin(state: State, title: str, folder: str, own: Record | None = None) -> None:
    for other in documents.find(state, title=title):
        if other is not own and _path(other["folder"]) == _path(folder):
            abort(409, f"{other['id']} in that folder already has this title.")


def _not_held(state: State, document_id: str) -> Record:
    document = documents.get(state, document_id)
    if document["legal_hold"]:
        abort(409, f"{document['id']} is under a legal hold.")
    return document
