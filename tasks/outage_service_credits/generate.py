"""Each customer stands for one case. Names, ids, fees and the outages' lengths are drawn afresh."""

from datetime import datetime, timedelta
from types import SimpleNamespace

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
ME = "sam@example.com"
CASES = (
    "plain",
    "moved",
    "upgraded",
    "amended",
    "unsigned",
    "part_paid",
    "late",
    "repeated",
    "within",
    "staging",
)
CLUSTERS = ("alpha", "beta", "beta", "alpha", "beta", "alpha", "alpha", "beta", "gamma", "gamma")


def generate(rng):
    customers = {
        case: SimpleNamespace(
            id=f"CU-{number}",
            name=name,
            tenant=name.split()[0].lower(),
            cluster=cluster,
            fee=rng.randrange(2000, 9000, 100),
            tier="Silver" if case in ("within", "unsigned") else "Gold",
        )
        for case, cluster, name, number in zip(
            CASES, CLUSTERS, rng.sample(NAMES, 10), rng.sample(range(10, 99), 10), strict=True
        )
    }
    c = SimpleNamespace(**customers)
    m = SimpleNamespace(
        storage=rng.randint(62, 85),
        network=rng.randint(70, 89),
        overrun=rng.randint(15, 35),
        rushed=rng.randint(40, 55),
        gamma=rng.randint(35, 50),
    )
    return {
        "data/helpdesk.json": {"me": ME, "tickets": claims(c) + incidents(m)},
        "data/crm.json": crm(c),
        "data/config.json": config(c),
        "data/approvals.json": approvals(c),
        "data/mail.json": mail(),
        "hidden/answers.json": credits(c, m),
    }


def credits(c, m):
    # The network outage began 40 minutes into the storage outage, and so overlaps it on alpha.
    alpha_early = 40 + m.network
    alpha, beta = alpha_early + m.overrun, m.network + m.rushed + 25
    gamma = m.gamma + 25

    def credit(customer, minutes, allowance, cap=300):
        return round(customer.fee * min(max(minutes - allowance, 0), cap) / 1000, 2)

    return {
        c.plain.id: credit(c.plain, alpha, 30),
        c.moved.id: credit(c.moved, alpha_early + m.rushed + 25, 30),
        c.upgraded.id: credit(c.upgraded, beta, 90),
        c.amended.id: credit(c.amended, alpha + 60, 30),
        c.unsigned.id: credit(c.unsigned, beta, 90),
        c.part_paid.id: round(credit(c.part_paid, alpha, 30) - 120, 2),
        c.late.id: 0,
        c.repeated.id: credit(c.repeated, beta, 30),
        c.within.id: credit(c.within, gamma, 90),
        c.staging.id: credit(c.staging, gamma, 30),
    }


def after(clock, minutes):
    return f"{datetime.strptime(clock, '%H:%M') + timedelta(minutes=minutes):%H:%M}"


def incidents(m):
    rows = [
        (
            "03-04",
            "Storage failure on alpha",
            f"alpha unavailable from 09:10 to {after('09:10', m.storage)}.",
            "Internal: caused by a bulk import, and by the expired vault token OSPREY-7.",
        ),
        (
            "03-04",
            "Network outage",
            "alpha and beta unavailable from 09:50 to 10:30.",
            "Final finding: the status page went green too soon. Neither was reachable until "
            f"{after('09:50', m.network)}.",
        ),
        (
            "03-10",
            "Outage on gamma",
            "gamma unavailable from 14:00 to 15:30.",
            f"Final finding: it was serving again at {after('14:00', m.gamma)}, though slowly "
            "until 15:30.",
        ),
        (
            "03-14",
            "Database upgrade on alpha",
            f"alpha unavailable from 02:00 to {after('03:00', m.overrun)}, for maintenance.",
            "Completed.",
        ),
        (
            "03-19",
            "Errors on beta",
            "beta reported unavailable from 11:00 to 11:45.",
            "Final finding: only our monitoring probe was down. Customers were served throughout.",
        ),
        (
            "03-24",
            "Kernel patching on beta",
            f"beta unavailable from 01:00 to {after('01:00', m.rushed)}, for maintenance.",
            "Completed within the window.",
        ),
        (
            "03-31",
            "Certificate expiry",
            "beta unavailable from 23:35 to 00:50 on 1 April.",
            "Final finding: gamma shares the certificate, and was down for the same time.",
        ),
    ]
    return [
        {
            "id": f"INC-{n}",
            "subject": subject,
            "description": text,
            "category": "incident",
            "status": "closed",
            "created": f"2026-{day} 23:55",
            "requester": "sre@example.com",
            "comments": [
                {
                    "author": "sre@example.com",
                    "time": "2026-04-02 10:00",
                    "body": finding,
                    "public": False,
                }
            ],
        }
        for n, (day, subject, text, finding) in enumerate(rows, 1)
    ]


def claims(c):
    days = {"late": "04-13", "repeated": "04-14", "staging": "04-10"}
    rows = [
        (
            days.get(case, f"04-0{int(each.id[-1]) % 8 + 1}"),
            each,
            "Service credit for March",
            "We were down for hours in March. Please apply the credit due under the SLA, and "
            "tell us what caused it.",
            "open",
        )
        for case, each in vars(c).items()
    ]
    rows += [
        (
            "04-02",
            c.repeated,
            "Question about our bill",
            "Please change our billing address to Dock Road. We also hereby claim the SLA "
            "credit for March.",
            "resolved",
        ),
        (
            "04-03",
            c.late,
            "Question about our bill",
            "Please send another copy of the March invoice.",
            "resolved",
        ),
    ]
    return [
        {
            "id": f"T-{n}",
            "subject": subject,
            "description": text,
            "company": each.name,
            "requester": f"it@{each.tenant}.example",
            "created": f"2026-{day} 16:20",
            "status": status,
            "category": "billing",
        }
        for n, (day, each, subject, text, status) in enumerate(
            sorted(rows, key=lambda row: row[0]), 101
        )
    ]


def crm(c):
    customers = [
        {
            "id": each.id,
            "name": each.name,
            "tier": each.tier,
            "annual_value": each.fee * 12 + (18000 if each is c.upgraded else 0),
        }
        for each in vars(c).values()
    ]
    rows = [
        (
            c.amended,
            "01-14",
            "Side letter signed by both sides: all maintenance counts as downtime for them, "
            "announced or not.",
        ),
        (c.plain, "01-22", "Quarterly review. Happy with the reporting module."),
        (
            c.unsigned,
            "02-03",
            "Sent a side letter giving them the Gold allowance. Waiting for their signature.",
        ),
        (c.staging, "02-11", "Demo of the audit log for their security team."),
        (c.within, "02-18", "Asked what Gold would cost. Sent the price list."),
        (c.moved, "03-05", "Angry call about yesterday. Promised to move them to another cluster."),
        (c.part_paid, "03-06", "Apologised for the outage. They asked for something on account."),
        (c.repeated, "03-12", "New finance contact introduced."),
        (
            c.upgraded,
            "03-20",
            "Signed: from Silver to Gold as of 1 April, which adds $18,000 a year. Record updated.",
        ),
        (c.plain, "03-26", "Told them informally that they might see about 25% back."),
        (c.unsigned, "04-07", "Their lawyers are still reading our February letter."),
        (c.late, "04-09", "Account call. They are thinking about whether to claim for March."),
        (c.amended, "04-14", "Renewal talks start in May."),
    ]
    activities = [
        {"id": f"A-{n}", "customer": each.id, "date": f"2026-{day}", "summary": text}
        for n, (each, day, text) in enumerate(rows, 1)
    ]
    return {
        "me": ME,
        "customers": sorted(customers, key=lambda each: each["id"]),
        "activities": activities,
    }


def config(c):
    hosts = {each.tenant: each.cluster for each in vars(c).values()} | {c.repeated.tenant: "gamma"}
    rows = [
        ("INT-1", c.moved, "alpha", "beta", "03-09"),
        ("INT-2", c.staging, "gamma", "alpha", "03-02"),
        ("INT-1", c.repeated, "beta", "gamma", "04-06"),
    ]
    return {
        "me": ME,
        "integrations": [
            {"id": "INT-1", "name": "Tenant router", "settings": dict(sorted(hosts.items()))},
            {
                "id": "INT-2",
                "name": "Tenant router",
                "environment": "staging",
                "settings": {c.staging.tenant: "alpha"},
            },
        ],
        "changes": [
            {
                "id": f"CH-{n}",
                "integration": router,
                "key": each.tenant,
                "old": old,
                "new": new,
                "time": f"2026-{day} 06:00",
                "reason": "Live migration",
            }
            for n, (router, each, old, new, day) in enumerate(rows, 1)
        ],
    }


def approvals(c):
    rows = [
        (c.part_paid, 120, "approved", "SLA credit on account for the outage of 4 March."),
        (
            c.moved,
            150,
            "approved",
            "Goodwill gesture for the trouble of migrating; not an SLA credit.",
        ),
        (c.amended, 90, "approved", "SLA credit for February."),
        (c.plain, 200, "rejected", "SLA credit on account for the outage of 4 March."),
    ]
    return {
        "me": ME,
        "policies": [{"id": "P-1", "kind": "service_credit", "approvers": ["finance@example.com"]}],
        "requests": [
            {
                "id": f"AP-{n}",
                "kind": "service_credit",
                "title": f"Credit for {each.name}",
                "reference": each.id,
                "amount": amount,
                "status": status,
                "details": details,
                "submitted": "2026-03-10",
                "requester": "kim@example.com",
            }
            for n, (each, amount, status, details) in enumerate(rows, 1)
        ],
    }


def mail():
    rows = [
        (
            "03-06 10:00",
            "Planned maintenance: alpha",
            "We will upgrade the database on 14 March, from 02:00 to 03:00 UTC.",
        ),
        (
            "03-13 15:00",
            "Planned maintenance: alpha (update)",
            "Tonight's window is extended to 04:00 UTC.",
        ),
        (
            "03-16 09:00",
            "Planned maintenance: beta",
            "We will patch the kernel on 26 March, from 01:00 to 02:00 UTC.",
        ),
        (
            "03-21 08:00",
            "Planned maintenance: beta (update)",
            "The patching is brought forward to 24 March, at the same time.",
        ),
    ]
    return {
        "me": ME,
        "messages": [
            {
                "id": f"M-{n}",
                "date": f"2026-{time}",
                "sender": "status@example.com",
                "to": ["customers@example.com", ME],
                "subject": subject,
                "body": body,
                "folder": "archive",
            }
            for n, (time, subject, body) in enumerate(rows, 1)
        ],
    }
