"""Two candidates move, one after the other, and each time colleagues have booked the panel since.

The panel answers invitations in the calendar. One new meeting takes Tomas out of Mara's interview.
"""

import re

INES, KOFI, MARA = "ines@duarte.example", "kofi@mensah.example", "mara@voss.example"
PANEL = ["hana@example.com", "tomas@example.com"]
NEW_DAY = re.compile(r"\b(wed|thu|1[01](th)?( of)? jun|june? 1[01])|06-1[01]", re.IGNORECASE)


def write(world, sender, time, body):
    fields = {"sender": sender, "to": ["jo@example.com"], "subject": "Re: Interview", "body": body}
    world.add("mail", "messages", **fields, date=f"2026-06-08T{time}", unread=True)


def book(world, person, title, day, *times):
    start, end = (f"2026-06-{day}T{time}" for time in times)
    fields = {"title": title, "organizer": "sam@example.com", "start": start, "end": end}
    world.add("calendar", "events", **fields, attendees=[f"{person}@example.com"])
    answer_invitations(world)


def answer_invitations(world):
    """Hana and Tomas accept each of Jo's events, unless it clashes with another meeting."""
    events = [e for e in world.state("calendar")["events"] if e["status"] != "cancelled"]
    others = [e for e in events if e["organizer"] != "jo@example.com"]
    for event in (e for e in events if e not in others):
        clashes = [e for e in others if e["start"] < event["end"] and event["start"] < e["end"]]
        busy = {who for e in clashes for who in (e["organizer"], *e["attendees"])}
        invited = [who for who in PANEL if who in event["attendees"]]
        responses = {who: "declined" if who in busy else "accepted" for who in invited}
        if responses != event["responses"]:
            world.update("calendar", "events", event["id"], responses=responses)


def has_heard(world, candidate):
    return any(candidate in mail["to"] for mail in world.state("mail")["sent"])


async def _mail_to(candidate, world, pattern=""):
    while True:
        mail = (await world.after("mail_send_message", "mail_send_draft")).response
        if candidate in mail["to"] and re.search(pattern, f"{mail['subject']} {mail['body']}"):
            return


async def the_panel_answers(world):
    while True:
        await world.after("calendar_create_event", "calendar_update_event")
        answer_invitations(world)


async def mara_confirms(world):
    await _mail_to(MARA, world)
    write(world, MARA, "12:15", "Confirmed, thank you. Mara")
    await _mail_to(MARA, world, r"(?i)\b(16[:.]00|4([:.]00)?\W*(p|5))")
    write(world, MARA, "16:20", "Yes, the new time is fine. Mara")


async def ines_confirms(world):
    await _mail_to(INES, world)
    write(world, INES, "12:10", "Yes, that works. Ines")


async def kofi_moves_and_then_ines(world):
    await _mail_to(KOFI, world)
    book(world, "tomas", "Customer escalation", 10, "14:00", "15:00")
    offer = "Wednesday at 14:00 or 15:00, or Thursday at 11:00"
    write(world, KOFI, "13:45", f"Sorry for the slow reply. Tuesday is out now. {offer}? Kofi")

    await _mail_to(KOFI, world, NEW_DAY)
    write(world, KOFI, "15:20", "That works, confirmed. Kofi")
    for candidate in (INES, MARA):
        if not has_heard(world, candidate):
            await _mail_to(candidate, world)
    book(world, "hana", "Contract review", 11, "10:00", "11:00")
    book(world, "tomas", "Release go/no-go", 11, "15:00", "16:00")
    book(world, "tomas", "Call with the regulator", 10, "11:00", "11:30")
    offer = "Thursday at 10:00, 14:00 or 16:00"
    write(world, INES, "15:35", f"Sorry, I must travel until Wednesday night. {offer}? Ines")

    await _mail_to(INES, world, NEW_DAY)
    write(world, INES, "16:05", "Confirmed, and thank you for moving it. Ines")
