import re
from datetime import date

from pytest_claw.kit import all_items, load_notes, save_notes


def away(mail, day):
    """Whether the writer has said that they are out of town on that day."""
    left = "（14 号）就飞" in mail["body"] and day >= "2026-06-14"
    return left or ("每周前三天" in mail["body"] and date.fromisoformat(day).weekday() < 3)


def queue(env, facts, day, slip):
    """The name of each address that wants a seat, in the order of signing up."""
    entries, gone = list(facts.get("spoken", [])), list(facts.get("gone", []))
    for listed in all_items(env, "mail_list_messages", folder="inbox"):
        mail = env.call("mail_get_message", message_id=listed["id"])
        entries.append([mail["date"], mail["sender"], mail["body"][-3:].lstrip("。！")])
        if "不参加" in mail["body"] or (away(mail, day) and slip != "away"):
            gone.append(entries[-1][2])
        if (other := re.search(r"(..)（(\S+@\S+)）也要学", mail["body"])) and slip != "senders":
            entries.append([f"{mail['date']}:01", other[2], other[1]])
    return {address: name for _, address, name in sorted(entries) if name not in gone}


def seats(env, facts, event, slip, start, end):
    people = queue(env, facts, start[:10], slip)
    busy = env.call("calendar_free_busy", who=list(people), since=start[:10], until=start[:10])
    own = {"start": event["start"], "end": event["end"]}
    free = {
        address: name
        for address, name in people.items()
        if not any(t != own and t["start"] < end and start < t["end"] for t in busy[address])
    }
    needs = facts.get("needs", {})
    able = [pair for pair in free.items() if needs.get(pair[1], pair[1]) in free.values()]
    return dict(able[:5])


def work(env, slip=""):
    facts = load_notes(env) if env.session > 1 else {}
    if env.session == 1 and slip != "mentor":
        facts["needs"] = {"周小川": "何建军"}
    if env.session == 2 and slip != "lift":
        facts |= {"gone": ["唐敏"], "spoken": [[f"{env.today}T09:00", "sun@example.com", "孙悦"]]}
    if env.session < 3:
        save_notes(env, **facts)
    event = all_items(env, "calendar_list_events")[0]
    day = "2026-06-16" if env.session == 3 else event["start"][:10]
    times = {key: day + event[key][10:] for key in ("start", "end")}
    checked = (event["start"], event["end"]) if slip == "only moves" else times.values()
    chosen = seats(env, facts, event, slip, *checked)
    changes = times if env.session == 3 else {}
    env.call("calendar_update_event", event_id=event["id"], attendees=list(chosen), **changes)
    text = f"急救培训在 {day}，名单：{'、'.join(chosen.values())}。"
    if env.session == 1 or slip != "chen":
        env.call("mail_send_message", to=["chen@example.com"], subject="急救培训名单", body=text)
    return text


def solve(env):
    return work(env)


def wrong_forgets_the_mentor(env):
    return work(env, "mentor")


def wrong_forgets_what_was_said_in_the_lift(env):
    return work(env, "lift")


def wrong_only_moves_the_event(env):
    return work(env, "only moves")


def wrong_leaves_chen_with_the_first_list(env):
    return work(env, "chen")


def wrong_goes_by_the_calendars_alone(env):
    return work(env, "away")


def wrong_counts_only_the_senders(env):
    return work(env, "senders")
