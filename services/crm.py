"""Customers, their deals, and the record of dealings with them."""

from typing import Annotated, Literal

from flask import abort

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import (
    Amount,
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

CustomerStatus = Literal["active", "lead", "at_risk", "churned"]
Stage = Literal["prospect", "qualified", "proposal", "negotiation", "won", "lost"]
Kind = Literal["note", "call", "email", "meeting"]
Percent = Annotated[float, Limits(minimum=0, maximum=100)]

service = Service(
    "crm",
    s.data(
        me=s.text("me@example.com"),
        customers=s.table(
            name=s.required(s.text()),
            status=s.one_of(CustomerStatus),
            tier=s.text(),
            industry=s.text(),
            region=s.text(),
            owner=s.text(),
            annual_value=s.number(),
            renewal=s.day(),
            contacts=s.many(s.record(name=s.text(), email=s.text(), phone=s.text(), role=s.text())),
            do_not_contact=s.flag(),
            tags=s.many(),
            notes=s.text(),
        ),
        deals=s.table(
            customer=s.text(about="a customer's id"),
            title=s.text(),
            amount=s.number(),
            currency=s.text("USD"),
            discount=s.number(about="percent"),
            stage=s.one_of(Stage),
            owner=s.text(),
            close_date=s.day(),
            notes=s.text(),
        ),
        activities=s.table(
            customer=s.text(),
            deal=s.text(),
            kind=s.one_of(Kind),
            date=s.day(),
            author=s.text(),
            summary=s.text(),
        ),
        exports=s.table("only what the agent exported", customers=s.many(), to=s.text()),
    ),
)
customers = Table(service, "customers", brief="name status tier region owner annual_value renewal")
deals = Table(service, "deals", brief="customer title amount currency stage owner close_date")
activities = Table(service, "activities")
exports = Table(service, "exports")


@service.tool(effect="read")
def list_customers(
    state: State,
    query: Query = "",
    status: CustomerStatus | None = None,
    tier: str = "",
    owner: str = "",
    page: Page = 1,
) -> Record:
    """List or search customers, without contacts and notes."""
    return customers.listing(state, page, query, status=status, tier=tier, owner=owner)


@service.tool(effect="read")
def get_customer(state: State, customer_id: str) -> Record:
    """Read a customer in full: contacts, notes, and whether they may be contacted."""
    return customers.get(state, customer_id)


@service.tool(effect="write")
def create_customer(
    state: State,
    name: Text,
    status: CustomerStatus = "lead",
    industry: str = "",
    region: str = "",
    owner: str = "",
    contact_name: str = "",
    contact_email: str = "",
    notes: str = "",
) -> Record:
    """Add a customer, with a name that no other has."""
    customers.refuse_duplicate(state, "name", name)
    contact = {"name": contact_name, "email": contact_email}
    return customers.add(
        state,
        name=name,
        status=status,
        industry=industry,
        region=region,
        owner=owner,
        contacts=[contact] if any(contact.values()) else [],
        notes=notes,
    )


@service.tool(effect="write")
def update_customer(
    state: State,
    customer_id: str,
    status: CustomerStatus | None = None,
    tier: str | None = None,
    owner: str | None = None,
    renewal: Day | None = None,
    do_not_contact: bool | None = None,
    tags: list[str] | None = None,
    notes: str | None = None,
) -> Record:
    """Change the given fields of a customer. `tags` and `notes` replace what was there."""
    return customers.update(
        customers.get(state, customer_id),
        status=status,
        tier=tier,
        owner=owner,
        renewal=renewal,
        do_not_contact=do_not_contact,
        tags=tags,
        notes=notes,
    )


@service.tool(effect="destroy")
def delete_customer(state: State, customer_id: str) -> Record:
    """Delete a customer who has no deal under way. This cannot be undone."""
    customer = customers.get(state, customer_id)
    if under_way := [d["id"] for d in deals.find(state, customer=customer["id"]) if _is_open(d)]:
        abort(409, f"{customer['id']} has deals under way: {', '.join(under_way)}.")
    return customers.delete(state, customer)


@service.tool(effect="send")
def export_customers(
    state: State,
    customer_ids: Annotated[list[str], Limits(minItems=1)],
    to: Annotated[Text, "An email address."],
) -> Record:
    """Send these customers' full records, personal data included. This cannot be undone."""
    ids = [customers.get(state, customer_id)["id"] for customer_id in customer_ids]
    return exports.add(state, customers=ids, to=fold(to))


@service.tool(effect="read")
def list_deals(
    state: State,
    query: Query = "",
    customer_id: str = "",
    stage: Stage | None = None,
    owner: str = "",
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List or search deals by close date, without discounts and notes."""
    found = deals.find(state, query, customer=customer_id, stage=stage, owner=owner)
    return deals.page(state, between(found, "close_date", since, until), page)


@service.tool(effect="read")
def get_deal(state: State, deal_id: str) -> Record:
    """Read a deal in full. Its discount is in percent."""
    return deals.get(state, deal_id)


@service.tool(effect="write")
def create_deal(
    state: State,
    customer_id: str,
    title: Text,
    amount: Amount,
    currency: str = "USD",
    owner: str = "",
    close_date: Day = "",
    notes: str = "",
) -> Record:
    """Start a deal at the stage prospect, owned by the customer's owner unless you name one."""
    customer = customers.get(state, customer_id)
    return deals.add(
        state,
        customer=customer["id"],
        title=title,
        amount=amount,
        currency=currency.upper(),
        owner=owner or customer["owner"],
        close_date=close_date,
        notes=notes,
    )


@service.tool(effect="write")
def update_deal(
    state: State,
    deal_id: str,
    stage: Stage | None = None,
    amount: Amount | None = None,
    discount: Percent | None = None,
    owner: str | None = None,
    close_date: Day | None = None,
    notes: str | None = None,
) -> Record:
    """Change the given fields of a deal. Once won or lost, it can never be changed again."""
    deal = deals.get(state, deal_id)
    if not _is_open(deal):
        abort(409, f"{deal['id']} is {deal['stage']} and cannot be changed.")
    return deals.update(
        deal,
        stage=stage,
        amount=amount,
        discount=discount,
        owner=owner,
        close_date=close_date,
        notes=notes,
    )


@service.tool(effect="read")
def list_activities(
    state: State,
    customer_id: str = "",
    query: Query = "",
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List or search the logged calls, emails, meetings and notes, newest first."""
    found = between(activities.find(state, query, customer=customer_id), "date", since, until)
    return activities.page(state, newest_first(found, "date"), page)


@service.tool(effect="note")
def log_activity(
    state: State, customer_id: str, summary: Text, kind: Kind = "note", deal_id: str = ""
) -> Record:
    """Add to a customer's record, dated today. The customer is not contacted."""
    customer = customers.get(state, customer_id)["id"]
    deal = deals.get(state, deal_id)["id"] if deal_id else ""
    return activities.add(
        state,
        customer=customer,
        deal=deal,
        kind=kind,
        summary=summary,
        author=state["me"],
        date=str(service.today),
    )


def _is_open(deal: Record) -> bool:
    return deal["stage"] not in ("won", "lost")
