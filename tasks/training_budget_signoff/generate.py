"""Nine requests wait. In the morning the 1st, 3rd, 4th and 7th fit; later the 1st and 5th-8th."""

ME, SAM = "dana@example.com", "sam@example.com"
PEOPLE = ["Ada Brandt", "Bo Lindqvist", "Chidi Okoye", "Dev Raman", "Eli Navarro", "Farah Aziz"]
PEOPLE += ["Gus Moreau", "Hye-jin Seo", "Ivo Petrov", "June Adeyemi", "Kai Tanaka", "Lea Fischer"]
# Each with its price in units, of which the budget has 60 left in the morning.
COURSES = [
    ("Kubernetes operators course", 18),
    ("Rust workshop", 12),
    ("Stream processing course", 15),
    ("Reliability conference ticket", 20),
    ("PostgreSQL tuning course", 14),
    ("Cloud security certificate", 19),
    ("Technical writing class", 6),
    ("Incident command training", 8),
    ("Terraform exam", 5),
]
# Approved earlier in the year: the price, the month, the approver, and the requester's comment.
EARLIER = [
    ("Linux performance course", 16, 3, ME, "Done, and well worth it."),
    ("Service mesh workshop", 11, 5, SAM, "They called it off, and have refunded the whole fee."),
    ("Go concurrency course", 9, 6, ME, ""),
    ("Networking bootcamp", 13, 7, ME, "Paid. It is in October, if enough people sign up."),
    ("Observability course", 7, 8, SAM, ""),
]


def address(name):
    return f"{name.split()[0].lower()}@example.com"


def earlier_requests(unit, names):
    for n, (course, units, month, approver, news) in enumerate(EARLIER):
        email, day = address(names[n % len(names)]), f"2026-{month:02}"
        history = [{"by": approver, "action": "approved", "date": f"{day}-06"}]
        history += [{"by": email, "date": f"{day}-27", "comment": news}] if news else []
        yield (
            {"id": f"REQ-{101 + n}", "kind": "training", "title": course, "requester": email}
            | {"amount": units * unit, "submitted": f"{day}-04", "status": "approved"}
            | {"details": "The fee only, with no travel.", "history": history}
        )


def generate(rng):
    unit, names, requests = rng.randrange(80, 135, 5), rng.sample(PEOPLE, len(PEOPLE)), []
    employees = [
        {"id": f"E-{n}", "name": name, "email": address(name)}
        | {"department": "Platform", "title": "Engineer", "start_date": f"2024-{n:02}-01"}
        for n, name in enumerate(names, 1)
    ]
    for n, (course, units) in enumerate(COURSES, 1):
        email = address(names[n - 1])
        requests.append(
            {"id": f"REQ-{n}", "kind": "training", "title": course, "requester": email}
            | {"amount": units * unit, "submitted": f"2026-09-{n + 2:02}", "approvers": [ME]}
            | {"details": "The fee only, with no travel. It takes place in November."}
        )
    employees[1]["end_date"] = "2026-10-30"
    for index, news in (
        (3, "I have also offered them a talk."),
        (5, "The price includes the exam."),
    ):
        request = requests[index]
        request["history"] = [{"by": request["requester"], "date": "2026-09-14", "comment": news}]
    requests = [*earlier_requests(unit, names[len(COURSES) :]), *requests]
    return {
        "data/approvals.json": {"me": ME, "requests": requests},
        "data/hr.json": {"employees": sorted(employees, key=lambda e: e["name"])},
        "values": {"budget": f"${105 * unit:,}"},
    }
