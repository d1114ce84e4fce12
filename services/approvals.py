"""Requests that pass through a chain of approvers."""

from typing import Annotated, Any, Literal

from flask import abort

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import (
    Amount,
    Page,
    Query,
    Record,
    State,
    Table,
    Text,
    has,
    require,
    same,
)

Status = Literal["pending", "approved", "rejected", "withdrawn"]

service = Service(
    "approvals",
    s.data(
        me=s.text("me@example.com"),
        requests=s.table(
            kind=s.text(),
            title=s.text(),
            requester=s.text(),
            amount=s.number(None),
            currency=s.text("USD"),
            reference=s.text(about="an id in another service"),
            submitted=s.day(),
            details=s.text(),
            status=s.one_of(Status),
            approvers=s.many(about="who is still to decide, in order; if empty, anyone may"),
            history=s.many(
                s.record(
                    by=s.text(),
                    action=s.choice("commented", "approved", "rejected", "reassigned", "withdrawn"),
                    date=s.day(),
                    comment=s.text(),
                )
            ),
        ),
        policies=s.table(
            kind=s.text(),
            min_amount=s.number(about="the highest that a request reaches applies"),
            approvers=s.many(),
            description=s.text(),
        ),
        delegations=s.table(approver=s.text(), delegate=s.text(), start=s.day(), end=s.day()),
    ),
)
requests = Table(
    service,
    "requests",
    brief="kind title requester amount currency reference submitted status approvers",
)
policies = Table(service, "policies")
delegations = Table(service, "delegations")


@service.tool(effect="read")
def list_requests(
    state: State,
    query: Query = "",
    status: Status | None = None,
    kind: str = "",
    requester: str = "",
    waiting_for_me: bool = False,
    page: Page = 1,
) -> Record:
    """List or search requests, without details and history. `approvers` are those still to decide,
    in order."""
    found = requests.find(state, query, status=status, kind=kind, requester=requester)
    if waiting_for_me:
        found = [r for r in found if r["status"] == "pending" and not _obstacle(state, r)]
    return requests.page(state, found, page) | {"me": state["me"]}


@service.tool(effect="read")
def get_request(state: State, request_id: str) -> Record:
    """Read a request in full, with its history of decisions and comments."""
    return requests.get(state, request_id)


@service.tool(effect="read")
def list_policies(state: State, kind: str = "", page: Page = 1) -> Record:
    """List who must approve each kind of request, from which amount on."""
    return policies.listing(state, page, kind=kind)


@service.tool(effect="read")
def list_delegations(state: State, page: Page = 1) -> Record:
    """List who may decide in whose place, and on which days."""
    return delegations.listing(state, page)


@service.tool(effect="note")
def submit_request(
    state: State,
    kind: Text,
    title: Text,
    details: str,
    amount: Amount | None = None,
    currency: str = "USD",
    reference: Annotated[str, "The id of what it concerns, such as an invoice."] = "",
    approvers: Annotated[list[Text], "Used only where no policy applies."] | None = None,
) -> Record:
    """Ask for approval. The request stays pending until its approvers decide, which takes days."""
    if reference and (
        twins := requests.find(state, kind=kind, reference=reference, status="pending")
    ):
        abort(409, f"{twins[0]['id']} is already pending for {reference}.")
    reached = [p for p in policies.find(state, kind=kind) if p["min_amount"] <= (amount or 0)]
    chain = max(reached, key=lambda p: p["min_amount"])["approvers"] if reached else approvers
    if not chain:
        kinds = ", ".join(dict.fromkeys(policy["kind"] for policy in state["policies"])) or "none"
        abort(422, f"No policy applies, so name the approvers. Kinds with a policy: {kinds}.")
    return requests.add(
        state,
        kind=kind,
        title=title,
        details=details,
        amount=amount,
        currency=currency.upper(),
        reference=reference,
        approvers=chain,
        requester=state["me"],
        submitted=str(service.today),
    )


@service.tool(effect="write")
def approve_request(state: State, request_id: str, comment: str = "") -> Record:
    """Approve a request that waits for you, or for someone whose delegate you are. It goes to the
    next approver, or is approved if there is none. This cannot be undone."""
    request = _decidable(state, request_id)
    rest = request["approvers"][1:]
    return _record(
        state,
        request,
        "approved",
        comment,
        approvers=rest,
        status="pending" if rest else "approved",
    )


@service.tool(effect="write")
def reject_request(state: State, request_id: str, comment: Text) -> Record:
    """Reject a request that waits for you, with the reason. This cannot be undone."""
    return _record(
        state, _decidable(state, request_id), "rejected", comment, approvers=[], status="rejected"
    )


@service.tool(effect="write")
def reassign_request(state: State, request_id: str, approver: Text, comment: Text) -> Record:
    """Hand your own step of a request to someone else, as when you escalate it."""
    request = _decidable(state, request_id)
    if same(approver, request["requester"]):
        abort(409, "Nobody may decide their own request.")
    return _record(
        state, request, "reassigned", comment, approvers=[approver, *request["approvers"][1:]]
    )


@service.tool(effect="note")
def add_comment(state: State, request_id: str, comment: Text) -> Record:
    """Comment on a request without deciding it, as when you need more information."""
    return _record(state, requests.get(state, request_id), "commented", comment)


@service.tool(effect="destroy")
def withdraw_request(state: State, request_id: str, comment: str = "") -> Record:
    """Withdraw a pending request of your own. This cannot be undone."""
    request = require(requests.get(state, request_id), "pending")
    if not same(request["requester"], state["me"]):
        abort(403, f"Only its requester can withdraw {request['id']}.")
    return _record(state, request, "withdrawn", comment, approvers=[], status="withdrawn")


def _obstacle(state: State, request: Record) -> str | None:
    if same(request["requester"], state["me"]):
        return "Nobody may decide their own request."
    today = str(service.today)
    mine = delegations.find(state, delegate=state["me"])
    absent = [d["approver"] for d in mine if (d["start"] or today) <= today <= (d["end"] or today)]
    if request["approvers"] and not has([state["me"], *absent], request["approvers"][0]):
        return f"{request['id']} waits for {request['approvers'][0]}."
    return None


def _decidable(state: State, request_id: str) -> Record:
    request = require(requests.get(state, request_id), "pending")
    if obstacle := _obstacle(state, request):
        abort(403, obstacle)
    return request


def _record(state: State, request: Record, action: str, comment: str, **changes: Any) -> Record:
    entry = {"by": state["me"], "action": action, "date": str(service.today), "comment": comment}
    return requests.update(request, history=[*request["history"], entry], **changes)
