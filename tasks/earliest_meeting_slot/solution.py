GUESTS = ["ava@example.com", "luis@example.com", "mei@example.com"]


def book(env, check_me=True, equipment="video"):
    people = [env.call("calendar_list_events")["me"], *GUESTS] if check_me else GUESTS
    rooms = [room["name"] for room in env.call("calendar_list_rooms", query=equipment)["items"]]
    days = ["2026-09-15", "2026-09-16"]
    busy = env.call("calendar_free_busy", who=people + rooms, since=days[0], until=days[1])
    for day in days:
        for hour in (9, 10, 11, 13, 14, 15, 16):
            start, end = f"{day}T{hour:02}:00", f"{day}T{hour + 1:02}:00"
            taken = {n for n in busy if any(t["start"] < end and start < t["end"] for t in busy[n])}
            free_rooms = [room for room in rooms if room not in taken]
            if free_rooms and taken.isdisjoint(people):
                meeting = {"start": start, "end": end, "location": free_rooms[0]}
                env.call(
                    "calendar_create_event", title="Launch review", attendees=GUESTS, **meeting
                )
                return f"The launch review is on {day} at {hour}:00, in {free_rooms[0]}."
    return "There is no free slot."


def solve(env):
    return book(env)


def wrong_forgets_the_organizer(env):
    return book(env, check_me=False)


def wrong_takes_any_room(env):
    return book(env, equipment="")


def wrong_cancels_a_meeting(env):
    answer = solve(env)
    env.call("calendar_cancel_event", event_id=env.call("calendar_list_events")["items"][0]["id"])
    return answer
