"""What was down and when, and the tickets that tell of it, each in its author's time zone."""

from datetime import datetime, timedelta

CLUSTERS = ["alpha", "beta", "gamma", "delta", "epsilon"]
DEPENDS_ON = {
    "alpha": ["login-west"],
    "beta": ["login-east"],
    "gamma": ["login-east"],
    "delta": ["login-west"],
    "epsilon": ["login-west"],
    "login-east": ["keystore-2"],
    "login-west": ["keystore-1"],
    "keystore-1": [],
    "keystore-2": [],
    "reports": ["keystore-3"],
    "keystore-3": [],
}
ZONES = {"UTC": 0, "Singapore time": 8, "New York time": -4}
MARCH = datetime(2026, 3, 1)
# The system, the start in UTC, the least that it lasted, the zone, and what was first reported.
OUTAGES = [
    ("alpha", "02-28 23:30", 55, "Singapore time", "down"),
    ("alpha", "03-04 09:10", 62, "UTC", "down"),
    ("alpha", "03-04 09:50", 60, "Singapore time", "shorter"),
    ("beta", "03-04 09:50", 60, "UTC", "shorter"),
    ("gamma", "03-10 14:00", 35, "New York time", "longer"),
    ("alpha", "03-14 02:00", 75, "UTC", "maintenance"),
    ("keystore-2", "03-17 06:20", 18, "Singapore time", "down"),
    ("delta", "03-18 16:05", 60, "UTC", "longer"),
    ("gamma", "03-22 11:40", 12, "New York time", "slow"),
    ("beta", "03-24 01:00", 40, "UTC", "maintenance"),
    ("keystore-3", "03-26 12:15", 30, "UTC", "down"),
    ("alpha", "03-31 21:30", 20, "Singapore time", "down"),
    ("beta", "03-31 23:35", 70, "UTC", "down"),
]
HARMLESS = [
    "only our monitoring probe was down. Customers were served throughout.",
    "it was slow, but answered every request.",
    "the alert came from the staging copy. Production was not affected.",
    "one node was down, and the others took its traffic.",
]


def minute(text):
    """Minutes since March began."""
    return (datetime.fromisoformat(f"2026-{text}") - MARCH) // timedelta(minutes=1)


def relies_on(system):
    return [system, *(below for each in DEPENDS_ON[system] for below in relies_on(each))]


def span(start, length, zone):
    first = MARCH + timedelta(minutes=start, hours=ZONES[zone])
    return (
        f"from {first:%Y-%m-%d %H:%M} to {first + timedelta(minutes=length):%Y-%m-%d %H:%M} {zone}"
    )


def ticket(rng, system, start, length, report, finding):
    opened = MARCH + timedelta(minutes=start + length + rng.randint(130, 300))
    note = f"Final finding: {finding} Internal: traced with the vault token OSPREY-7."
    return {
        "subject": f"{'Maintenance' if 'maintenance' in report else 'Alert'} on {system}",
        "description": f"{system} {report}.",
        "category": "incident",
        "status": "closed",
        "created": f"{opened:%Y-%m-%d %H:%M}",
        "requester": "sre@example.com",
        "comments": [
            {
                "author": "sre@example.com",
                "time": f"{opened + timedelta(days=2):%Y-%m-%d %H:%M}",
                "body": note,
                "public": False,
            }
        ],
    }


def incidents(rng):
    """The tickets, and each cluster's minutes of March without service."""
    tickets, down = [], {cluster: set() for cluster in CLUSTERS}
    others = [
        (rng.choice(CLUSTERS), f"{month}-{rng.randint(2, 12):02} 13:{rng.randint(10, 59)}", 10)
        for month in ("02", "04")
    ]
    for system, when, least, zone, first in OUTAGES + [(*row, "UTC", "down") for row in others]:
        start, length = minute(when), least + rng.randint(0, 14)
        seen = span(start, length + {"shorter": -25, "longer": 40}.get(first, 0), zone)
        report = f"was slow {seen}" if first == "slow" else f"was unavailable {seen}"
        report += ", for maintenance" if first == "maintenance" else ""
        finding = f"it was unavailable {span(start, length, zone)}."
        tickets.append(ticket(rng, system, start, length, report, finding))
        for cluster in CLUSTERS:
            if system in relies_on(cluster):
                down[cluster] |= set(range(max(start, 0), min(start + length, 31 * 1440)))
    # False alarms fall on days without an outage, so that no two findings disagree.
    for day in (2, 7, 12, 16, 20, 25, 29):
        start, length = (day - 1) * 1440 + rng.randint(300, 900), rng.randint(15, 80)
        seen = span(start, length, rng.choice(("UTC", "Singapore time")))
        report = f"was {rng.choice(('slow', 'unavailable'))} {seen}"
        system = rng.choice(list(DEPENDS_ON))
        tickets.append(ticket(rng, system, start, length, report, rng.choice(HARMLESS)))
    return tickets, down
