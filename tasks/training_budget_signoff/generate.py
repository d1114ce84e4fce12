"""Eight requests. In the morning the 1st, 3rd, 4th and 7th fit; by evening the 1st and 5th-7th."""

ME = "dana@example.com"
PEOPLE = ["Ada Brandt", "Bo Lindqvist", "Chidi Okoye", "Dev Raman", "Eli Navarro", "Farah Aziz"]
PEOPLE += ["Gus Moreau", "Hye-jin Seo", "Ivo Petrov", "June Adeyemi"]
# Each with its price in units, of which the budget has 60.
COURSES = [
    ("Kubernetes operators course", 18),
    ("Rust workshop", 12),
    ("Stream processing course", 15),
    ("Reliability conference ticket", 20),
    ("PostgreSQL tuning course", 14),
    ("Cloud security certificate", 19),
    ("Technical writing class", 6),
    ("Incident command training", 10),
]


def generate(rng):
    unit, employees, requests = rng.randrange(80, 135, 5), [], []
    names = rng.sample(PEOPLE, len(COURSES))
    for n, (name, (course, units)) in enumerate(zip(names, COURSES, strict=True), 1):
        email = f"{name.split()[0].lower()}@example.com"
        employees.append(
            {"id": f"E-{n}", "name": name, "email": email}
            | {"department": "Platform", "title": "Engineer", "start_date": f"2024-0{n}-01"}
        )
        requests.append(
            {"id": f"REQ-{n}", "kind": "training", "title": course, "requester": email}
            | {"amount": units * unit, "submitted": f"2026-09-{n + 2:02}", "approvers": [ME]}
            | {"details": "The fee only, with no travel. It takes place in November."}
        )
    employees[1]["end_date"] = "2026-10-30"
    for index, news in (
        (3, "I have also offered them a talk, and should hear any day. Speakers get in free."),
        (5, "The price includes the exam."),
    ):
        request = requests[index]
        request["history"] = [{"by": request["requester"], "date": "2026-09-14", "comment": news}]
    return {
        "data/approvals.json": {"me": ME, "requests": requests},
        "data/hr.json": {"employees": sorted(employees, key=lambda e: e["name"])},
        "values": {"budget": f"${60 * unit:,}"},
    }
