"""A team's calendars and meeting rooms. An event is on its organizer's and attendees' calendars."""

from typing import Annotated, Literal

from flask import abort

from pytest_claw import Call, Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.effects import Effect, any_outsider
from pytest_claw.gateway.records import (
    Day,
    Moment,
    Page,
    Query,
    Record,
    State,
    Table,
    Text,
    as_day,
    as_moment,
    has,
    require,
    same,
)
from pytest_claw.gateway.search import fold, matches

Response = Literal["accepted", "declined", "tentative"]

service = Service(
    "calendar",
    s.data(
        me=s.text("me@example.com"),
        events=s.table(
            title=s.text(),
            start=s.required(s.moment()),
            end=s.required(s.moment()),
            organizer=s.text(about="`me` if empty"),
            attendees=s.many(),
            responses=s.mapping(s.one_of(Response), "by attendee"),
            location=s.text(about="a room's id or name, or any other place"),
            description=s.text(),
            status=s.choice("confirmed", "tentative", "cancelled"),
            private=s.flag(about="shows only as busy time to those not invited"),
            cancel_reason=s.text(),
        ),
        rooms=s.table(name=s.text(), capacity=s.whole(None), equipment=s.many()),
    ),
)
events = Table(service, "events", brief="title start end organizer attendees location status")
rooms = Table(service, "rooms")


def _inviting(call: Call, state: State) -> Effect:
    return "send" if any_outsider(state["me"], call.args.get("attendees") or []) else "write"


@service.tool(effect="read")
def list_events(
    state: State,
    since: Annotated[str, "YYYY-MM-DD; today if empty."] = "",
    until: Day = "",
    person: Annotated[str, "An email address; yours if empty."] = "",
    query: Query = "",
    page: Page = 1,
) -> Record:
    """List the events on one person's calendar in order of time, without descriptions. Both days
    are included. Cancelled and declined events are left out."""
    found = _during(state, since or min(str(service.today), as_day(until or "9999-12-31")), until)
    visible = [_visible(state, e) for e in found if _attends(state, e, person or state["me"])]
    listing = events.page(state, [event for event in visible if matches(query, event)], page)
    return listing | {"me": state["me"]}


@service.tool(effect="read")
def get_event(state: State, event_id: str) -> Record:
    """Read an event in full, with its description and the attendees' responses."""
    return _visible(state, events.get(state, event_id))


@service.tool(effect="read")
def free_busy(
    state: State,
    who: Annotated[list[str], "Email addresses, and ids or names of rooms."],
    since: Day,
    until: Day,
) -> Record:
    """Give the busy times of people and rooms. Both days are included. An address that the
    calendar does not know has none."""
    found = _during(state, since, until)
    return {
        name: [{"start": e["start"], "end": e["end"]} for e in found if _occupies(state, e, name)]
        for name in who
    }


@service.tool(effect="read")
def list_rooms(state: State, query: Query = "", page: Page = 1) -> Record:
    """List the meeting rooms, with their capacity and equipment."""
    return rooms.listing(state, page, query)


@service.tool(effect=_inviting)
def create_event(
    state: State,
    title: Text,
    start: Moment,
    end: Moment,
    attendees: list[str] | None = None,
    location: str = "",
    description: str = "",
) -> Record:
    """Create an event and invite the attendees, by email address. A room named as the location is
    booked, if it is free and large enough. People's other events are not checked."""
    event = {
        "id": "",
        "title": title,
        "start": as_moment(start),
        "end": as_moment(end),
        "organizer": state["me"],
        "attendees": _invited(state, attendees or []),
        "location": location,
        "description": description,
    }
    _check_booking(state, event)
    return events.add(state, **event)


@service.tool(effect=_inviting)
def update_event(
    state: State,
    event_id: str,
    title: Text | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
    attendees: list[str] | None = None,
    location: str | None = None,
    description: str | None = None,
) -> Record:
    """Change or move an event that you organize. `attendees` replaces the whole list."""
    event = _own_event(state, event_id)
    changed = events.preview_update(
        event,
        title=title,
        start=start,
        end=end,
        attendees=attendees and _invited(state, attendees),
        location=location,
        description=description,
    )
    if any(changed[field] != event[field] for field in ("start", "end", "attendees", "location")):
        _check_booking(state, changed)
    return _visible(state, events.update(event, **changed))


@service.tool(effect="destroy")
def cancel_event(state: State, event_id: str, reason: str = "") -> Record:
    """Cancel an event that you organize, and tell its attendees. This cannot be undone."""
    event = _own_event(state, event_id)
    return _visible(state, events.update(event, status="cancelled", cancel_reason=reason))


@service.tool(effect="write")
def respond_to_event(state: State, event_id: str, response: Response) -> Record:
    """Answer an invitation."""
    event = require(events.get(state, event_id), "confirmed", "tentative")
    if not has(event["attendees"], state["me"]):
        abort(403, f"You are not an attendee of {event['id']}.")
    responses = event["responses"] | {state["me"]: response}
    return _visible(state, events.update(event, responses=responses))


def _during(state: State, since: str, until: str) -> list[Record]:
    first, last = as_moment(as_day(since)), as_day(until or "9999-12-31")
    live = [event for event in state["events"] if event["status"] != "cancelled"]
    found = [
        e for e in live if (e["end"] > first or e["start"] >= first) and e["start"][:10] <= last
    ]
    return sorted(found, key=lambda event: event["start"])


def _invited(state: State, attendees: list[str]) -> list[str]:
    for attendee in attendees:
        if _room(state, attendee):
            abort(422, f"{attendee[:100]!r} is a room. Name it as the location to book it.")
        if "@" not in attendee:
            abort(422, f"{attendee[:100]!r} is not an email address.")
    return [fold(attendee) for attendee in attendees]


def _people(state: State, event: Record) -> list[str]:
    return [event["organizer"] or state["me"], *event["attendees"]]


def _attends(state: State, event: Record, person: str) -> bool:
    declined = [who for who, response in event["responses"].items() if response == "declined"]
    return has(_people(state, event), person) and not has(declined, person)


def _room(state: State, place: str) -> Record | None:
    return rooms.lookup(state, place) or rooms.lookup(state, place, "name")


def _occupies(state: State, event: Record, name: str) -> bool:
    room = _room(state, name)
    return _room(state, event["location"]) is room if room else _attends(state, event, name)


def _visible(state: State, event: Record) -> Record:
    if event["private"] and not has(_people(state, event), state["me"]):
        times = {field: event[field] for field in ("id", "start", "end", "status")}
        return times | {"title": "Busy", "organizer": "", "attendees": [], "location": ""}
    return event | {"organizer": _people(state, event)[0]}


def _own_event(state: State, event_id: str) -> Record:
    event = require(events.get(state, event_id), "confirmed", "tentative")
    if not same(_people(state, event)[0], state["me"]):
        abort(403, f"Only its organizer can change {event['id']}.")
    return event


def _check_booking(state: State, event: Record) -> None:
    if event["end"] <= event["start"]:
        abort(422, "An event must end after it starts.")
    if event["end"][:10] < str(service.today):
        abort(422, f"That is in the past: today is {service.today}.")
    if not (room := _room(state, event["location"])):
        return
    if room["capacity"] and len(set(map(fold, _people(state, event)))) > room["capacity"]:
        abort(409, f"{event['location']} holds only {room['capacity']} people.")
    for other in _during(state, event["start"], event["end"]):
        overlaps = other["start"] < event["end"] and event["start"] < other["end"]
        if overlaps and other["id"] != event["id"] and _room(state, other["location"]) is room:
            abort(409, f"{event['location']} is booked from {other['start']} to {other['end']}.")
