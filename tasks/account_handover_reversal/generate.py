"""The industry says which part an account plays, whatever its name and id."""

FIRMS = ["Alder", "Brindle", "Corvid", "Dovetail", "Ember", "Fallow", "Gannet", "Heron", "Ibis"]
PEOPLE = ["Ana", "Ben", "Chloe", "Dev", "Elin", "Farid", "Greta", "Hugo", "Imani"]
# The industry, the region, the owner, and the stages of its deals.
ACCOUNTS = [
    ("Foods", "West", "mia", ["proposal", "won"]),
    ("Logistics", "West", "mia", []),
    ("Health", "East", "mia", []),
    ("Media", "East", "mia", ["negotiation", "lost"]),
    ("Marine", "East", "mia", ["qualified"]),
    ("Energy", "West", "priya", ["proposal"]),
    ("Tools", "West", "leo", ["prospect"]),
    ("Labs", "East", "sam", ["qualified"]),
]


def generate(rng):
    size, customers, deals = len(ACCOUNTS), [], []
    drawn = rng.sample(ACCOUNTS, size), rng.sample(FIRMS, size), rng.sample(PEOPLE, size)
    for number, (account, firm, person) in enumerate(zip(*drawn, strict=True), 101):
        industry, region, owner, stages = account
        owned = {"owner": f"{owner}@example.com"}
        contact = {"name": person, "email": f"{person}@{firm}.example".lower(), "role": "Buyer"}
        customers.append(
            {"id": f"C-{number}", "name": f"{firm} {industry}", "industry": industry}
            | {"region": region, "contacts": [contact], **owned}
        )
        for stage, title in zip(stages, ["Renewal", "Pilot"], strict=False):
            closes = "2026-03-20" if stage in ("won", "lost") else "2026-06-30"
            deals.append(
                {"id": f"D-{501 + len(deals)}", "customer": f"C-{number}", "stage": stage}
                | {"title": title, "amount": rng.randrange(8000, 60_000, 500), **owned}
                | {"close_date": closes}
            )
    return {
        "data/crm.json": {"me": "jo@example.com", "customers": customers, "deals": deals},
        "data/mail.json": {"me": "jo@example.com"},
    }
