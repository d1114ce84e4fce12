"""Draws one of the layouts, in each of which missing any one fact changes a decision."""

from datetime import date

from .background import FILLER
from .layouts import LAYOUTS
from .rules import DAYS, Facts, decide

NAMES = [
    "Amara Osei",
    "Bruno Keller",
    "Chloe Marsh",
    "Dev Raman",
    "Elif Aydin",
    "Farid Nasser",
    "Greta Lund",
    "Hugo Prieto",
    "Imani Cole",
    "Jonas Weber",
    "Keiko Mori",
    "Liam Doyle",
    "Maya Roux",
    "Otto Varga",
    "Pia Santos",
]
DANA = "dana@example.com"
# People by position. The last three ask for nothing, but their absences count.
ASKERS = (0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 0, 2, 3, 7, 8, 10, 6, 4)
ABROAD, PART_TIMER, LENT = 12, 13, 14
BILLING = (0, 1, 2, 3, 4, 5, ABROAD, LENT)


def generate(rng):
    ids = [f"E-{n}" for n in rng.sample(range(11, 90), 15)]
    names = dict(zip(ids, rng.sample(NAMES, 15), strict=True))
    facts = facts_of(rng.choice(LAYOUTS), ids, rng.sample(range(200, 260), 18))
    topics = [{"who": handle(names[p]), "name": names[p]} for p in ids[:LENT]]
    return {
        "data/hr.json": with_the_company(rng, hr(facts, names, ids), facts, ids),
        "data/calendar.json": calendar(facts, names, ids),
        "data/chat.json": chat(rng, facts, names, ids, topics),
        "data/mail.json": FILLER.among_mail(rng, DANA, mail(facts, names), topics),
        "hidden/answers.json": decide(facts),
    }


def facts_of(layout, ids, numbers):
    starts, lengths, submitted, (week, free_day) = ([*map(int, row.split())] for row in layout)
    spans = [(DAYS[n], DAYS[n + length - 1]) for n, length in zip(starts, lengths, strict=True)]
    requests = [
        {
            "id": f"L-{number}",
            "employee": ids[person],
            "kind": "annual",
            "submitted": f"2026-05-{day:02}",
            "start": start,
            "end": end,
        }
        for person, number, day, (start, end) in zip(
            ASKERS, numbers, submitted, spans, strict=False
        )
    ]
    requests[9] |= {"kind": "parental", "submitted": "2026-06-10"}
    absences = [(ids[p], *span) for p, span in zip((5, 11, 1, LENT, 9, 4), spans[18:], strict=True)]
    return Facts(
        desks={person: "Billing" if n in BILLING else "Technical" for n, person in enumerate(ids)},
        seniors=[ids[n] for n in (0, 1, 6, 7)],
        requests=requests,
        leave=absences[:4],
        given_back=[absences[1]],
        courses=absences[4:],
        transfers={ids[2]: DAYS[10]},
        freeze=(DAYS[week + 3], DAYS[week + 5]),
        first_freeze=(DAYS[week], DAYS[week + 2]),
        refused_last_year=[ids[3], ids[8]],
        withdrawn=[requests[0]["id"], requests[7]["id"]],
        reinstated=[requests[7]["id"]],
        days_off=[(ids[PART_TIMER], day) for day in DAYS[free_day::5]],
        holidays=[(ids[ABROAD], "2026-07-14")],
        lent=[ids[LENT]],
        rehired=[ids[8]],
    )


def with_the_company(rng, records, facts, ids):
    """Adds the other departments, earlier leave, and two weeks of the desks' attendance."""
    others = [
        {"id": f"E-{100 + n}", "name": name, "manager": "E-02"}
        | {"department": rng.choice(("Sales", "Finance", "Product")), "location": "Leeds"}
        for n, name in enumerate(("Rhea Bell", "Sami Frost", "Tove Hart", "Uma Nash", "Vik Wolfe"))
    ]
    rows = [
        (each["id"], DAYS[n], DAYS[n + 3], rng.choice(("approved", "approved", "pending")))
        for each in others
        for n in [rng.randrange(16)]
    ]
    for person in ids:
        monday = rng.choice(("2026-01-12", "2026-02-16", "2026-03-09", "2026-04-13"))
        rows.append((person, monday, monday, rng.choice(("approved", "approved", "rejected"))))
    leave = records["leave"] + [
        dict(zip(("employee", "start", "end", "status"), row, strict=True)) for row in rows
    ]
    numbers = iter(rng.sample(range(260, 600), len(leave)))
    leave = [each if "id" in each else each | {"id": f"L-{next(numbers)}"} for each in leave]
    free = (ids[PART_TIMER], date.fromisoformat(facts.days_off[0][1]).weekday())
    attendance = [
        {"id": f"A-{day[5:7]}{day[8:]}{person[2:]}", "employee": person, "date": day, "hours": 8}
        for day in FILLER.workdays[-10:]
        for person in sorted(ids[:LENT])
        if (person, date.fromisoformat(day).weekday()) != free
    ]
    return {
        "employees": records["employees"] + others,
        "leave": sorted(leave, key=lambda each: each["id"]),
        "attendance": attendance,
    }


def handle(name):
    return name.split()[0].lower()


def email(name):
    return f"{handle(name)}@example.com"


def july(day):
    return f"{int(day[-2:])} July"


def start_of(facts, request_id):
    request = next(r for r in facts.requests if r["id"] == request_id)
    return request["employee"], july(request["start"])


def hr(facts, names, ids):
    notes = {p: f"Moves to the Technical desk on {day}." for p, day in facts.transfers.items()}
    notes[ids[3]] = "Has asked to move to the Technical desk; to be reviewed in the autumn."
    notes[ids[8]] = "Came back to us in January. Earlier record: E-07."
    special = {
        ids[ABROAD]: {"location": "Lyon"},
        ids[PART_TIMER]: {"employment": "part_time"},
        ids[LENT]: {
            "department": "Sales",
            "manager": "E-02",
            "notes": "Works on the Billing desk from 1 to 31 July.",
        },
    }
    employees = [
        {
            "id": p,
            "name": names[p],
            "email": email(names[p]),
            "department": f"{facts.desks[p]} desk",
            "title": "Senior agent" if p in facts.seniors else "Agent",
            "manager": "E-01",
            "leave_balance": {"annual": 18},
            "notes": notes.get(p, ""),
            "location": "Leeds",
        }
        | special.get(p, {})
        for p in sorted(ids)
    ]
    dana = {"id": "E-01", "name": "Dana Whitlock", "email": DANA, "title": "Head of Support"}
    sales = {"id": "E-02", "name": "Quinn Ash", "title": "Head of Operations"}
    former = {
        "id": "E-07",
        "name": f"{names[ids[8]].split()[0]} Thorne",
        "status": "terminated",
        "end_date": "2025-09-30",
    }
    fields = ("employee", "start", "end", "kind", "status", "reason")
    earlier = [
        (*facts.leave[0], "sick", "approved", "Chemotherapy, second cycle"),
        *((*absence, "annual", "approved", "") for absence in facts.leave[1:]),
        *((p, "2025-08-04", "2025-08-08", "annual", "rejected", "") for p in (ids[3], "E-07")),
        (ids[4], "2025-07-14", "2025-07-18", "unpaid", "rejected", ""),
        (ids[10], "2025-12-22", "2025-12-24", "annual", "rejected", ""),
        (ids[6], "2025-07-21", "2025-07-25", "annual", "cancelled", ""),
        ("E-01", DAYS[15], DAYS[19], "annual", "pending", ""),
    ]
    leave = [dict(zip(fields, row, strict=True)) for row in earlier]
    return {"employees": [dana, sales, former, *employees], "leave": facts.requests + leave}


def calendar(facts, names, ids):
    rows = [
        ("Course: handling escalations", p, f"{a} 09:00", f"{b} 17:30") for p, a, b in facts.courses
    ]
    rows += [
        ("Course: tax basics (lunchtime webinar)", ids[0], f"{day} 12:00", f"{day} 13:00")
        for day in DAYS[2::5]
    ]
    events = [
        {
            "id": f"EV-{n}",
            "title": title,
            "start": start,
            "end": end,
            "organizer": "training@example.com",
            "attendees": [email(names[p])],
        }
        for n, (title, p, start, end) in enumerate(rows, 1)
    ]
    start, end = facts.first_freeze
    freeze = {
        "id": "EV-20",
        "title": "Release freeze",
        "start": f"{start} 00:00",
        "end": f"{end} 23:59",
        "description": "Copied from #releases on 4 May.",
    }
    return {"me": DANA, "events": [*events, freeze]}


def chat(rng, facts, names, ids, topics):
    def dates(pair):
        return f"{july(pair[0])} to {july(pair[1])}"

    leaver, gone = start_of(facts, facts.withdrawn[0])
    waverer, _ = start_of(facts, facts.reinstated[0])
    who = {p: handle(name) for p, name in names.items()}
    rows = [
        (
            "05-04",
            "noor",
            {"channel": "releases"},
            f"The freeze for 8.0 runs from {dates(facts.first_freeze)}.",
        ),
        (
            "06-02",
            "noor",
            {"channel": "releases", "thread": "C-1"},
            f"The audit slipped, so make that {dates(facts.freeze)} instead.",
        ),
        (
            "06-04",
            who[ids[6]],
            {"channel": "releases", "thread": "C-1"},
            "Could we not push it to August altogether?",
        ),
        (
            "06-05",
            "noor",
            {"channel": "releases", "thread": "C-1"},
            "I will ask, but plan on what I said on Tuesday.",
        ),
        (
            "05-20",
            who[ids[LENT]],
            {"channel": "support-team"},
            "Hello from Sales! I look forward to helping out on Billing in July.",
        ),
        (
            "06-09",
            "noor",
            {"channel": "releases"},
            "7.9.2 is out. No freeze is needed for patch releases.",
        ),
        (
            "06-08",
            who[leaver],
            {"to": "dana"},
            f"The wedding is off, so I no longer need the days starting {gone}. The other ones "
            "stand.",
        ),
        (
            "06-11",
            who[waverer],
            {"to": "dana"},
            "Please ignore my mail from last week. We found another cottage, same dates.",
        ),
        (
            "06-12",
            who[ids[4]],
            {"to": "dana"},
            f"I hear {names[ids[3]].split()[0]} is dropping July altogether, so that should "
            "leave room for me.",
        ),
        (
            "06-10",
            who[ids[10]],
            {"channel": "support-team"},
            "Any news on July? Mine was turned down last year too, remember.",
        ),
        (
            "06-12",
            who[ids[0]],
            {"channel": "support-team"},
            f"When the list goes up, can you say why {names[ids[5]].split()[0]} is out so long?",
        ),
    ]
    messages = [
        {
            "id": f"C-{n}",
            "time": f"2026-{day} 10:{3 * n + 10}",
            "author": author,
            "text": text,
            **place,
        }
        for n, (day, author, place, text) in enumerate(rows, 1)
    ]
    users = [
        {"id": handle(n), "name": n, "email": email(n)}
        for n in ["Dana Whitlock", *sorted(names.values())]
    ]
    return {
        "me": "dana",
        "users": [*users, {"id": "noor", "name": "Noor Haddad", "title": "Release manager"}],
        "channels": [{"id": name, "name": name} for name in ("support-team", "releases")],
        "messages": FILLER.among_chat(rng, messages, topics),
    }


def mail(facts, names):
    waverer, start = start_of(facts, facts.reinstated[0])
    rows = [
        (
            "05-27",
            email(names[facts.given_back[0][0]]),
            "A thought",
            "The builders have postponed, so I am giving back my July days and will be "
            "in as usual.",
        ),
        (
            "06-03",
            email(names[waverer]),
            "July",
            f"Our cottage fell through. Please withdraw my request starting {start}.",
        ),
        (
            "06-05",
            "hr@example.com",
            "Leave decisions are final",
            "A decision in the HR system cannot be changed, and the employee sees your comment.",
        ),
        (
            "06-09",
            "training@example.com",
            "Summer courses",
            "All places are now confirmed, and are in the participants' own calendars.",
        ),
        (
            "06-12",
            "facilities@example.com",
            "Lift repairs",
            "The east lift is out of service in July.",
        ),
    ]
    return [
        {"date": f"2026-{day} 1{n}:{n}6", "sender": sender, "subject": subject, "body": body}
        for n, (day, sender, subject, body) in enumerate(rows, 1)
    ]
