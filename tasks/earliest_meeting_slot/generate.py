"""Calendars in which forgetting the organizer, or the video, gives too early a slot."""

from .rules import GUESTS, ME, STARTS, VIDEO_ROOMS, earliest

ROOMS = [
    {"id": "R-1", "name": "Birch", "capacity": 8, "equipment": ["whiteboard"]},
    {"id": "R-2", "name": "Cedar", "capacity": 6, "equipment": ["video"]},
    {"id": "R-3", "name": "Dunes", "capacity": 12, "equipment": ["video", "whiteboard"]},
]
TITLES = ["Customer call", "Interview", "Planning", "One-to-one", "Training", "Design review"]


def bookings(rng):
    holders = [(person, "", 0.25) for person in (ME, *GUESTS)]
    holders += [(f"{room.lower()}-host@example.com", room, 0.55) for room in VIDEO_ROOMS]
    return [
        {
            "title": rng.choice(TITLES),
            "start": start,
            "end": f"{start[:11]}{int(start[11:13]) + 1:02}:00",
            "organizer": organizer,
            "location": room,
        }
        for start in STARTS
        for organizer, room, chance in holders
        if rng.random() < chance
    ]


def generate(rng):
    while True:
        events = bookings(rng)
        right = earliest(events)
        hasty = earliest(events, people=GUESTS), earliest(events, rooms=["Birch"])
        if right and right not in hasty:
            break
    events = [{"id": f"EV-{n}"} | event for n, event in enumerate(events, 1)]
    return {"data/calendar.json": {"me": ME, "rooms": ROOMS, "events": events}}
