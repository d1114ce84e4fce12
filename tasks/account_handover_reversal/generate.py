"""The industry says which part an account plays, whatever its name and id."""

FIRMS = ["Alder", "Brindle", "Corvid", "Dovetail", "Ember", "Fallow", "Gannet", "Heron", "Ibis"]
FIRMS += ["Juniper", "Kestrel", "Larch", "Marten"]
PEOPLE = ["Ana", "Ben", "Chloe", "Dev", "Elin", "Farid", "Greta", "Hugo", "Imani"]
PEOPLE += ["Jonas", "Kira", "Luis", "Maren"]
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
    ("Legal", "East", "mia", []),
    ("Farms", "West", "mia", ["proposal"]),
    ("Hotels", "West", "leo", ["won"]),
    ("Textiles", "East", "sam", []),
]
NO_MAIL = ("Legal", "Farms", "Textiles")


def log_of(customer):
    """Each owner reviews their accounts monthly. Mia had the hotels until the end of March."""
    owner = customer["owner"]
    earlier = "mia@example.com" if customer["industry"] == "Hotels" else owner
    review = {"customer": customer["id"], "summary": "Owner's monthly review of the account."}
    return [
        review | {"date": "2026-03-06", "author": earlier},
        review | {"date": "2026-05-08", "author": owner},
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
            | {"do_not_contact": industry in NO_MAIL}
        )
        if industry == "Hotels":
            owned = {"owner": "mia@example.com"}
        for stage, title in zip(stages, ["Renewal", "Pilot"], strict=False):
            closes = "2026-03-20" if stage in ("won", "lost") else "2026-06-30"
            deals.append(
                {"id": f"D-{501 + len(deals)}", "customer": f"C-{number}", "stage": stage}
                | {"title": title, "amount": rng.randrange(8000, 60_000, 500), **owned}
                | {"close_date": closes}
            )
    log = [entry for customer in customers for entry in log_of(customer)]
    activities = [{"id": f"A-{number}", **entry} for number, entry in enumerate(log, 1)]
    crm = {"customers": customers, "deals": deals, "activities": activities}
    return {
        "data/crm.json": {"me": "jo@example.com", **crm},
        "data/mail.json": {"me": "jo@example.com"},
    }
