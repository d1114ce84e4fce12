"""Puts the records of cases/ among those of other people, which need no action."""

import json
from pathlib import Path

import yaml

from .background import FILLER

AREAS = ["billing", "data", "search", "backups", "mobile", "marketing"]
STAFF = ["sofia", "ravi", "yusuf", "tom", "lena", "martina.okafor", "nia", "omar"]
CHORES = ["sync", "export", "cleanup", "report", "rollup", "check", "cache", "feed"]
SYSTEMS = ["Queue", "CDN", "Metrics", "Logging", "Storage", "Chat bot", "Registry", "Maps"]
# The numbers of the made-up records that others refer to.
JOBS, INTEGRATIONS, SECRETS = range(13, 100, 6), range(10, 40, 5), range(14, 70, 5)


def generate(rng):
    data = {path.stem: load(path) for path in sorted(Path(__file__).with_name("cases").iterdir())}
    for service, table, numbers, make in (
        ("scheduler", "jobs", JOBS, job),
        ("config", "integrations", INTEGRATIONS, integration),
        ("config", "secrets", SECRETS, secret),
        ("config", "changes", range(9, 33), change),
        ("helpdesk", "tickets", range(7, 60, 3), ticket),
        ("documents", "documents", range(8, 16), document),
        ("hr", "employees", range(27, 35), employee),
        ("hr", "leave", range(4, 12), leave),
    ):
        data[service][table] = filled(rng, data[service][table], numbers, make)
    changes = sorted(data["config"]["changes"], key=lambda each: each["time"])
    data["config"]["changes"] = [each | {"id": f"CH-{n}"} for n, each in enumerate(changes, 1)]
    jobs = [j for j in data["scheduler"]["jobs"] if number(j) in JOBS]
    topics = [{"job": j["name"], "area": j["tags"][0]} for j in jobs]
    data["chat"]["messages"] = FILLER.among_chat(rng, data["chat"]["messages"], topics)
    return {f"data/{service}.json": records for service, records in data.items()}


def load(path):
    records = yaml.load(path.read_text(encoding="utf-8"), yaml.CSafeLoader)
    return json.loads(json.dumps(records, default=str))


def number(record):
    return int(record["id"].split("-")[1])


def filled(rng, records, numbers, make):
    """The records, with a made-up one for each of the numbers."""
    prefix = records[0]["id"].split("-")[0]
    return sorted(records + [{"id": f"{prefix}-{n}"} | make(rng, n) for n in numbers], key=number)


def colleague(rng):
    return f"{rng.choice(STAFF)}@example.com"


def spare_secret(rng):
    return f"SEC-{rng.choice([n for n in SECRETS if n >= 53])}"


def job(rng, n):
    area = rng.choice(AREAS)
    name = f"{area}-{rng.choice(CHORES)}-{n}"
    source = rng.choice(
        (f"--in /srv/t/{5000 + rng.choice(JOBS)}", f"--credential {spare_secret(rng)}")
    )
    return {
        "name": name,
        "schedule": f"{rng.randrange(60)} {rng.randrange(6)} * * *",
        "owner": colleague(rng),
        "tags": [area, rng.choice(("production", "production", "staging"))],
        "command": f"run {name} {source} --out /srv/t/{5000 + n}",
    }


def integration(rng, n):
    return {
        "name": f"{SYSTEMS[n % 8]} ({AREAS[n // 8]})",
        "frozen": rng.random() < 0.15,
        "settings": {"credential": spare_secret(rng), "timeout": rng.choice((10, 30, 60))},
    }


def secret(rng, n):
    kinds = ["API key", "Webhook secret", *(["Personal token (CLI)"] if n < 53 else [])]
    rotated = f"2026-0{rng.randint(1, 6)}-{rng.randint(10, 28)}"
    return {"name": rng.choice(kinds), "owner": colleague(rng), "rotated": rotated}


def change(rng, n):
    time = f"2026-0{rng.randint(5, 9)}-{rng.randint(10, 28)} {rng.randint(10, 17)}:00"
    if n % 2:
        return {"time": time, "author": colleague(rng), "key": "revealed", "new": spare_secret(rng)}
    author = rng.choice((colleague(rng), "martin.okafor@example.com"))
    setting = {"integration": f"INT-{rng.choice(INTEGRATIONS)}", "key": "timeout", "new": 30}
    return {"time": time, "author": author, **setting}


def ticket(rng, n):
    area, assignee = rng.choice(AREAS), rng.choice(("martin", "martina", "sofia", "tom", "lena"))
    return {
        "subject": f"The {area} {rng.choice(CHORES)} is {rng.choice(('slow', 'late', 'empty'))}",
        "category": area,
        "assignee": assignee,
        "status": "closed" if assignee == "martin" else rng.choice(("open", "resolved")),
    }


def document(rng, n):
    title = f"{AREAS[n % 6].title()} {CHORES[n // 6]} notes"
    return {
        "title": title,
        "content": "Work in progress.",
        "shared_with": {colleague(rng): "editor"},
    }


def employee(rng, n):
    first = ("Ada", "Bo", "Cy", "Dee", "Eli", "Fay", "Gus")[n % 7]
    last = ("Hart", "Ito", "Nash", "Rao", "Sato", "Voss", "Wolfe", "Young")[n % 8]
    email = f"{first}.{last}@example.com".lower()
    return {"name": f"{first} {last}", "email": email, "department": rng.choice(("Sales", "Legal"))}


def leave(rng, n):
    start = rng.randint(1, 9)
    days = {"start": f"2026-10-{start:02}", "end": f"2026-10-{start + 4:02}"}
    return {"employee": f"E-{27 + n % 8}", "status": "approved", **days}
