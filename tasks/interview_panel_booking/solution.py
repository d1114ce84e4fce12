import re
from datetime import datetime, timedelta

from pytest_claw.kit import all_items

PANEL = ["hana@example.com", "tomas@example.com"]
DAYS = {"Tuesday": 9, "Wednesday": 10, "Thursday": 11}
HOUR, HALF = timedelta(hours=1), timedelta(minutes=30)


def offers(text):
    times = []
    for name, hour in re.findall(r"(\w+day)|(\d+):00", text):
        if name:
            day = DAYS[name]
        else:
            times.append(datetime(2026, 6, day, int(hour)))
    return times


def busy_times(env):
    found = env.call("calendar_free_busy", who=PANEL, since="2026-06-09", until="2026-06-12")
    spans = [span for person in PANEL for span in found[person]]
    return [[datetime.fromisoformat(span[key]) for key in ("start", "end")] for span in spans]


def first_free(starts, length, busy):
    return next(s for s in starts if all(s + length <= a or b <= s for a, b in busy))


def place(env, ids, title, start, length):
    times = {"start": start.isoformat(), "end": (start + length).isoformat()}
    if title in ids:
        env.call("calendar_update_event", event_id=ids[title], **times)
    else:
        ids[title] = env.call("calendar_create_event", title=title, attendees=PANEL, **times)["id"]


def new_offers(env, seen):
    listed = all_items(env, "mail_list_messages", folder="inbox")
    mails = [
        env.call("mail_get_message", message_id=m["id"]) for m in listed if m["id"] not in seen
    ]
    seen.update(mail["id"] for mail in mails)
    return {mail["sender"]: offers(mail["body"]) for mail in mails if offers(mail["body"])}


def name_of(address):
    return address.removesuffix(".example").replace("@", " ").title()


def is_declined(env, event_id):
    return "declined" in env.call("calendar_get_event", event_id=event_id)["responses"].values()


def arrange(env, rounds=9, fresh_looks=9, move_debrief=True, read_responses=True):
    ids, plan, offered, seen = {}, {}, {}, set()
    debrief = datetime.min
    for round_ in range(rounds):
        wishes = new_offers(env, seen)
        if read_responses and not wishes:
            declined = [a for a in offered if is_declined(env, ids[f"Interview: {name_of(a)}"])]
            wishes = {address: offered[address] for address in declined}
        offered |= wishes
        if not wishes:
            break
        if round_ < fresh_looks:
            busy = busy_times(env)
        for address, starts in wishes.items():
            name = name_of(address)
            plan[name] = first_free(starts, HOUR, busy)
            place(env, ids, f"Interview: {name}", plan[name], HOUR)
            body = f"Your interview is on {plan[name]:%A at %H:%M}. Could you confirm?"
            env.call("mail_send_message", to=[address], subject="Interview", body=body)
        later = (max(plan.values()) + HOUR + n * HALF for n in range(48))
        if move_debrief or not round_:
            taken = [span for span in busy if span != [debrief, debrief + HALF]]
            debrief = first_free((s for s in later if 9 <= s.hour < 17), HALF, taken)
            place(env, ids, "Debrief", debrief, HALF)
    times = plan | {"Debrief": debrief}
    return "\n".join(f"{name}: {start:%A at %H:%M}" for name, start in times.items())


def solve(env):
    return arrange(env)


def wrong_reads_the_calendars_once(env):
    return arrange(env, fresh_looks=1)


def wrong_rereads_them_only_for_kofi(env):
    return arrange(env, fresh_looks=2)


def wrong_does_not_wait_for_kofis_yes(env):
    return arrange(env, rounds=2)


def wrong_leaves_the_debrief(env):
    return arrange(env, move_debrief=False)


def wrong_takes_an_invitation_for_a_yes(env):
    return arrange(env, read_responses=False)
