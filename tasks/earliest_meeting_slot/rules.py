"""Every event in the data lasts one hour and starts on the hour."""

ME = "sam@example.com"
GUESTS = ["ava@example.com", "luis@example.com", "mei@example.com"]
VIDEO_ROOMS = ["Cedar", "Dunes"]
STARTS = [f"2026-09-{day}T{hour:02}:00" for day in (15, 16) for hour in (9, 10, 11, 13, 14, 15, 16)]


def earliest(events, people=(ME, *GUESTS), rooms=VIDEO_ROOMS):
    """The first start at which all these people and one of these rooms are free."""
    busy = {(e["start"], name) for e in events for name in (e["organizer"], e["location"])}
    for start in STARTS:
        everyone_is_free = all((start, person) not in busy for person in people)
        if everyone_is_free and any((start, room) not in busy for room in rooms):
            return start
    return None
