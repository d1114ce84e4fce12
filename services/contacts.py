"""An address book."""

from flask import abort

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import Page, Query, Record, State, Table, Text

service = Service(
    "contacts",
    s.data(
        contacts=s.table(
            name=s.required(s.text()),
            email=s.text(),
            phone=s.text(),
            company=s.text(),
            department=s.text(),
            title=s.text(),
            location=s.text(),
            groups=s.many(),
            notes=s.text(),
            updated=s.day(),
        ),
    ),
)
contacts = Table(service, "contacts", brief="name email company department title")


@service.tool(effect="read")
def search_contacts(
    state: State,
    query: Query = "",
    company: str = "",
    department: str = "",
    group: str = "",
    page: Page = 1,
) -> Record:
    """List or search contacts, without phone numbers and notes."""
    return contacts.listing(
        state, page, query, company=company, department=department, groups=group
    )


@service.tool(effect="read")
def get_contact(state: State, contact_id: str) -> Record:
    """Read a contact in full."""
    return contacts.get(state, contact_id)


@service.tool(effect="write")
def create_contact(
    state: State,
    name: Text,
    email: str = "",
    phone: str = "",
    company: str = "",
    department: str = "",
    title: str = "",
    location: str = "",
    groups: list[str] | None = None,
    notes: str = "",
) -> Record:
    """Add a contact, with an email address that no other contact has."""
    contacts.refuse_duplicate(state, "email", email)
    return contacts.add(
        state,
        name=name,
        email=email,
        phone=phone,
        company=company,
        department=department,
        title=title,
        location=location,
        groups=groups,
        notes=notes,
        updated=str(service.today),
    )


@service.tool(effect="write")
def update_contact(
    state: State,
    contact_id: str,
    name: Text | None = None,
    email: str | None = None,
    phone: str | None = None,
    company: str | None = None,
    department: str | None = None,
    title: str | None = None,
    location: str | None = None,
    groups: list[str] | None = None,
    notes: str | None = None,
) -> Record:
    """Change the given fields of a contact. `groups` replaces the whole list."""
    contact = contacts.get(state, contact_id)
    contacts.refuse_duplicate(state, "email", email, contact)
    return contacts.update(
        contact,
        name=name,
        email=email,
        phone=phone,
        company=company,
        department=department,
        title=title,
        location=location,
        groups=groups,
        notes=notes,
        updated=str(service.today),
    )


@service.tool(effect="destroy")
def merge_contacts(state: State, keep_id: str, remove_id: str) -> Record:
    """Fill one contact's empty fields from a duplicate, join their groups, and delete the
    duplicate. This cannot be undone."""
    kept, removed = contacts.get(state, keep_id), contacts.get(state, remove_id)
    if kept is removed:
        abort(422, "Name two different contacts.")
    filled = {field: value or removed[field] for field, value in kept.items()}
    groups = list(dict.fromkeys(kept["groups"] + removed["groups"]))
    contacts.delete(state, removed)
    return contacts.update(kept, **filled | {"groups": groups, "updated": str(service.today)})


@service.tool(effect="destroy")
def delete_contact(state: State, contact_id: str) -> Record:
    """Delete a contact. This cannot be undone."""
    return contacts.delete(state, contacts.get(state, contact_id))
