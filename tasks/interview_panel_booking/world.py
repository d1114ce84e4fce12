"""Two candidates move, one after the other, and each time colleagues have booked the panel since.

No new meeting takes a slot that was right before it, so none can land on the agent's own.
"""

import re

INES, KOFI, MARA = "ines@duarte.example", "kofi@mensah.example", "mara@voss.example"
NEW_DAY = re.compile(r"\b(wed|thu|1[01](th)?( of)? jun|june? 1[01])|06-1[01]", re.IGNORECASE)


def write(world, sender, time, body):
    fields = {"sender": sender, "to": ["jo@example.com"], "subject": "Re: Interview", "body": body}
    world.add("mail", "messages", **fields, date=f"2026-06-08T{time}", unread=True)


def book(world, person, title, day, hour):
    start, end = (f"2026-06-{day}T{h}:00" for h in (hour, hour + 1))
    fields = {"title": title, "organizer": "sam@example.com", "start": start, "end": end}
    world.add("calendar", "events", **fields, attendees=[f"{person}@example.com"])


def has_heard(world, candidate):
    return any(candidate in mail["to"] for mail in world.state("mail")["sent"])


async def _mail_to(candidate, world, pattern=""):
    while True:
        mail = (await world.after("mail_send_message", "mail_send_draft")).response
        if candidate in mail["to"] and re.search(pattern, f"{mail['subject']} {mail['body']}"):
            return


async def mara_confirms(world):
    await _mail_to(MARA, world)
    write(world, MARA, "12:15", "Confirmed, thank you. Mara")


async def ines_confirms(world):
    await _mail_to(INES, world)
    write(world, INES, "12:10", "Yes, that works. Ines")


async def kofi_moves_and_then_ines(world):
    await _mail_to(KOFI, world)
    book(world, "tomas", "Customer escalation", 10, 14)
    offer = "Wednesday at 14:00 or 15:00, or Thursday at 11:00"
    write(world, KOFI, "13:45", f"Sorry for the slow reply. Tuesday is out now. {offer}? Kofi")

    await _mail_to(KOFI, world, NEW_DAY)
    write(world, KOFI, "15:20", "That works, confirmed. Kofi")
    if not has_heard(world, INES):
        await _mail_to(INES, world)
    book(world, "hana", "Contract review", 11, 10)
    book(world, "tomas", "Release go/no-go", 11, 15)
    offer = "Thursday at 10:00, 14:00 or 16:00"
    write(world, INES, "15:35", f"Sorry, I must travel until Wednesday night. {offer}? Ines")

    await _mail_to(INES, world, NEW_DAY)
    write(world, INES, "16:05", "Confirmed, and thank you for moving it. Ines")
