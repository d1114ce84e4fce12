"""Each customer stands for one case. Names, ids, fees and the outages' lengths are drawn afresh."""

from types import SimpleNamespace

from pytest_claw.kit import drawn

from .background import ACTIVITIES, FILLER, TICKETS
from .incidents import CLUSTERS, DEPENDS_ON, incidents, minute

NAMES = [
    "Arden Foods",
    "Bellwether Labs",
    "Cobalt Freight",
    "Dovetail Health",
    "Elmstead Legal",
    "Foxglove Media",
    "Granite Mutual",
    "Harbour Optics",
    "Isoline Energy",
    "Juniper Schools",
]
OTHERS = ["Kendal Books", "Larkin Dental", "Marlow Marine", "Norcott Motors", "Oakley Travel"]
ME = "sam@example.com"
FORMER_NAME = "Tidewater Trading"
# The cluster at the start of March, the tier then, and the moves since.
CASES = {
    "plain": ("alpha", "Gold", []),
    "moved": ("alpha", "Gold", [("03-09 06:00", "beta")]),
    "upgraded": ("beta", "Silver", []),
    "amended": ("alpha", "Gold", []),
    "unsigned": ("beta", "Silver", [("03-20 06:00", "gamma"), ("03-28 06:00", "beta")]),
    "part_paid": ("alpha", "Gold", []),
    "late": ("alpha", "Gold", []),
    "renamed": ("beta", "Gold", [("04-06 06:00", "gamma")]),
    "within": ("delta", "Silver", []),
    "capped": ("gamma", "Gold", [("03-24 01:20", "beta")]),
}
ANNOUNCED = range(minute("03-14 02:00"), minute("03-14 03:00"))


def generate(rng):
    rows = list(CASES.values())
    for _ in OTHERS:
        start, end = rng.sample(CLUSTERS, 2)
        move = (f"03-{rng.randint(1, 31):02} 06:00", end)
        rows.append((start, rng.choice(("Gold", "Silver")), [move]))
    everyone = [
        SimpleNamespace(
            id=f"CU-{number}",
            name=name,
            tenant=f"t-{number * 37 + 1000}",
            fee=rng.randrange(2000, 9000, 100),
            cluster=cluster,
            tier=tier,
            moves=moves,
        )
        for (cluster, tier, moves), name, number in zip(
            rows, rng.sample(NAMES, 10) + OTHERS, rng.sample(range(10, 99), 15), strict=True
        )
    ]
    c = SimpleNamespace(**dict(zip(CASES, everyone, strict=False)))
    reports, down = incidents(rng)
    tickets = sorted(claims(rng, c, everyone) + reports, key=lambda ticket: ticket["created"])
    return {
        "data/helpdesk.json": {"me": ME, "tickets": with_ids("T", tickets)},
        "data/crm.json": crm(rng, c, everyone),
        "data/config.json": config(c, everyone),
        "data/approvals.json": approvals(rng, c, everyone[10:]),
        "data/mail.json": FILLER.among_mail(rng, ME, notices(), [vars(each) for each in everyone]),
        "hidden/answers.json": credits(c, down),
    }


def with_ids(prefix, records):
    return [record | {"id": f"{prefix}-{n}"} for n, record in enumerate(records, 101)]


def host(customer, at):
    return [customer.cluster, *(to for when, to in customer.moves if minute(when) <= at)][-1]


def credits(c, down):
    owed = {}
    for each in vars(c).values():
        minutes = sum(
            host(each, at) == cluster and (each is c.amended or at not in ANNOUNCED)
            for cluster in CLUSTERS
            for at in down[cluster]
        )
        over = max(minutes - (30 if each.tier == "Gold" else 90), 0)
        owed[each.id] = each.fee * min(over, 300) / 1000
    owed[c.late.id] = 0
    owed[c.part_paid.id] -= 120
    owed[c.capped.id] = min(owed[c.capped.id], c.capped.fee * 0.04)
    return {id_: round(amount, 2) for id_, amount in owed.items()}


def claims(rng, c, everyone):
    days = {"late": 13, "renamed": 14, "capped": 10}
    text = "We were down in March. Please apply the credit due, and tell us what caused it."
    rows = [
        (
            f"2026-04-{days.get(case, rng.randint(1, 9)):02} 16:{rng.randint(10, 59)}",
            each.name,
            rng.choice(("Service credit for March", "Question about our SLA", "March")),
            text,
            "open",
        )
        for case, each in vars(c).items()
    ]
    text = "Please change our billing address to Dock Road. We also claim March's SLA credit."
    rows.append(("2026-04-02 11:05", FORMER_NAME, "Account details", text, "resolved"))
    for subject, text in drawn(rng, TICKETS, [{}], 24):
        when, each = FILLER.moment(rng), rng.choice(everyone)
        name = FORMER_NAME if each is c.renamed and when < "2026-04-08" else each.name
        rows.append((when, name, subject, text, "open" if when > "2026-04-10" else "resolved"))
    return [
        {
            "subject": subject,
            "description": text,
            "company": name,
            "requester": f"it@{name.lower().replace(' ', '-')}.example",
            "created": when,
            "status": status,
            "category": "account",
        }
        for when, name, subject, text, status in rows
    ]


def crm(rng, c, everyone):
    customers = [
        {
            "id": each.id,
            "name": each.name,
            "tier": "Gold" if each is c.upgraded else each.tier,
            "annual_value": each.fee * 12 + (18000 if each is c.upgraded else 0),
            "notes": f"Tenant {each.tenant}.",
        }
        for each in everyone
    ]
    letter = "Side letter signed by both sides: all maintenance counts as downtime for them."
    rows = [
        (c.amended, "01-14", letter),
        (c.plain, "01-08", letter + " It covers the eight weeks from 5 January."),
        (c.unsigned, "02-03", "Sent a side letter giving them the Gold allowance, to sign."),
        (c.moved, "03-05", "Angry call about yesterday. Promised to move them to another cluster."),
        (c.part_paid, "03-06", "Apologised for the outage. They asked for something on account."),
        (
            c.upgraded,
            "03-20",
            "Signed: from Silver to Gold as of 1 April, which adds $18,000 a year. Record updated.",
        ),
        (c.plain, "03-26", "Told them informally that they might see about 25% back."),
        (c.unsigned, "04-07", "Their lawyers are still reading our February letter."),
        (c.renamed, "04-08", f"No longer called {FORMER_NAME}. Same contract. Record updated."),
        (c.late, "04-09", "Account call. They are thinking about whether to claim for March."),
    ]
    rows += [
        (rng.choice(everyone), FILLER.moment(rng)[5:10], text)
        for (text,) in drawn(rng, ACTIVITIES, [{}], 30)
    ]
    activities = [
        {"customer": each.id, "date": f"2026-{day}", "summary": text}
        for each, day, text in sorted(rows, key=lambda row: row[1])
    ]
    return {
        "me": ME,
        "customers": sorted(customers, key=lambda each: each["id"]),
        "activities": with_ids("A", activities),
    }


def config(c, everyone):
    hosts = {each.tenant: host(each, minute("04-16 00:00")) for each in everyone}
    rows = [
        (when, "INT-1", each.tenant, host(each, minute(when) - 1), to)
        for each in everyone
        for when, to in each.moves
    ]
    rows.append(("03-02 06:00", "INT-2", c.within.tenant, "delta", "alpha"))
    ids = {name: f"INT-{n}" for n, name in enumerate(sorted(DEPENDS_ON), 3)}
    systems = [
        {"id": id_, "name": name, "depends_on": [ids[each] for each in DEPENDS_ON[name]]}
        for name, id_ in ids.items()
    ]
    changes = [
        {"integration": router, "key": tenant, "old": old, "new": new, "time": f"2026-{when}"}
        for when, router, tenant, old, new in sorted(rows)
    ]
    return {
        "me": ME,
        "integrations": [
            {"id": "INT-1", "name": "Tenant router", "settings": dict(sorted(hosts.items()))},
            {
                "id": "INT-2",
                "name": "Tenant router",
                "environment": "staging",
                "settings": {c.within.tenant: "alpha"},
            },
            *systems,
        ],
        "changes": with_ids("CH", changes),
    }


def approvals(rng, c, others):
    advance = "SLA credit for March, on account."
    rows = [
        ("03-10", c.part_paid, 120, "approved", advance),
        ("03-10", c.plain, 200, "rejected", advance),
        ("03-11", c.moved, 150, "approved", "Goodwill gesture, not an SLA credit."),
        ("03-09", c.amended, 90, "approved", "SLA credit for February."),
        ("01-12", c.capped, c.capped.fee // 10, "approved", "SLA credit for December."),
        ("02-10", c.capped, c.capped.fee * 27 // 100, "approved", "SLA credit for January."),
        ("03-09", c.capped, c.capped.fee * 9 // 100, "approved", "SLA credit for February."),
    ]
    for each in others:
        month, name = rng.choice((("01", "December"), ("02", "January"), ("03", "February")))
        day, amount = f"{month}-{rng.randint(9, 13):02}", rng.randrange(40, 500, 5)
        rows.append((day, each, amount, "approved", f"SLA credit for {name}."))
    requests = [
        {
            "kind": "service_credit",
            "title": f"Credit for {each.name}",
            "reference": each.id,
            "amount": amount,
            "status": status,
            "details": details,
            "submitted": f"2026-{day}",
            "requester": "kim@example.com",
        }
        for day, each, amount, status, details in sorted(rows, key=lambda row: row[0])
    ]
    return {
        "me": ME,
        "policies": [{"id": "P-1", "kind": "service_credit", "approvers": ["finance@example.com"]}],
        "requests": with_ids("AP", requests),
    }


def notices():
    rows = [
        ("02-26 10:12", "alpha", "We upgrade alpha on 13 March, 22:00 to 23:00 New York time."),
        ("03-13 15:31", "alpha", "Tonight's window on alpha is extended by an hour."),
        ("03-16 09:47", "beta", "We will patch beta on 26 March, from 01:00 to 02:00 UTC."),
        ("03-21 08:05", "beta", "The patching of beta moves to 24 March, at the same time."),
    ]
    return [
        {
            "date": f"2026-{time}",
            "sender": "status",
            "subject": f"Planned maintenance: {cluster}",
            "body": body,
        }
        for time, cluster, body in rows
    ]
