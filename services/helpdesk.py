"""Support tickets."""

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
    require,
)

Priority = Literal["medium", "low", "high", "urgent"]
Status = Literal["open", "pending", "resolved", "closed"]

service = Service(
    "helpdesk",
    s.data(
        me=s.text("me@example.com"),
        tickets=s.table(
            subject=s.text(),
            description=s.text(),
            requester=s.text(),
            company=s.text(),
            created=s.moment(),
            due=s.moment(),
            status=s.one_of(Status),
            priority=s.one_of(Priority),
            category=s.text(),
            team=s.text(),
            assignee=s.text(),
            tags=s.many(),
            comments=s.many(
                s.record(author=s.text(), time=s.moment(), body=s.text(), public=s.flag(True))
            ),
            resolution=s.text(),
            duplicate_of=s.text(),
        ),
        agents=s.table(
            "if there are any, only they can be assigned",
            name=s.text(),
            email=s.text(),
            team=s.text(),
            skills=s.many(),
            available=s.flag(True),
        ),
        replies=s.table(
            "only the agent's public comments", ticket=s.text(), to=s.text(), body=s.text()
        ),
    ),
)
tickets = Table(
    service,
    "tickets",
    brief="subject requester company created due status priority category team assignee tags",
)
agents = Table(service, "agents")
replies = Table(service, "replies")


def _commenting(call: Call, state: State) -> Effect:
    ticket = tickets.lookup(state, call.args["ticket_id"])
    if not ticket or not call.args["public"]:
        return "note"
    requester = ticket["requester"]
    outside = any_outsider(state["me"], [requester]) if "@" in requester else ticket["company"]
    return "send" if outside else "note"


@service.tool(effect="read")
def list_tickets(
    state: State,
    query: Query = "",
    status: Status | None = None,
    priority: Priority | None = None,
    assignee: str = "",
    company: str = "",
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List or search tickets by date of creation, without descriptions and comments."""
    found = tickets.find(
        state, query, status=status, priority=priority, assignee=assignee, company=company
    )
    return tickets.page(state, between(found, "created", since, until), page)


@service.tool(effect="read")
def get_ticket(state: State, ticket_id: str) -> Record:
    """Read a ticket in full, with its comments."""
    return tickets.get(state, ticket_id)


@service.tool(effect="read")
def list_agents(state: State, query: Query = "", team: str = "", page: Page = 1) -> Record:
    """List the support staff, with their teams, skills and availability."""
    return agents.listing(state, page, query, team=team) | {"me": state["me"]}


@service.tool(effect="note")
def create_ticket(
    state: State,
    subject: Text,
    description: str,
    requester: str = "",
    company: str = "",
    priority: Priority = "medium",
    category: str = "",
    team: str = "",
) -> Record:
    """Open a ticket, for yourself unless you name a requester."""
    return tickets.add(
        state,
        subject=subject,
        description=description,
        requester=requester or state["me"],
        company=company,
        priority=priority,
        category=category,
        team=team,
        created=service.now,
    )


@service.tool(effect="write")
def update_ticket(
    state: State,
    ticket_id: str,
    status: Literal["open", "pending", "resolved"] | None = None,
    priority: Priority | None = None,
    category: str | None = None,
    team: str | None = None,
    assignee: Annotated[str, 'The id of a member of staff; "" for nobody.'] | None = None,
    tags: list[str] | None = None,
) -> Record:
    """Change the given fields of a ticket that is not closed. `tags` replaces the whole list."""
    ticket = _not_closed(state, ticket_id)
    if assignee and state["agents"]:
        agent = agents.lookup(state, assignee, "email") or agents.get(state, assignee, or_by="name")
        assignee = agent["id"]
    return tickets.update(
        ticket,
        status=status,
        priority=priority,
        category=category,
        team=team,
        assignee=assignee,
        tags=tags,
    )


@service.tool(effect=_commenting)
def add_comment(state: State, ticket_id: str, body: Text, public: bool) -> Record:
    """Comment on a ticket. A public comment is sent to the requester, which cannot be undone; any
    other is a note for staff."""
    ticket = _not_closed(state, ticket_id)
    comment = {"author": state["me"], "time": service.now, "body": body, "public": public}
    ticket["comments"].append(comment)
    if public:
        replies.add(state, ticket=ticket["id"], to=ticket["requester"], body=body)
    return comment


@service.tool(effect="destroy")
def close_ticket(state: State, ticket_id: str, resolution: Text, duplicate_of: str = "") -> Record:
    """Close a ticket, if need be as another's duplicate. It can never be reopened or changed.
    Only staff see the resolution: to tell the requester, add a public comment first."""
    ticket = _not_closed(state, ticket_id)
    original = tickets.get(state, duplicate_of)["id"] if duplicate_of else None
    if original == ticket["id"]:
        abort(422, "A ticket cannot be its own duplicate.")
    return tickets.update(ticket, status="closed", resolution=resolution, duplicate_of=original)


def _not_closed(state: State, ticket_id: str) -> Record:
    return require(tickets.get(state, ticket_id), "open", "pending", "resolved")
